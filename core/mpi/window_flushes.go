package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// WinFlush completes the transfers to a rank.
func (ws *Windows) WinFlush(rank int, win abi.Win) error {
	return ws.flushOne(rank, win, engine.Window.Flush)
}

// WinFlushLocal frees the buffers of the transfers to a rank.
func (ws *Windows) WinFlushLocal(rank int, win abi.Win) error {
	return ws.flushOne(rank, win, engine.Window.FlushLocal)
}

// WinFlushAll completes every transfer.
func (ws *Windows) WinFlushAll(win abi.Win) error { return ws.flushAll(win, engine.Window.Flush) }

// WinFlushLocalAll frees the buffers of every transfer.
func (ws *Windows) WinFlushLocalAll(win abi.Win) error {
	return ws.flushAll(win, engine.Window.FlushLocal)
}

// WinSync is allowed outside a lock too, since programs with shared windows use it so.
func (ws *Windows) WinSync(win abi.Win) error {
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	return w.Sync()
}

// flushOne runs a flush of one rank, which must be locked.
func (ws *Windows) flushOne(rank int, win abi.Win, flush func(engine.Window, int) error) error {
	w, err := ws.find(win)
	if err != nil || rank == abi.ProcNull {
		return err
	}
	if err := w.checkRank("rank", rank); err != nil {
		return err
	}
	if !w.isLocked(rank) {
		return w.notLocked(rank)
	}
	w.transferred = false
	ws.permitFlushes(w, rank)
	return flush(w.Window, rank)
}

func (ws *Windows) flushAll(win abi.Win, flush func(engine.Window, int) error) error {
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	if !w.isPassive() {
		return fault.New(abi.ErrRmaSync, "this rank holds no lock on %s", w.title()).
			Fix("flush only after ryk_win_lock or ryk_win_lock_all; " +
				"other epochs complete their transfers at their end")
	}
	w.transferred = false
	ws.permitFlushes(w, engine.AllRanks)
	return flush(w.Window, engine.AllRanks)
}

// permitFlushes follows a flush that has passed its checks. If that is only a fence, the front may make the next ones
// by itself, until an unlock. Programs spin on flushes, so it must come back now and then for messages to move.
func (ws *Windows) permitFlushes(w *window, rank int) {
	const flushesBetweenPolls = 31
	answers := ws.calls.host.Answers
	if !w.FlushIsFence() || answers.Threaded.Load() != 0 {
		return
	}
	permit := &answers.Flushes
	permit.Win = abi.Win(w.handle)
	permit.Untraced = ws.calls.host.Untraced
	switch {
	case w.lockedAll:
		permit.First = 0
		permit.Ranks = uint32(len(w.parts))
	case rank == engine.AllRanks:
		permit.Ranks = 0
	default:
		permit.First = uint32(rank)
		permit.Ranks = 1
	}
	if permit.Left == 0 {
		permit.Left = flushesBetweenPolls
		ws.calls.engine.Poll()
	}
}

func (ws *Windows) forbidFlushes() { ws.calls.host.Answers.Flushes.Win = 0 }
