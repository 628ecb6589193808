package local

import (
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

var _ engine.SharedMemory = (*Engine)(nil)

// Job implements engine.SharedMemory.
func (e *Engine) Job() *shm.Job { return e.job }

// Process implements engine.SharedMemory.
func (e *Engine) Process(rank int) (pid int32, singleCopy bool) {
	return e.job.Mailboxes[rank].PID.Load(), e.mayReach(rank)
}

// Await implements engine.SharedMemory.
func (e *Engine) Await(condition engine.Condition) {
	var w waiter
	for !condition.Holds() {
		e.idle(&w, nobody, condition)
	}
}

// WakeRank implements engine.SharedMemory.
func (e *Engine) WakeRank(rank int) { e.job.Mailboxes[rank].Wake() }

// Unreserve gives back a room from Reserve in which no rank will assemble a communicator.
func (e *Engine) Unreserve(room uint64) {
	e.job.Release(room>>32*shm.Alignment, boardSize(e.world.size))
}
