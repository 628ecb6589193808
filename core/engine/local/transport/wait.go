package transport

import (
	"time"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/watchdog"
)

// Condition is what a wait is for. Any thread that holds the lock may ask it.
type Condition interface {
	watchdog.Subject
	// Done tells whether the wait is over. Once it is true it stays so.
	Done() bool
	// Awaited is the rank in the world whose next call of WakeWatchers may end the wait, or Nobody.
	// Any frame ends a sleep too.
	Awaited() int
}

const (
	// Nobody is awaited by a wait that only frames, or a plain wake-up, can end.
	Nobody = -1
	// anybody stands in a mailbox for the several ranks that a rank's threads and tasks await.
	anybody = -2
)

// Task is a nonblocking collective, which progress advances.
type Task interface {
	watchdog.Subject
	// Advance does what it can without waiting, and calls NoteActivity if that was anything.
	// It reports whether the task has to be looked at again.
	Advance() (again bool)
	// Awaited is as in a Condition.
	Awaited() int
}

// Schedule has progress look at a task until it needs no more.
func (e *Endpoint) Schedule(task Task) {
	e.tasks = append(e.tasks, task)
	// A thread that sleeps is not watching the rank that the task awaits.
	e.mailbox.Wake()
}

// Progress moves whatever can move without waiting, and tells whether anything did.
func (e *Endpoint) Progress() (moved bool) {
	before := e.activity
	e.shortcuts = 0
	if int(e.mailbox.SenderCount.Load()) > len(e.polled) {
		e.openNewInboxes()
	}
	if len(e.blocked) > 0 {
		e.flushBacklogs()
	}
	if len(e.uncopied) > 0 {
		e.copyMatched()
	}
	for _, in := range e.polled {
		if in.arrived() {
			e.drain(in)
		}
	}
	if len(e.tasks) > 0 {
		e.advanceTasks()
	}
	return e.activity != before
}

// shortcutLimit is how many calls in a row may get what they want without a look at anything else.
const shortcutLimit = 64

// KeepUp starts a call that may never have to wait. Now and then it makes progress, since a loop of such calls may go
// on until some other operation of this rank's has completed at its peer.
func (e *Endpoint) KeepUp() {
	e.shortcuts++
	if e.shortcuts > shortcutLimit {
		e.Progress()
	}
}

func (e *Endpoint) advanceTasks() {
	kept := 0
	// A task may schedule others, so the length is read afresh.
	for i := 0; i < len(e.tasks); i++ {
		task := e.tasks[i]
		again := task.Advance()
		if again {
			e.tasks[kept] = task
			kept++
		}
	}
	clear(e.tasks[kept:])
	e.tasks = e.tasks[:kept]
}

// Poll is for a caller that loops by itself, and so must let other threads and a crowded core's other ranks run.
func (e *Endpoint) Poll() {
	moved := e.Progress()
	if moved {
		return
	}
	e.Watchdog.Polled(e.activity, pending{e})
	e.failedProbe.valid = false
	if e.Job.Crowded || e.Lock.Wanted() {
		e.yield()
	}
}

// Wait returns when a condition holds, and keeps everything moving until then.
func (e *Endpoint) Wait(c Condition) {
	// This is declared before the loop. As a loop variable it would be copied on every turn.
	var backoff engine.Backoff
	if e.Lock.On {
		e.waitAmongThreads(&backoff, c)
		return
	}
	for !c.Done() {
		e.step(&backoff, c)
	}
}

// Idle is one step of a wait for something that only the caller can test.
func (e *Endpoint) Idle(backoff engine.Backoff) engine.Backoff {
	if e.Lock.On {
		e.idleAmongThreads(&backoff)
	} else {
		e.step(&backoff, pending{e})
	}
	e.failedProbe.valid = false
	return backoff
}

// Wake ends any thread's Idle at once. It needs no lock.
func (e *Endpoint) Wake() {
	e.threads.wakeUps.Add(1)
	e.mailbox.Wake()
}

const (
	// QuickLooks have no pause between them. Ranks in step answer within the time of a few pauses.
	QuickLooks = 30
	// spins take some tens of microseconds, which covers ranks that are nearly in step.
	spins = 1000
	// ringLooks, at one cell, take about as long as a small message and its answer.
	ringLooks = 2000
	// A yielding rank answers within a microsecond, and a sleeping one takes about fifty.
	yieldTime        = 2 * time.Millisecond
	crowdedYieldTime = 200 * time.Microsecond
	// Publishing has no fence, so a peer can miss an announcement made in the same instant.
	// Its own write is visible long before the first, short sleep is over.
	firstSleep = time.Millisecond
	// Two or three of these prove a deadlock.
	laterSleep = 200 * time.Millisecond
)

