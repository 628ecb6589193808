package engine

import (
	"sync/atomic"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/shm"
)

// Lock lets one thread at a time use a rank's objects. A thread gives it up whenever it waits.
// Unless On is set, for RYK_THREAD_MULTIPLE, it costs one test of that field.
//
// It is a futex and not a sync.Mutex. The callers are the program's threads, and to park the goroutine of such a
// thread takes Go's scheduler far longer than most calls last.
type Lock struct {
	On    bool
	state shm.Futex
	// wanted counts the threads that are waiting for it.
	wanted atomic.Int32
	// lentTo is the holder's thread while it runs a function of the program's, which may call us again.
	lentTo atomic.Int32
	// depth counts those nested calls.
	depth int
}

// The states of a Lock.
const (
	unlocked = iota
	locked
	// lockedWithSleepers makes the holder wake one thread when it unlocks.
	lockedWithSleepers
)

const (
	// Most calls are short, so a thread tries this often before it sleeps.
	lockTries = 50
	// maxTrying bounds the threads that do so. Hundreds would take the core from the holder.
	maxTrying = 4
)

// Acquire starts a call.
func (l *Lock) Acquire() {
	if l.On {
		l.acquire()
	}
}

func (l *Lock) acquire() {
	if l.state.CompareAndSwap(unlocked, locked) {
		return
	}
	if thread := l.lentTo.Load(); thread != 0 && int(thread) == unix.Gettid() {
		l.depth++
		return
	}
	waiting := l.wanted.Add(1)
	defer l.wanted.Add(-1)
	if waiting <= maxTrying && l.tryAWhile(locked) {
		return
	}
	for l.state.Swap(lockedWithSleepers) != unlocked {
		l.state.Wait(lockedWithSleepers, shm.Forever)
		// Others may still sleep, and this thread must pass the wake-up on when it unlocks.
		if l.tryAWhile(lockedWithSleepers) {
			return
		}
	}
}

func (l *Lock) tryAWhile(as uint32) (acquired bool) {
	for range lockTries {
		if l.state.Load() == unlocked && l.state.CompareAndSwap(unlocked, as) {
			return true
		}
		Yield()
	}
	return false
}

// Release ends a call.
func (l *Lock) Release() {
	if l.On {
		l.release()
	}
}

func (l *Lock) release() {
	if l.depth > 0 {
		l.depth--
		return
	}
	if l.state.Swap(unlocked) == lockedWithSleepers {
		l.state.WakeOne()
	}
}

// Wanted tells whether another thread is waiting for it.
func (l *Lock) Wanted() bool { return l.On && l.wanted.Load() > 0 }

// Without lets other threads in while this one waits.
func (l *Lock) Without(wait func()) {
	if !l.On {
		wait()
		return
	}
	depth := l.depth
	thread := l.lentTo.Swap(0)
	l.depth = 0
	l.release()
	wait()
	l.acquire()
	l.depth = depth
	l.lentTo.Store(thread)
}

// Lend lets the calls that a function of the program's makes share this thread's hold.
func (l *Lock) Lend(callback func()) {
	if l.On {
		before := l.lentTo.Swap(int32(unix.Gettid()))
		defer l.lentTo.Store(before)
	}
	callback()
}

// Yield offers this core to another thread.
func Yield() { shm.Yield() }
