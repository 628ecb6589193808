package engine

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Lock lets one thread at a time use a rank's objects. A thread gives it up whenever it waits.
// Unless On is set, for RYK_THREAD_MULTIPLE, it costs one test of that field.
type Lock struct {
	On     bool
	mu     sync.Mutex
	wanted atomic.Int32
	// lentTo is the holder's thread while it runs a function of the program's, which may call us again.
	lentTo atomic.Int32
	depth  int
}

// Acquire starts a call.
func (l *Lock) Acquire() {
	if l.On {
		l.acquire()
	}
}

func (l *Lock) acquire() {
	if l.mu.TryLock() {
		return
	}
	if thread := l.lentTo.Load(); thread != 0 && int(thread) == unix.Gettid() {
		l.depth++
		return
	}
	l.wanted.Add(1)
	defer l.wanted.Add(-1)
	// Most calls are short, and parking the goroutine of a C thread is not.
	for range 200 {
		if Yield(); l.mu.TryLock() {
			return
		}
	}
	l.mu.Lock()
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
	} else {
		l.mu.Unlock()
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
	depth, thread := l.depth, l.lentTo.Swap(0)
	l.depth = 0
	l.mu.Unlock()
	wait()
	l.acquire()
	l.depth = depth
	l.lentTo.Store(thread)
}

// Lend lets the calls that a function of the program's makes share this thread's hold.
func (l *Lock) Lend(callback func()) {
	if l.On {
		defer l.lentTo.Store(l.lentTo.Swap(int32(unix.Gettid())))
	}
	callback()
}

// Yield offers this core to another thread.
func Yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
