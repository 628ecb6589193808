package mpi

import (
	"sync"
	"sync/atomic"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// Tokens owns the tokens with which one thread ends the probes of others.
// It has a lock of its own, so that a thread can cancel while another is inside a call, at any thread level.
type Tokens struct {
	mu sync.Mutex
	// cancelled holds each token's state.
	cancelled table[abi.Token, *atomic.Bool]
	// engine is nil until one has started.
	engine engine.Engine
}

func (t *Tokens) wakeThrough(e engine.Engine) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.engine = e
}

// Create makes a token.
func (t *Tokens) Create(out abi.Ptr[abi.Token]) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	handle, entry := t.cancelled.add("tokens")
	*entry = new(atomic.Bool)
	out.Set(handle)
	return nil
}

// find gives a token's state, which outlives the token.
func (t *Tokens) find(handle abi.Token) (*atomic.Bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.findLocked(handle)
}

func (t *Tokens) findLocked(handle abi.Token) (*atomic.Bool, error) {
	entry := t.cancelled.get(handle)
	if entry == nil {
		return nil, fault.New(abi.ErrArg, "token is %s, which is not a token", abi.Name(handle)).
			Fix("pass a result of ryk_token_create that has not been freed")
	}
	return *entry, nil
}

// Cancel ends the probes that have a token, and all later ones.
func (t *Tokens) Cancel(handle abi.Token) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	cancelled, err := t.findLocked(handle)
	if err != nil {
		return err
	}
	cancelled.Store(true)
	if t.engine != nil {
		t.engine.Wake()
	}
	return nil
}

// Free frees a token.
func (t *Tokens) Free(pointer abi.Ptr[abi.Token]) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	handle := *pointer.Ref()
	_, err := t.findLocked(handle)
	if err != nil {
		return err
	}
	t.cancelled.remove(handle)
	pointer.Set(0)
	return nil
}
