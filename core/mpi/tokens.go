package mpi

import (
	"sync"
	"sync/atomic"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// Tokens has a lock of its own, so that a thread can cancel while another is inside a call, at any thread level.
type Tokens struct {
	mu     sync.Mutex
	table  table[abi.Token, *token]
	engine engine.Engine
}

// token is set once it is cancelled.
type token = atomic.Bool

func (t *Tokens) wakeThrough(e engine.Engine) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.engine = e
}

func (t *Tokens) Create(out abi.Ptr[abi.Token]) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	handle, entry := t.table.add("tokens")
	*entry = new(token)
	return give(nil, out, handle)
}

func (t *Tokens) with(handle abi.Token, use func(*token)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry := t.table.get(handle)
	if entry == nil {
		return fault.New(abi.ErrArg, "token is %s, which is not a token", abi.Name(handle)).Fix("pass a result of ryk_token_create that has not been freed")
	}
	use(*entry)
	return nil
}

func (t *Tokens) find(handle abi.Token) (found *token, err error) {
	err = t.with(handle, func(stop *token) { found = stop })
	return found, err
}

func (t *Tokens) Cancel(handle abi.Token) error {
	return t.with(handle, func(stop *token) {
		if stop.Store(true); t.engine != nil {
			t.engine.Wake()
		}
	})
}

func (t *Tokens) Free(pointer abi.Ptr[abi.Token]) error {
	handle := *pointer.Ref()
	return give(t.with(handle, func(*token) { t.table.remove(handle) }), pointer, 0)
}
