package shm

import "golang.org/x/sys/unix"

// A rank holds a lock on its byte of the file. The kernel drops it when the process ends,
// which tells the launcher of a rank that is not its own child, in whatever pid namespace.

func rankLock(rank int) *unix.Flock_t {
	return &unix.Flock_t{Type: unix.F_WRLCK, Start: int64(rank), Len: 1}
}

// Occupy makes this process a rank. It reports false if another has been that rank.
func (j *Job) Occupy(rank int) bool {
	_ = unix.FcntlFlock(uintptr(j.fd), unix.F_SETLK, rankLock(rank))
	return j.Mailboxes[rank].State.CompareAndSwap(Launched, Joined)
}

// Vanished tells whether a rank joined and then ended without finalizing.
func (j *Job) Vanished(rank int) bool {
	state, lock := &j.Mailboxes[rank].State, rankLock(rank)
	return state.Load() == Joined && unix.FcntlFlock(uintptr(j.fd), unix.F_GETLK, lock) == nil && lock.Type == unix.F_UNLCK &&
		state.Load() == Joined
}