// arrivesSoon watches one ring for a moment, if this rank has nothing else to do.
func (e *Endpoint) arrivesSoon(in *inbox) bool {
	if e.Job.Crowded || e.Lock.On || len(e.blocked)+len(e.uncopied)+len(e.tasks)+e.openOffers > 0 {
		return false
	}
	for range ringLooks {
		if in.arrived() {
			return true
		}
	}
	return false
}

var epoch = time.Now()

// step is one turn of every wait in the engine: it makes progress, or else spins, then yields, then sleeps.
func (e *Endpoint) step(b *engine.Backoff, c Condition) {
	moved := e.Progress()
	switch {
	case moved:
		*b = engine.Backoff{Restful: b.Restful}
		if e.Lock.Wanted() {
			e.yield()
		}
	case b.Spins < spins && !e.Job.Crowded && !e.Lock.Wanted():
		b.Spins++
		if b.Spins > QuickLooks {
			shm.Relax()
		}
	case e.Meanwhile != nil:
		e.Meanwhile()
		e.offerCore()
	case b.SleepFrom == 0:
		b.SleepFrom = time.Since(epoch) + e.timeToYield()
		e.offerCore()
	case b.NextSleep == 0 && time.Since(epoch) < b.SleepFrom:
		e.offerCore()
	default:
		e.Watchdog.AnswerSurvey(c)
		e.sleep(b, c)
	}
}

// offerCore yields, unless that would only hand the core to another program.
func (e *Endpoint) offerCore() {
	if e.Job.Crowded || e.Lock.Wanted() {
		e.yield()
		return
	}
	start := time.Since(epoch)
	if e.rival.isPresent(start) {
		shm.Relax()
		return
	}
	e.yield()
	e.rival.noteYield(start, time.Since(epoch))
}

func (e *Endpoint) timeToYield() time.Duration {
	if e.Job.Crowded || e.Job.Rationed {
		return crowdedYieldTime
	}
	return yieldTime
}

func (e *Endpoint) yield() { e.Lock.Without(shm.Yield) }

// The low bits of a mailbox's Asleep word. The others count announcements, so that no thread takes another's for
// its own.
const (
	wantsFrames = 1 << iota
	wantsRoom
	wantBits = iota
)

// sleep first announces itself and returns, so that the caller looks once more before it really sleeps.
func (e *Endpoint) sleep(b *engine.Backoff, c Condition) {
	wants := uint32(wantsFrames)
	if len(e.blocked) > 0 {
		wants |= wantsRoom
	}
	awaiting := int32(c.Awaited())
	if e.Lock.On || len(e.tasks) > 0 {
		awaiting = anybody
	}
	state := e.mailbox.Asleep.Load()
	wasAnnounced := state == b.Announced && state&wants == wants && e.mailbox.Awaiting.Load() == awaiting
	if !wasAnnounced {
		e.mailbox.Awaiting.Store(awaiting)
		if state&wants != wants {
			e.announcements++
			state = e.announcements<<wantBits | wants
			e.mailbox.Asleep.Store(state)
		}
	}
	wereWatched := e.watchAll(c)
	if !wasAnnounced || !wereWatched {
		b.Announced = state
		b.NextSleep = firstSleep
		return
	}
	if b.NextSleep == laterSleep && !b.Restful {
		e.Watchdog.Looked(&b.WaitID, time.Since(epoch)-b.SleepFrom, c)
	}
	e.Lock.Without(func() { e.mailbox.Sleep(state, b.NextSleep) })
	b.NextSleep = laterSleep
}

// watchAll asks every rank that this one awaits for a wake-up, and tells whether all had been asked already.
func (e *Endpoint) watchAll(c Condition) (wereWatched bool) {
	wereWatched = true
	watch := func(rank int) {
		if rank != Nobody && e.Job.Mailboxes[rank].Watched.Load() == 0 {
			e.Job.Mailboxes[rank].Watched.Store(1)
			wereWatched = false
		}
	}
	watch(c.Awaited())
	for _, task := range e.tasks {
		watch(task.Awaited())
	}
	for _, thread := range e.threads.parked {
		watch(thread.condition.Awaited())
	}
	return wereWatched
}

// WakeWatchers wakes the ranks that sleep until this one publishes something. It costs one load if there are none.
func (e *Endpoint) WakeWatchers() {
	if e.mailbox.Watched.Load() != 0 {
		e.wakeWatchers()
	}
}

func (e *Endpoint) wakeWatchers() {
	e.mailbox.Watched.Store(0)
	for rank := range e.Job.Mailboxes {
		mailbox := &e.Job.Mailboxes[rank]
		if awaiting := int(mailbox.Awaiting.Load()); awaiting == e.rank || awaiting == anybody {
			mailbox.Wake()
		}
	}
}
