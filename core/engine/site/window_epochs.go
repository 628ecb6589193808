package site

import (
	"runtime"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

var (
	winFence         = need("Win_fence")
	winPost          = need("Win_post")
	winStart         = need("Win_start")
	winComplete      = need("Win_complete")
	winWait          = need("Win_wait")
	winTest          = need("Win_test")
	winLock          = need("Win_lock")
	winLockAll       = need("Win_lock_all")
	winUnlock        = need("Win_unlock")
	winUnlockAll     = need("Win_unlock_all")
	winFlush         = need("Win_flush")
	winFlushAll      = need("Win_flush_all")
	winFlushLocal    = need("Win_flush_local")
	winFlushLocalAll = need("Win_flush_local_all")
	winSync          = need("Win_sync")
)

// assertions translates a set of Mode bits.
func (e *Engine) assertions(ours int) int {
	bits := [...]struct{ ours, theirs int }{
		{ours: abi.ModeNocheck, theirs: e.ModeNocheck},
		{ours: abi.ModeNostore, theirs: e.ModeNostore},
		{ours: abi.ModeNoput, theirs: e.ModeNoput},
		{ours: abi.ModeNoprecede, theirs: e.ModeNoprecede},
		{ours: abi.ModeNosucceed, theirs: e.ModeNosucceed},
	}
	translated := 0
	for _, bit := range bits {
		if ours&bit.ours != 0 {
			translated |= bit.theirs
		}
	}
	return translated
}

// completing makes a call that completes the transfers to a rank, at least locally.
func (w *window) completing(rank int, f function, values ...int) error {
	due := w.takeStaged(rank)
	err := w.engine.call(f, values...)
	for _, transfer := range due {
		transfer.finish()
	}
	return err
}

// Fence implements engine.ActiveTarget.
func (w *window) Fence(assert int) error {
	return w.completing(engine.AllRanks, winFence, w.engine.assertions(assert), w.handle)
}

func (w *window) beginWithGroup(f function, ranks []int32, assert int) error {
	e := w.engine
	if len(ranks) == 0 {
		return e.call(f, theirs(e.Library, abi.GroupEmpty), e.assertions(assert), w.handle)
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	group := e.result(groupIncl, w.group, len(ranks), lend(&pin, ranks))
	defer e.change(groupFree, group)
	return e.call(f, group, e.assertions(assert), w.handle)
}

// Post implements engine.ActiveTarget.
func (w *window) Post(origins []int32, assert int) error {
	return w.beginWithGroup(winPost, origins, assert)
}

// Start implements engine.ActiveTarget.
func (w *window) Start(targets []int32, assert int) error {
	return w.beginWithGroup(winStart, targets, assert)
}

// Complete implements engine.ActiveTarget.
func (w *window) Complete() error { return w.completing(engine.AllRanks, winComplete, w.handle) }

// Wait implements engine.ActiveTarget.
func (w *window) Wait() error { return w.engine.call(winWait, w.handle) }

// Test implements engine.ActiveTarget.
func (w *window) Test() (bool, error) {
	ended, err := w.engine.try(winTest, w.handle)
	return ended != 0, err
}

// Lock implements engine.PassiveTarget.
func (w *window) Lock(rank int, exclusive bool, assert int) error {
	e := w.engine
	w.locks++
	switch {
	case rank == engine.AllRanks:
		return e.call(winLockAll, e.assertions(assert), w.handle)
	case exclusive:
		return e.call(winLock, e.LockExclusive, rank, e.assertions(assert), w.handle)
	}
	return e.call(winLock, e.LockShared, rank, e.assertions(assert), w.handle)
}

// completingOneOrAll chooses between a call for one rank and its form for all.
func (w *window) completingOneOrAll(rank int, one, all function) error {
	if rank == engine.AllRanks {
		return w.completing(rank, all, w.handle)
	}
	return w.completing(rank, one, rank, w.handle)
}

// Unlock implements engine.PassiveTarget.
func (w *window) Unlock(rank int) error {
	w.locks--
	return w.completingOneOrAll(rank, winUnlock, winUnlockAll)
}

// Flush implements engine.PassiveTarget.
func (w *window) Flush(rank int) error { return w.completingOneOrAll(rank, winFlush, winFlushAll) }

// FlushLocal implements engine.PassiveTarget.
func (w *window) FlushLocal(rank int) error {
	return w.completingOneOrAll(rank, winFlushLocal, winFlushLocalAll)
}

// FlushIsFence implements engine.PassiveTarget.
func (w *window) FlushIsFence() bool { return false }

// Sync is only a memory fence outside a lock, where MPICH refuses the call.
func (w *window) Sync() error {
	if w.locks == 0 {
		shm.Fence()
		return nil
	}
	return w.engine.call(winSync, w.handle)
}
