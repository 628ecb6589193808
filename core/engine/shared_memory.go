package engine

import "rankyoke/core/base/shm"

// SharedMemory is an ability of an Engine whose ranks all run on one node. Ranks are numbered as in the world.
// Like the Engine, it is used with the rank's Lock held.
type SharedMemory interface {
	// Job is the memory that the ranks share.
	Job() *shm.Job
	// Process gives a rank's process ID, and tells whether shm.ReadProcess works on it. The rank must have joined
	// the job, as it has if this one has heard from it. A system may allow reads and yet forbid writes.
	Process(rank int) (pid int32, singleCopy bool)
	// AcceptsWrites is false if other ranks should not use shm.WriteProcess on this one, as under valgrind.
	AcceptsWrites() bool
	// Await returns once the condition holds. Meanwhile messages move, other threads may call, and the wait
	// counts in the proof of a deadlock like any other.
	Await(Condition)
	// WakeRank makes a rank that sleeps in Await test its condition again. Call it after the change. It costs one
	// load if the rank is awake. Without it the rank notices the change within a fifth of a second.
	WakeRank(rank int)
}

// Condition is something in shared memory that other ranks bring about.
type Condition interface {
	// Holds is called again and again until it is true, and not after that. So it may try to take a lock.
	Holds() bool
	// Blockers is called only for a report. It gives the ranks that are waited for, and says why in a clause
	// such as "rank 3 holds the lock on window halo".
	Blockers() (ranks []int, reason string)
}
