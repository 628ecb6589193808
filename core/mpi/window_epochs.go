package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// accessEpoch is the reason why this rank may reach another.
type accessEpoch uint8

const (
	noEpoch accessEpoch = iota
	startedEpoch
	lockedEpoch
)

// epochs is where a rank stands in a window's synchronization.
// It changes before a call waits, since other threads may call.
type epochs struct {
	// fenced says that transfers may follow the latest fence.
	fenced bool
	// transferred says that a transfer has been begun since the latest call that completes any.
	transferred bool
	posted      bool
	started     bool
	lockedAll   bool
	// locks counts the ranks that are locked one by one.
	locks int
	// towards is by rank. It does not show a fence or a lock on all.
	towards []accessEpoch
	// targets and origins are the groups of the latest start and the latest post.
	targets, origins []int32
}

func (e *epochs) isPassive() bool { return e.lockedAll || e.locks > 0 }

func (e *epochs) isLocked(rank int) bool { return e.lockedAll || e.towards[rank] == lockedEpoch }

func (e *epochs) mayReach(rank int) bool {
	return e.fenced || e.lockedAll || e.towards[rank] != noEpoch
}

// closingCall ends the access epoch that is open.
func (e *epochs) closingCall() string {
	switch {
	case e.lockedAll:
		return "ryk_win_unlock_all"
	case e.locks > 0:
		return "ryk_win_unlock"
	case e.started:
		return "ryk_win_complete"
	}
	return "ryk_win_fence"
}

// checkNoAccessEpoch lets a fence's epoch pass if it has no transfer, since it has then not begun.
func (w *window) checkNoAccessEpoch() error {
	var problem *fault.Error
	switch {
	case w.lockedAll:
		problem = fault.New(abi.ErrRmaSync, "this rank still holds the locks of ryk_win_lock_all on %s", w.title())
	case w.locks > 0:
		problem = fault.New(abi.ErrRmaSync, "this rank still holds the lock on rank %d of %s",
			slices.Index(w.towards, lockedEpoch), w.title())
	case w.started:
		problem = fault.New(abi.ErrRmaSync, "the epoch of ryk_win_start is still open on %s", w.title())
	case w.transferred:
		problem = fault.New(abi.ErrRmaSync,
			"the transfers since the last fence on %s have not been completed", w.title())
	default:
		return nil
	}
	return problem.Fix("call %s first", w.closingCall())
}

func (w *window) checkNotPosted() error {
	if !w.posted {
		return nil
	}
	return fault.New(abi.ErrRmaSync, "the epoch of ryk_win_post is still open on %s", w.title()).
		Fix("call ryk_win_wait first")
}

func (w *window) checkNoEpoch() error {
	if err := w.checkNoAccessEpoch(); err != nil {
		return err
	}
	return w.checkNotPosted()
}

// assertions are the bits that one call takes, and their names.
type assertions struct {
	bits  int
	names string
}

var (
	fenceAssertions = assertions{
		bits:  abi.ModeNostore | abi.ModeNoput | abi.ModeNoprecede | abi.ModeNosucceed,
		names: "any of RYK_MODE_NOSTORE, RYK_MODE_NOPUT, RYK_MODE_NOPRECEDE and RYK_MODE_NOSUCCEED",
	}
	postAssertions = assertions{
		bits:  abi.ModeNocheck | abi.ModeNostore | abi.ModeNoput,
		names: "any of RYK_MODE_NOCHECK, RYK_MODE_NOSTORE and RYK_MODE_NOPUT",
	}
	originAssertions = assertions{bits: abi.ModeNocheck, names: "RYK_MODE_NOCHECK"}
)

func (ws *Windows) findAsserting(win abi.Win, assert int, allowed assertions) (*window, error) {
	if assert&^allowed.bits != 0 {
		return nil, fault.New(abi.ErrAssert, "assert is %d, which this call does not take", assert).
			Fix("pass 0, or %s", allowed.names)
	}
	return ws.find(win)
}

// WinFence is collective.
func (ws *Windows) WinFence(assert int, win abi.Win) error {
	w, err := ws.findAsserting(win, assert, fenceAssertions)
	if err != nil {
		return err
	}
	if w.isPassive() || w.started || w.posted {
		return w.checkNoEpoch()
	}
	if w.transferred && assert&abi.ModeNoprecede != 0 {
		return fault.New(abi.ErrRmaSync,
			"assert has RYK_MODE_NOPRECEDE, but this fence completes transfers on %s", w.title()).
			Fix("give that assertion to the fence that begins an epoch, and not to the one that ends it")
	}
	w.transferred = false
	w.fenced = assert&abi.ModeNosucceed == 0
	return w.Fence(assert)
}

// ranksOf gives a group's members as ranks of the window.
func (ws *Windows) ranksOf(w *window, handle abi.Group, room []int32) ([]int32, error) {
	a := ws.calls.checker()
	members := a.group("group", handle)
	if w.ranks == nil {
		w.ranks = w.members.Ranks()
	}
	ranks := room[:0]
	for i, member := range members {
		rank, found := w.ranks[member]
		if !found {
			return nil, fault.New(abi.ErrGroup, "rank %d of group is not among the ranks of %s", i, w.title()).
				Fix("make the group from the result of ryk_win_get_group")
		}
		ranks = append(ranks, rank)
	}
	return ranks, a.err
}

