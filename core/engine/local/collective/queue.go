package collective

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/transport"
)

// queue holds a communicator's nonblocking calls that run on the board. They take the lane one after another. Every
// rank starts them in the same order, so a call that all ranks have started never waits for one that some have not.
// While it is not empty it is a transport.Task.
type queue struct {
	comm        *Comm
	first, last *queued
	// freeWhenEmpty says that the communicator has been freed.
	freeWhenEmpty bool
}

// queued is one call, and its request.
type queued struct {
	run
	queue   *queue
	next    *queued
	entered board.Call
	// kept is a copy of the call, whose arrays lie in numbers.
	kept    engine.Collective
	numbers []int
}

func (q *queue) start(s *schedule, call *engine.Collective, bytes int, entered *board.Call) *queued {
	shared := q.comm.shared
	r := shared.free
	if r == nil {
		r = &queued{run: run{shared: shared}}
	}
	shared.free = r.next
	r.next = nil
	r.queue = q
	r.lane = &q.comm.Board.Nonblocking
	r.entered = *entered
	r.keep(call)
	r.start(s, &r.kept, bytes)

	if q.first != nil {
		q.last.next = r
		q.last = r
		// The call before may have been able to finish for some time.
		q.comm.endpoint.Progress()
		return r
	}
	q.first = r
	q.last = r
	r.lane.Call = r.entered
	again := q.Advance()
	if again {
		q.comm.endpoint.Schedule(q)
	}
	return r
}

func (r *queued) keep(call *engine.Collective) {
	r.kept = *call
	r.numbers = r.numbers[:0]
	r.keepArrays(&r.kept.Send)
	r.keepArrays(&r.kept.Recv)
}

// keepArrays never meets a List, because only an uneven alltoall has one.
func (r *queued) keepArrays(blocks *datatype.Blocks) {
	if blocks.Counts != nil {
		blocks.Counts = r.keepNumbers(blocks.Counts)
		blocks.Displs = r.keepNumbers(blocks.Displs)
	}
}

func (r *queued) keepNumbers(numbers []int) []int {
	start := len(r.numbers)
	r.numbers = append(r.numbers, numbers...)
	return r.numbers[start:]
}

// Advance implements transport.Task.
func (q *queue) Advance() (again bool) {
	for q.first != nil {
		r := q.first
		moved := r.advance()
		if moved {
			q.comm.endpoint.NoteActivity()
		}
		if r.phase != finished {
			return true
		}
		q.first = r.next
		if q.first != nil {
			r.lane.Call = q.first.entered
		}
	}
	if q.freeWhenEmpty {
		q.freeWhenEmpty = false
		q.comm.Board.Free()
	}
	return false
}

// Awaited implements transport.Task.
func (q *queue) Awaited() int { return q.first.condition().Awaited() }

// Describe implements transport.Task. It names the call that holds up the others.
func (q *queue) Describe(into *deadlock.Rank) { q.first.condition().Describe(into) }

// Done implements engine.Request.
func (r *queued) Done() bool { return r.phase == finished }

// Cancel implements engine.Request. A collective cannot be withdrawn.
func (r *queued) Cancel() {}

// Awaited implements transport.Condition. The queue says whom it awaits, as a task.
func (r *queued) Awaited() int { return transport.Nobody }

// Describe implements transport.Condition.
func (r *queued) Describe(into *deadlock.Rank) {
	if !r.Done() {
		r.queue.Describe(into)
	}
}

// Wait implements engine.Request.
func (r *queued) Wait() (engine.Status, error) {
	if !r.Done() {
		r.queue.comm.endpoint.Wait(r)
	}
	r.next = r.shared.free
	r.shared.free = r
	return engine.Status{}, nil
}
