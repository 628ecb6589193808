package shm

import "time"

// ClaimReport is true for the first caller in the job, who alone says why the job ends.
func (h *Header) ClaimReport() bool { return h.reporter.CompareAndSwap(0, 1) }

// End asks the launcher to end the job with an exit status. Call it after the report is written.
func (h *Header) End(status int) { h.ending.CompareAndSwap(0, int32(status)+1) }

// Ending gives the status passed to End.
func (h *Header) Ending() (status int, ok bool) {
	ending := h.ending.Load()
	return int(ending) - 1, ending != 0
}

// Topic is something that a job is warned of once.
type Topic uint

// The topics.
const (
	AboutSettings Topic = iota
	AboutPlacement
	AboutExposedGPUs
	AboutFiles
	AboutDeviceBuffers
	AboutTypes
	AboutCounts
	AboutOverlap
	AboutLeftovers
)

// ClaimWarning is true for the first caller in the job with this topic.
func (h *Header) ClaimWarning(topic Topic) bool {
	before := h.warned.Or(1 << topic)
	return before&(1<<topic) == 0
}

// ClaimStall is true for one caller, and then for none until some time has passed.
func (h *Header) ClaimStall(quiet time.Duration) bool {
	now := time.Now().UnixNano()
	next := h.nextStall.Load()
	return now >= next && h.nextStall.CompareAndSwap(next, now+int64(quiet))
}
