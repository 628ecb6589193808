package local

import (
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine/deadlock"
)

// A deadlock is proved, and never timed. A rank that sleeps gives its spell without progress a number, and each time
// that it wakes, looks and finds nothing, it counts that look in its mailbox. Rank 0 notes all the mailboxes. If each rank is
// later seen in the same spell with two more looks, then all were silent at once, and each has since seen all that was ever sent.
// A rank that computes, polls or is stopped counts no looks.

// rest is called before each long sleep.
func (e *Engine) rest(w *waiter, about subject) {
	if w.Restful {
		return
	}
	if w.WaitID == 0 {
		e.spells++
		w.WaitID = e.spells
	}
	e.noteStall(time.Since(epoch)-w.SleepFrom, about)
	// With threads, another may yet send.
	if e.options.Reporter == nil || e.options.Lock.On && !e.options.Reporter.SingleThreaded() {
		e.mailbox.Looks.Store(0)
		return
	}
	e.mailbox.Looks.Store(uint64(w.WaitID)<<32 | uint64(uint32(e.mailbox.Looks.Load()+1)))
	if e.rank == 0 && e.proved() {
		fault.Raise(deadlock.Deadlock(e.holdInquest(about, time.Second)))
	}
}

func (e *Engine) proved() bool {
	now, proved := make([]uint64, len(e.job.Mailboxes)), e.noted != nil
	for rank := range now {
		now[rank] = e.job.Mailboxes[rank].Looks.Load()
	}
	for rank, before := range e.noted {
		if before == 0 || now[rank]>>32 != before>>32 {
			e.noted = now
			return false
		}
		proved = proved && uint32(now[rank]-before) >= 2
	}
	if e.noted == nil {
		e.noted = now
	}
	return proved
}

// noteStall reports for the whole job, at doubling intervals.
func (e *Engine) noteStall(waited time.Duration, about subject) {
	if stall := e.options.Stall; stall > 0 && waited >= stall && e.job.ClaimStall(waited) {
		table := deadlock.Table(e.holdInquest(about, briefInquest))
		e.options.Reporter.Say(fault.New(abi.ErrOther, "rank %d has waited for %.1f s; the job goes on\n%s", e.rank, waited.Seconds(), table))
	}
}

// notePoll times a loop of tests or probes from the last sign of life.
func (e *Engine) notePoll() {
	var life uint64
	for _, in := range e.polled {
		life += in.cellsDone
	}
	if life += e.world.round + e.matcher.order + 1; life != e.life {
		e.life, e.lastLife = life, time.Now()
	}
	if waited := time.Since(e.lastLife); waited >= e.options.Stall {
		e.noteStall(waited, nil)
	}
}
