// Package watchdog proves that the ranks of one node are deadlocked, and reports waits that last too long.
// It runs only in a rank that is about to sleep, or that has polled in vain. Package deadlock words what it finds.
//
//	watchdog.go  what a waiting rank does
//	proof.go     the proof of a deadlock
//	survey.go    asking every rank what it is waiting for
package watchdog

import (
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// Reporter is what the process knows of the call that is under way.
type Reporter interface {
	// Snapshot gives the call and its frames, and writes out what the program has printed.
	Snapshot() deadlock.Rank
	// Name is the program's word for a communicator, or empty.
	Name(identity uint64) string
	// SingleThreaded tells whether the program has no thread but this one.
	SingleThreaded() bool
	// Say prints a report that does not end the job.
	Say(*fault.Error)
}

// Subject is what a rank is waiting for.
type Subject interface {
	// Describe fills in its part of the rank's answer to a survey.
	Describe(*deadlock.Rank)
}

// Options are a Watchdog's settings.
type Options struct {
	// Reporter may be nil, and then nothing is proved or reported.
	Reporter Reporter
	// Stall is how long a wait may last without a report. Zero is for ever.
	Stall time.Duration
	Lock  *engine.Lock
	// Unreceived lists the oldest of the messages that are waiting for a receive.
	Unreceived func() (oldest []deadlock.Message, count int)
}

// Watchdog is one rank's.
type Watchdog struct {
	options Options
	job     *shm.Job
	rank    int
	mailbox *shm.Mailbox

	// waits counts those that have gone on long enough to sleep.
	waits uint32
	proof proof
	// answered is the latest survey that this rank has answered.
	answered uint32
	// activity is the latest count that Polled was given, and activeAt is when it changed.
	activity uint64
	activeAt time.Time
}

// New starts to watch a rank. The job's engine memory must start with Size bytes for this package.
func New(job *shm.Job, rank int, options Options) *Watchdog {
	return &Watchdog{options: options, job: job, rank: rank, mailbox: &job.Mailboxes[rank]}
}

// Looked is called before each long sleep, when the rank has again found nothing to do. waitID is zero at the start
// of a wait, and again after any progress. On one rank it raises the report of a deadlock, once that is proved.
func (w *Watchdog) Looked(waitID *uint32, waited time.Duration, subject Subject) {
	reporter := w.options.Reporter
	if reporter == nil {
		return
	}
	if *waitID == 0 {
		w.waits++
		*waitID = w.waits
	}
	w.reportStall(waited, subject)
	// With threads, another may yet send.
	if w.options.Lock.On && !reporter.SingleThreaded() {
		w.mailbox.Looks.Store(0)
		return
	}
	before := looks(w.mailbox.Looks.Load())
	w.mailbox.Looks.Store(uint64(before.oneMore(*waitID)))
	if !w.isProver() {
		return
	}
	proved := w.proof.observe(w.everyRanksLooks())
	if proved {
		ranks := w.survey(subject, patienceWithSleepers)
		fault.Raise(deadlock.Deadlock(ranks))
	}
}

// isProver holds for the lowest rank that is left.
func (w *Watchdog) isProver() bool {
	for rank := range w.rank {
		if !w.job.Departed(rank) {
			return false
		}
	}
	return true
}

func (w *Watchdog) everyRanksLooks() []looks {
	all := make([]looks, len(w.job.Mailboxes))
	for rank := range all {
		all[rank] = looks(w.job.Mailboxes[rank].Looks.Load())
		if rank != w.rank && w.job.Departed(rank) {
			all[rank] = departed
		}
	}
	return all
}

// Polled is called when a test or a probe has found nothing. It times such a loop from the last change in activity,
// which is any count that grows while the rank is getting somewhere.
func (w *Watchdog) Polled(activity uint64, subject Subject) {
	w.AnswerSurvey(subject)
	if w.options.Stall == 0 || w.options.Reporter == nil {
		return
	}
	if activity != w.activity || w.activeAt.IsZero() {
		w.activity = activity
		w.activeAt = time.Now()
	}
	w.reportStall(time.Since(w.activeAt), subject)
}

// reportStall speaks for the whole job, at doubling intervals.
func (w *Watchdog) reportStall(waited time.Duration, subject Subject) {
	if w.options.Stall == 0 || waited < w.options.Stall {
		return
	}
	claimed := w.job.ClaimStall(waited)
	if !claimed {
		return
	}
	ranks := w.survey(subject, patienceWithBusyRanks)
	w.options.Reporter.Say(fault.New(abi.ErrOther, "rank %d has waited for %.1f s; the job goes on\n%s",
		w.rank, waited.Seconds(), deadlock.Table(ranks)))
}

// WithTable adds where every rank is to an error that ends the job.
func (w *Watchdog) WithTable(err *fault.Error, subject Subject) *fault.Error {
	if w.options.Reporter == nil {
		return err
	}
	ranks := w.survey(subject, patienceWithBusyRanks)
	return fault.New(err.Class, "%s\n%s", err.Cause, deadlock.Table(ranks)).Fix("%s", err.Remedy)
}
