package shm

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Futex is a word that threads can sleep on. If it lies in the job's memory, they may be those of any rank.
type Futex struct{ atomic.Uint32 }

// Forever is a timeout that no job lives to see.
const Forever = time.Duration(math.MaxInt64)

// The operations of futex(2).
const (
	futexWait = 0
	futexWake = 1
)

// Wait returns when the thread is woken, at the timeout or on a signal, and at once if the word is not value.
func (f *Futex) Wait(value uint32, timeout time.Duration) {
	limit := unix.NsecToTimespec(int64(timeout))
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(f)), futexWait, uintptr(value),
		uintptr(unsafe.Pointer(&limit)), 0, 0)
}

// WakeOne ends the Wait of one thread, if there is any.
func (f *Futex) WakeOne() { f.wake(1) }

// WakeAll ends the Wait of every thread.
func (f *Futex) WakeAll() { f.wake(math.MaxInt32) }

func (f *Futex) wake(threads uintptr) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(f)), futexWake, threads)
}

// Yield offers this core to another thread.
func Yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