// WinPost begins an exposure epoch.
func (ws *Windows) WinPost(origins abi.Group, assert int, win abi.Win) error {
	w, err := ws.findAsserting(win, assert, postAssertions)
	if err != nil {
		return err
	}
	if err := w.checkNotPosted(); err != nil {
		return err
	}
	w.origins, err = ws.ranksOf(w, origins, w.origins)
	if err != nil {
		return err
	}
	w.posted = true
	return w.Post(w.origins, assert)
}

// WinStart begins an access epoch.
func (ws *Windows) WinStart(targets abi.Group, assert int, win abi.Win) error {
	w, err := ws.findAsserting(win, assert, originAssertions)
	if err != nil {
		return err
	}
	if err := w.checkNoAccessEpoch(); err != nil {
		return err
	}
	w.targets, err = ws.ranksOf(w, targets, w.targets)
	if err != nil {
		return err
	}
	w.fenced = false
	w.started = true
	for _, rank := range w.targets {
		w.towards[rank] = startedEpoch
	}
	return w.Start(w.targets, assert)
}

func (w *window) notBegun(opening string) error {
	return fault.New(abi.ErrRmaSync, "this rank has no epoch of %s open on %s", opening, w.title()).
		Fix("call %s first, and end its epoch once", opening)
}

// WinComplete ends the epoch of WinStart.
func (ws *Windows) WinComplete(win abi.Win) error {
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	if !w.started {
		return w.notBegun("ryk_win_start")
	}
	w.started = false
	w.transferred = false
	for _, rank := range w.targets {
		w.towards[rank] = noEpoch
	}
	return w.Complete()
}

func (ws *Windows) findPosted(win abi.Win) (*window, error) {
	w, err := ws.find(win)
	if err == nil && !w.posted {
		return nil, w.notBegun("ryk_win_post")
	}
	return w, err
}

// WinWait ends the epoch of WinPost.
func (ws *Windows) WinWait(win abi.Win) error {
	w, err := ws.findPosted(win)
	if err != nil {
		return err
	}
	err = w.Wait()
	w.posted = false
	return err
}

// WinTest ends the epoch of WinPost if every origin has completed.
func (ws *Windows) WinTest(win abi.Win, flag abi.Ptr[int32]) error {
	w, err := ws.findPosted(win)
	if err != nil {
		return err
	}
	ended, err := w.Test()
	w.posted = !ended
	return give(err, flag, abi.Flag(ended))
}

// WinLock begins a passive epoch towards one rank.
func (ws *Windows) WinLock(lockType, rank, assert int, win abi.Win) error {
	w, err := ws.findAsserting(win, assert, originAssertions)
	if err != nil {
		return err
	}
	if lockType != abi.LockShared && lockType != abi.LockExclusive {
		return fault.New(abi.ErrLocktype, "lock_type is %d", lockType).Fix("pass RYK_LOCK_SHARED or RYK_LOCK_EXCLUSIVE")
	}
	if rank == abi.ProcNull {
		return nil
	}
	if err := w.checkMayLock(rank); err != nil {
		return err
	}
	w.fenced = false
	w.locks++
	w.towards[rank] = lockedEpoch
	return w.Lock(rank, lockType == abi.LockExclusive, assert)
}

func (w *window) checkMayLock(rank int) error {
	if err := w.checkRank("rank", rank); err != nil {
		return err
	}
	if w.locks == 0 {
		return w.checkNoAccessEpoch()
	}
	if w.isLocked(rank) {
		return fault.New(abi.ErrRmaSync, "this rank holds the lock on rank %d of %s already", rank, w.title()).
			Fix("call ryk_win_unlock first; a rank's threads share its locks")
	}
	return nil
}

func (w *window) notLocked(rank int) error {
	return fault.New(abi.ErrRmaSync, "this rank holds no lock on rank %d of %s", rank, w.title()).
		Fix("make the call between ryk_win_lock and ryk_win_unlock of that rank")
}

// WinUnlock ends the epoch of WinLock.
func (ws *Windows) WinUnlock(rank int, win abi.Win) error {
	w, err := ws.find(win)
	if err != nil || rank == abi.ProcNull {
		return err
	}
	if err := w.checkRank("rank", rank); err != nil {
		return err
	}
	if w.lockedAll {
		return fault.New(abi.ErrRmaSync, "the lock on rank %d of %s was taken by ryk_win_lock_all", rank, w.title()).
			Fix("call ryk_win_unlock_all, or ryk_win_flush to complete the transfers to one rank")
	}
	if !w.isLocked(rank) {
		return w.notLocked(rank)
	}
	w.locks--
	w.towards[rank] = noEpoch
	w.transferred = false
	ws.forbidFlushes()
	return w.Unlock(rank)
}

// WinLockAll begins a passive epoch towards every rank.
func (ws *Windows) WinLockAll(assert int, win abi.Win) error {
	w, err := ws.findAsserting(win, assert, originAssertions)
	if err != nil {
		return err
	}
	if err := w.checkNoAccessEpoch(); err != nil {
		return err
	}
	w.fenced = false
	w.lockedAll = true
	return w.Lock(engine.AllRanks, false, assert)
}

// WinUnlockAll ends the epoch of WinLockAll.
func (ws *Windows) WinUnlockAll(win abi.Win) error {
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	if !w.lockedAll {
		return w.notBegun("ryk_win_lock_all")
	}
	w.lockedAll = false
	w.transferred = false
	ws.forbidFlushes()
	return w.Unlock(engine.AllRanks)
}
