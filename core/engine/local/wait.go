package local

import (
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/shm"
)

// progress moves whatever can move without waiting, and tells whether anything did.
func (e *Engine) progress() bool {
	if int(e.mailbox.SenderCount.Load()) > len(e.polled) {
		e.openNewInboxes()
	}
	moved := len(e.blocked) > 0 && e.flushBacklogs()
	for _, in := range e.polled {
		if c, ok := in.arrived(); ok {
			e.drain(in, c)
			moved = true
		}
	}
	return moved
}

// poll is progress for a caller that loops by itself, and so must let a crowded core's other ranks run.
func (e *Engine) poll() {
	if !e.progress() && e.job.Crowded {
		yield()
	}
}

// The bits of a mailbox's Asleep word.
const (
	wantsFrames = 1 << iota
	wantsRoom
)

const nobody = -1

const (
	// spins take some tens of microseconds, which covers ranks that are nearly in step.
	spins = 1000
	// A yielding rank answers within a microsecond, and a sleeping one takes about fifty.
	yieldTime        = 2 * time.Millisecond
	crowdedYieldTime = 200 * time.Microsecond
	// Publishing has no fence, so a peer can miss an announcement made in the same instant.
	// Its own write is visible long before the first, short sleep is over.
	firstSleep = time.Millisecond
	laterSleep = time.Second
)

var epoch = time.Now()

// waiter is how long one wait has gone without progress.
type waiter struct {
	spins     int
	sleepFrom time.Duration
	nextSleep time.Duration // zero until the sleep is announced
}

// idle is one step of every wait in the engine: it makes progress, or else spins, then yields, then sleeps.
// awaited is the world rank whose next round of a collective would end the wait; any frame ends a sleep too.
func (e *Engine) idle(w *waiter, awaited int) {
	switch {
	case e.progress():
		*w = waiter{}
	case w.spins < spins && !e.job.Crowded:
		w.spins++
		shm.Relax()
	case w.sleepFrom == 0:
		if w.sleepFrom = time.Since(epoch) + yieldTime; e.job.Crowded {
			w.sleepFrom += crowdedYieldTime - yieldTime
		}
		yield()
	case w.nextSleep == 0 && time.Since(epoch) < w.sleepFrom:
		yield()
	default:
		e.sleep(w, awaited)
	}
}

// sleep first announces itself and returns, so that the caller looks at its condition once more before it really sleeps.
func (e *Engine) sleep(w *waiter, awaited int) {
	state := uint32(wantsFrames)
	if len(e.blocked) > 0 {
		state |= wantsRoom
	}
	announced := w.nextSleep != 0 && e.mailbox.Asleep.Load() == state && int(e.mailbox.Awaiting.Load()) == awaited
	if announced && (awaited == nobody || e.job.Mailboxes[awaited].Watched.Load() != 0) {
		e.mailbox.Sleep(state, w.nextSleep)
		w.nextSleep = laterSleep
		return
	}
	e.mailbox.Awaiting.Store(int32(awaited))
	e.mailbox.Asleep.Store(state)
	if awaited != nobody {
		e.job.Mailboxes[awaited].Watched.Store(1)
	}
	w.nextSleep = firstSleep
}

// wakeWatchers wakes the ranks that sleep until this one publishes a round.
func (e *Engine) wakeWatchers() {
	e.mailbox.Watched.Store(0)
	for i := range e.job.Mailboxes {
		if m := &e.job.Mailboxes[i]; int(m.Awaiting.Load()) == e.rank {
			m.Wake()
		}
	}
}

func yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
