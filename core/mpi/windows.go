package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Windows owns the windows of one-sided communication.
type Windows struct {
	calls *Calls
	made  table[uintptr, *object]
}

func (ws *Windows) init(m *Calls) {
	ws.calls = m
	ws.made.skip = windowGeneration
}

func (ws *Windows) object(handle uintptr) (*object, error) {
	if w := ws.made.get(handle); w != nil {
		return *w, nil
	}
	return nil, fault.New(abi.ErrWin, "win is %#x, which is not a window", handle).
		Fix("pass a window that this rank has made and not freed")
}

// checkFinished is for finalize. No call starts a transfer yet, so none can be unfinished.
func (ws *Windows) checkFinished() error { return nil }
