package local

import (
	"time"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

// progress moves whatever can move without waiting, and tells whether anything did.
func (e *Engine) progress() bool {
	if int(e.mailbox.SenderCount.Load()) > len(e.polled) {
		e.openNewInboxes()
	}
	moved := len(e.blocked) > 0 && e.flushBacklogs()
	moved = len(e.owed) > 0 && e.claimOwed() || moved
	for _, in := range e.polled {
		if c, ok := in.arrived(); ok {
			e.drain(in, c)
			moved = true
		}
	}
	return len(e.ready) > 0 && e.advanceReady() || moved
}

// Poll is for a caller that loops by itself, and so must let other threads and a crowded core's other ranks run.
func (e *Engine) Poll() {
	if e.progress() {
		return
	}
	if e.answerInquest(nil); e.options.Stall > 0 {
		e.notePoll()
	}
	if e.probed = nil; e.job.Crowded || e.options.Lock.Wanted() {
		e.yield()
	}
}

// Idle implements engine.Engine.
func (e *Engine) Idle(w engine.Backoff) engine.Backoff {
	e.idle(&w, nobody, nil)
	e.probed = nil
	return w
}

// Wake implements engine.Engine.
func (e *Engine) Wake() { e.mailbox.Wake() }

// The low bits of a mailbox's Asleep word. The others count announcements, so that no thread takes another's for its own.
const (
	wantsFrames = 1 << iota
	wantsRoom
	wantBits = iota
)

// Besides a rank, a sleeper may await these. Several threads have one mailbox, so they await anybody.
const (
	nobody  = -1
	anybody = -2
)

const (
	// spins take some tens of microseconds, which covers ranks that are nearly in step.
	spins, quickLooks = 1000, 30
	// A yielding rank answers within a microsecond, and a sleeping one takes about fifty.
	yieldTime        = 2 * time.Millisecond
	crowdedYieldTime = 200 * time.Microsecond
	// Publishing has no fence, so a peer can miss an announcement made in the same instant.
	// Its own write is visible long before the first, short sleep is over.
	firstSleep = time.Millisecond
	// Two or three of these prove a deadlock.
	laterSleep = 200 * time.Millisecond
)

var epoch = time.Now()

// A waiter is declared before its loop. As a loop variable it would be copied on every turn, which costs a tenth of a small message.
type waiter = engine.Backoff

// idle is one step of every wait in the engine: it makes progress, or else spins, then yields, then sleeps.
// awaited is the world rank whose next round of a collective would end the wait; any frame ends a sleep too.
func (e *Engine) idle(w *waiter, awaited int, about subject) {
	switch {
	case e.progress():
		if *w = (waiter{Restful: w.Restful}); e.options.Lock.Wanted() {
			e.yield()
		}
	case w.Spins < spins && !e.job.Crowded && !e.options.Lock.Wanted():
		w.Spins++
		shm.Relax()
	case e.options.Meanwhile != nil:
		e.options.Meanwhile()
		e.yield()
	case w.SleepFrom == 0:
		if w.SleepFrom = time.Since(epoch) + yieldTime; e.job.Crowded || e.job.Rationed {
			w.SleepFrom += crowdedYieldTime - yieldTime
		}
		e.yield()
	case w.NextSleep == 0 && time.Since(epoch) < w.SleepFrom:
		e.yield()
	default:
		e.answerInquest(about)
		e.sleep(w, awaited, about)
	}
}

// sleep first announces itself and returns, so that the caller looks at its condition once more before it really sleeps.
func (e *Engine) sleep(w *waiter, awaited int, about subject) {
	wants, state, awaiting := uint32(wantsFrames), e.mailbox.Asleep.Load(), int32(awaited)
	if len(e.blocked) > 0 {
		wants |= wantsRoom
	}
	if e.options.Lock.On {
		awaiting = anybody
	}
	announced := state == w.Announced && state&wants == wants && e.mailbox.Awaiting.Load() == awaiting
	if announced && (awaited == nobody || e.job.Mailboxes[awaited].Watched.Load() != 0) {
		if w.NextSleep == laterSleep {
			e.rest(w, about)
		}
		e.options.Lock.Without(func() { e.mailbox.Sleep(state, w.NextSleep) })
		w.NextSleep = laterSleep
		return
	}
	e.mailbox.Awaiting.Store(awaiting)
	if state&wants != wants {
		e.announcements++
		state = e.announcements<<wantBits | wants
		e.mailbox.Asleep.Store(state)
	}
	if awaited != nobody {
		e.job.Mailboxes[awaited].Watched.Store(1)
	}
	w.Announced, w.NextSleep = state, firstSleep
}

// wakeWatchers wakes the ranks that sleep until this one publishes a round.
func (e *Engine) wakeWatchers() {
	e.mailbox.Watched.Store(0)
	for i := range e.job.Mailboxes {
		m := &e.job.Mailboxes[i]
		if awaiting := int(m.Awaiting.Load()); awaiting == e.rank || awaiting == anybody {
			m.Wake()
		}
	}
}

func (e *Engine) yield() { e.options.Lock.Without(engine.Yield) }
