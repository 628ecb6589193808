package transport

import (
	"slices"
	"sync/atomic"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

// A few of a rank's waiting threads poll, each as a lone thread would. Any more would only fight for the lock, and
// all wake for every message. So the others park, and the pollers test their conditions for them.
// The last poller to leave wakes a parked thread to take its place.

const maxPollers = 4

type threads struct {
	// pollers counts the threads that are within a step.
	pollers int
	parked  []*parkedThread
	free    []*parkedThread
	// wakeUps counts the calls of Wake.
	wakeUps atomic.Uint64
}

type parkedThread struct {
	condition Condition
	// released is set to 1 to let it go.
	released shm.Futex
	// anyChange is the condition of a thread that is in Idle.
	anyChange anyChange
}

// anyChange holds once anything has happened that might end a wait.
type anyChange struct {
	pending
	since uint64
}

func (e *Endpoint) changes() uint64 { return e.activity + e.threads.wakeUps.Load() }

func (a *anyChange) Done() bool { return a.endpoint.changes() != a.since }

func (e *Endpoint) waitAmongThreads(b *engine.Backoff, c Condition) {
	for !c.Done() {
		if e.threads.pollers < maxPollers {
			e.pollForAll(b, c)
			continue
		}
		// The pollers may be asleep, and know nothing of the work that this thread has just added.
		moved := e.Progress()
		if !moved {
			thread := e.threads.spare()
			thread.condition = c
			e.park(thread)
		}
	}
	e.threads.handOver()
}

func (e *Endpoint) idleAmongThreads(b *engine.Backoff) {
	defer e.threads.handOver()
	if e.threads.pollers < maxPollers {
		e.pollForAll(b, pending{e})
		return
	}
	moved := e.Progress()
	if !moved {
		thread := e.threads.spare()
		thread.anyChange = anyChange{pending: pending{e}, since: e.changes()}
		thread.condition = &thread.anyChange
		e.park(thread)
	}
}

func (e *Endpoint) pollForAll(b *engine.Backoff, c Condition) {
	t := &e.threads
	t.pollers++
	e.step(b, c)
	t.pollers--
	stillParked := t.parked[:0]
	for _, thread := range t.parked {
		if thread.condition.Done() {
			thread.release()
		} else {
			stillParked = append(stillParked, thread)
		}
	}
	t.parked = stillParked
}

func (t *threads) spare() *parkedThread {
	last := len(t.free) - 1
	if last < 0 {
		return new(parkedThread)
	}
	thread := t.free[last]
	t.free = t.free[:last]
	return thread
}

// park returns when the thread has been released, or earlier. The caller tests its condition again.
func (e *Endpoint) park(thread *parkedThread) {
	t := &e.threads
	thread.released.Store(0)
	t.parked = append(t.parked, thread)
	if thread.condition.Awaited() != Nobody {
		// The pollers must watch that rank too.
		e.mailbox.Wake()
	}
	// The caller of Idle may be testing for something that nobody signals.
	timeout := shm.Forever
	if thread.condition == &thread.anyChange {
		timeout = laterSleep
	}
	e.Lock.Without(func() { thread.released.Wait(0, timeout) })
	if thread.released.Load() == 0 {
		i := slices.Index(t.parked, thread)
		t.parked = slices.Delete(t.parked, i, i+1)
	}
	thread.condition = nil
	t.free = append(t.free, thread)
}

func (p *parkedThread) release() {
	p.released.Store(1)
	p.released.WakeOne()
}

// handOver is called by a thread that may not come back.
func (t *threads) handOver() {
	if t.pollers == 0 && len(t.parked) > 0 {
		t.parked[0].release()
		t.parked = slices.Delete(t.parked, 0, 1)
	}
}
