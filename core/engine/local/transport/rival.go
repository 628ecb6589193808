package transport

import "time"

// rival is what a rank has learnt of a busy program that shares its core. A yield hands that program a whole time
// slice, however soon the awaited message comes. Sleeping early is little better, so the rank spins instead.
type rival struct {
	// lastLoss is when a yield last lost the core for long.
	lastLoss time.Duration
	// until is when to try yielding again.
	until time.Duration
}

const (
	// leastSlice is a little under the shortest that Linux gives.
	leastSlice = 600 * time.Microsecond
	// A single loss may be the kernel's own work. Two within this time are not likely to be.
	lossWindow = 20 * time.Millisecond
	// rivalMemory keeps the slices that are lost in looking again to a small part of the time.
	rivalMemory = 200 * time.Millisecond
)

func (r *rival) isPresent(now time.Duration) bool { return now < r.until }

// noteYield is told when one began and ended.
func (r *rival) noteYield(start, end time.Duration) {
	if end-start < leastSlice {
		return
	}
	if r.lastLoss > 0 && start-r.lastLoss < lossWindow {
		r.until = end + rivalMemory
	}
	r.lastLoss = end
}
