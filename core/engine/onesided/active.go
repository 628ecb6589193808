package onesided

import (
	"fmt"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine/deadlock"
)

// A window has two barriers, so that one rank's fence never passes for another's free.
const (
	fencing = iota
	freeing
	barriers
)

var barrierCalls = [barriers]string{fencing: "ryk_win_fence", freeing: "ryk_win_free"}

// barrierWait holds once every rank has called a barrier so many times.
type barrierWait struct {
	window *window
	which  int
	round  uint64
}

func (b *barrierWait) Holds() bool {
	return b.window.header.arrivals[b.which].Load() >= b.round*uint64(len(b.window.parts))
}

func (b *barrierWait) Blockers() ([]int, string) {
	w := b.window
	missing := w.worldRanks(func(rank int) bool { return w.slots[rank].passed[b.which].Load() < b.round })
	return missing, fmt.Sprintf("%s did not call %s on %s", deadlock.Ranks(missing), barrierCalls[b.which], w.name())
}

func (w *window) passBarrier(which int) {
	round := w.slots[w.rank].passed[which].Add(1)
	arrived := w.header.arrivals[which].Add(1)
	if arrived == round*uint64(len(w.parts)) {
		w.wakeAll()
		return
	}
	w.barrier = barrierWait{window: w, which: which, round: round}
	w.engine.Await(&w.barrier)
}

// Fence is a barrier whatever is asserted, since a transfer that follows it lands at once.
func (w *window) Fence(int) error {
	w.passBarrier(fencing)
	return nil
}

// behind compares two counters that may have wrapped round.
func behind(count, wanted uint32) bool { return int32(count-wanted) < 0 }

// Post implements engine.ActiveTarget.
func (w *window) Post(origins []int32, _ int) error {
	w.exposure.window = w
	w.exposure.origins = append(w.exposure.origins[:0], origins...)
	for _, origin := range origins {
		w.parts[origin].posts++
		w.link(int(origin), w.rank).posts.Add(1)
		w.wake(int(origin))
	}
	return nil
}

// Start leaves the wait for each target's Post to the first transfer, so that two ranks may both start before they
// post. In a shared window the program's own stores may follow, and it waits here.
func (w *window) Start(targets []int32, _ int) error {
	w.targets = append(w.targets[:0], targets...)
	for _, target := range targets {
		w.parts[target].starts++
		w.parts[target].mayBeUnposted = true
		if w.flavor == abi.WinFlavorShared {
			w.awaitPost(int(target))
		}
	}
	return nil
}

// postWait holds once a target has begun the exposure that matches this rank's latest Start.
type postWait struct {
	window *window
	target int
}

func (p *postWait) Holds() bool {
	w := p.window
	return !behind(w.link(w.rank, p.target).posts.Load(), w.parts[p.target].starts)
}

func (p *postWait) Blockers() ([]int, string) {
	w := p.window
	target := int(w.members[p.target])
	return []int{target}, fmt.Sprintf("rank %d did not call ryk_win_post on %s with rank %d in its group",
		target, w.name(), w.members[w.rank])
}

func (w *window) awaitPost(target int) {
	wait := &w.parts[target].post
	*wait = postWait{window: w, target: target}
	w.engine.Await(wait)
	w.parts[target].mayBeUnposted = false
}

// Complete implements engine.ActiveTarget.
func (w *window) Complete() error {
	for _, target := range w.targets {
		w.parts[target].mayBeUnposted = false
		w.link(w.rank, int(target)).completions.Add(1)
		w.wake(int(target))
	}
	return nil
}

// exposureWait holds once every origin of the latest Post has completed its epoch.
type exposureWait struct {
	window *window
	// origins lists those that have not been seen to.
	origins []int32
}

func (e *exposureWait) Holds() bool {
	w := e.window
	e.origins = slices.DeleteFunc(e.origins, func(origin int32) bool {
		return !behind(w.link(int(origin), w.rank).completions.Load(), w.parts[origin].posts)
	})
	return len(e.origins) == 0
}

func (e *exposureWait) Blockers() ([]int, string) {
	w := e.window
	missing := w.worldRanks(func(rank int) bool { return slices.Contains(e.origins, int32(rank)) })
	return missing, fmt.Sprintf(
		"%s did not call ryk_win_complete on %s after a ryk_win_start with rank %d in its group",
		deadlock.Ranks(missing), w.name(), w.members[w.rank])
}

// Wait implements engine.ActiveTarget.
func (w *window) Wait() error {
	w.engine.Await(&w.exposure)
	return nil
}

// Test implements engine.ActiveTarget.
func (w *window) Test() (bool, error) {
	if w.exposure.Holds() {
		return true, nil
	}
	w.engine.Poll()
	return false, nil
}
