package onesided

import (
	"fmt"
	"sync/atomic"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// ticketLock is a reader-writer lock that serves takers in order, so a rank that locks in a loop starves nobody.
// A shared taker may enter when all before it have entered and the exclusive ones have left, and an exclusive taker
// when all before it have left.
type ticketLock struct {
	taken, admitted, left atomic.Uint32
}

// lockWait is this rank's claim on one target's lock.
type lockWait struct {
	window    *window
	target    int
	ticket    uint32
	exclusive bool
	// claimed is false for an epoch in which the program has asserted that no lock is needed.
	claimed bool
}

func (l *lockWait) Holds() bool {
	lock := &l.window.slots[l.target].lock
	if l.exclusive {
		return lock.left.Load() == l.ticket
	}
	return lock.admitted.Load() == l.ticket
}

func (l *lockWait) Blockers() ([]int, string) {
	w := l.window
	holders := w.worldRanks(func(rank int) bool { return atomic.LoadUint32(&w.link(rank, l.target).holding) != 0 })
	return holders, fmt.Sprintf("%s did not give up the lock on rank %d's part of %s",
		deadlock.Ranks(holders), w.members[l.target], w.name())
}

// Lock implements engine.PassiveTarget.
func (w *window) Lock(rank int, exclusive bool, assert int) error {
	if assert&abi.ModeNocheck != 0 {
		shm.Fence()
		return nil
	}
	if rank != engine.AllRanks {
		w.lockOne(rank, exclusive)
		return nil
	}
	for target := range w.parts {
		w.lockOne(target, exclusive)
	}
	return nil
}

func (w *window) lockOne(target int, exclusive bool) {
	lock := &w.slots[target].lock
	claim := &w.parts[target].lock
	*claim = lockWait{window: w, target: target, ticket: lock.taken.Add(1) - 1, exclusive: exclusive, claimed: true}
	if !claim.Holds() {
		w.engine.Await(claim)
	}
	shm.Publish(&w.link(w.rank, target).holding, 1)
	if !exclusive {
		admitted := lock.admitted.Add(1)
		w.wakeQueue(lock, admitted)
	}
}

// wakeQueue wakes the ranks if any ticket from one on has been taken.
func (w *window) wakeQueue(lock *ticketLock, first uint32) {
	if lock.taken.Load() != first {
		w.wakeAll()
	}
}

// Unlock implements engine.PassiveTarget.
func (w *window) Unlock(rank int) error {
	if rank != engine.AllRanks {
		w.unlockOne(rank)
		return w.Sync()
	}
	for target := range w.parts {
		w.unlockOne(target)
	}
	return w.Sync()
}

func (w *window) unlockOne(target int) {
	lock := &w.slots[target].lock
	claim := &w.parts[target].lock
	if !claim.claimed {
		return
	}
	claim.claimed = false
	shm.Publish(&w.link(w.rank, target).holding, 0)
	if claim.exclusive {
		lock.admitted.Add(1)
	}
	lock.left.Add(1)
	// Those who hold the lock with this rank need no waking, and have all been admitted.
	firstWaiting := lock.admitted.Load()
	if claim.exclusive {
		firstWaiting = claim.ticket + 1
	}
	w.wakeQueue(lock, firstWaiting)
}

// Flush has nothing to wait for.
func (w *window) Flush(int) error { return w.Sync() }

// FlushLocal has nothing to wait for.
func (w *window) FlushLocal(int) error { return w.Sync() }

// FlushIsFence implements engine.PassiveTarget.
func (w *window) FlushIsFence() bool { return true }

// Sync implements engine.PassiveTarget. Programs spin on it and on the flushes, so now and then it also moves messages
// and lets a crowded core's other ranks run.
func (w *window) Sync() error {
	const pollEvery = 32
	shm.Fence()
	w.flushes++
	if w.flushes%pollEvery == 0 {
		w.engine.Poll()
	}
	return nil
}
