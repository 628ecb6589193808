package local

import (
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/transport"
)

var _ engine.SharedMemory = (*Engine)(nil)

// Job implements engine.SharedMemory.
func (e *Engine) Job() *shm.Job { return e.job }

// Process implements engine.SharedMemory.
func (e *Engine) Process(rank int) (pid int32, singleCopy bool) { return e.endpoint.Process(rank) }

// AcceptsWrites implements engine.SharedMemory.
func (e *Engine) AcceptsWrites() bool { return !e.endpoint.Unaided }

// WakeRank implements engine.SharedMemory.
func (e *Engine) WakeRank(rank int) { e.job.Mailboxes[rank].Wake() }

// Await implements engine.SharedMemory.
func (e *Engine) Await(condition engine.Condition) {
	if condition.Holds() {
		return
	}
	if len(e.spareWaits) == 0 {
		e.spareWaits = append(e.spareWaits, new(sharedWait))
	}
	last := len(e.spareWaits) - 1
	wait := e.spareWaits[last]
	e.spareWaits = e.spareWaits[:last]
	*wait = sharedWait{condition: condition}
	e.endpoint.Wait(wait)
	wait.condition = nil
	e.spareWaits = append(e.spareWaits, wait)
}

// sharedWait makes a transport.Condition of one that must not be asked again once it has held.
type sharedWait struct {
	condition engine.Condition
	held      bool
}

func (w *sharedWait) Done() bool {
	if !w.held {
		w.held = w.condition.Holds()
	}
	return w.held
}

func (w *sharedWait) Awaited() int { return transport.Nobody }

func (w *sharedWait) Describe(into *deadlock.Rank) {
	into.Missing, into.Reason = w.condition.Blockers()
}
