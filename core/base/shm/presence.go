package shm

import (
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A rank holds a lock on its byte of the file. The kernel drops it when the process ends,
// which tells the launcher of a rank that is not its own child, in whatever pid namespace.

func rankLock(rank int) *unix.Flock_t {
	return &unix.Flock_t{Type: unix.F_WRLCK, Start: int64(rank), Len: 1}
}

// Occupy makes this process a rank. It reports false if another has been that rank.
func (j *Job) Occupy(rank int) bool {
	if fd, err := j.file.get(); err == nil && !j.lockThroughMapping(fd, rank) {
		_ = unix.FcntlFlock(uintptr(fd), unix.F_SETLK, rankLock(rank))
	}
	return j.Mailboxes[rank].State.CompareAndSwap(Launched, Joined)
}

const presenceSize = 1

// lockThroughMapping takes a lock that outlives the descriptors, which the program may close. The lock belongs to a
// new opening of the file, and only a mapping keeps that open. It reports false where the system cannot do this.
func (j *Job) lockThroughMapping(fd, rank int) bool {
	own := openRegular(fmt.Sprint("/proc/self/fd/", fd))
	if own < 0 {
		return false
	}
	defer func() { _ = unix.Close(own) }()
	if unix.FcntlFlock(uintptr(own), unix.F_OFD_SETLK, rankLock(rank)) != nil {
		return false
	}
	memory, err := mapFile(own, 0, presenceSize)
	if err != nil {
		return false
	}
	// A forked child is not the rank.
	_ = unix.Madvise(unsafe.Slice((*byte)(memory), presenceSize), unix.MADV_DONTFORK)
	j.presence = memory
	return true
}

// Vanished tells whether a rank joined and then ended without finalizing.
func (j *Job) Vanished(rank int) bool { return j.endedAs(rank, Joined) }

// Departed tells whether a rank finalized and then ended.
func (j *Job) Departed(rank int) bool { return j.endedAs(rank, Finalized) }

func (j *Job) endedAs(rank int, last uint32) bool {
	state := &j.Mailboxes[rank].State
	if state.Load() != last {
		return false
	}
	fd, err := j.file.get()
	lock := rankLock(rank)
	if err != nil || unix.FcntlFlock(uintptr(fd), unix.F_GETLK, lock) != nil {
		return false
	}
	// The rank may have changed its state, and then ended, since the first look.
	return lock.Type == unix.F_UNLCK && state.Load() == last
}

// LineUp lets the ranks leave init together, as they do on other MPIs. Timers that they start next, such as a
// profiler's, then interrupt them all at once; otherwise each rank's interruptions would hold up every collective.
// MPI promises no such wait, so it is brief, and a rank that is late is not waited for.
func (j *Job) LineUp() {
	const patience = 25 * time.Millisecond
	// One pass shows only that all have come. On busy cores it takes a few to find them all running at once.
	const passes = 16
	if j.Crowded || j.Rationed {
		return
	}
	start := time.Now()
	for pass := int32(1); pass <= passes; pass++ {
		j.linedUp.Add(1)
		for j.linedUp.Load() < pass*j.Size && time.Since(start) < patience {
			if pass == 1 {
				Yield()
			} else {
				Relax()
			}
		}
	}
}
