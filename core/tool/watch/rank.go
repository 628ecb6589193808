package watch

import (
	"os"
	"time"

	"rankyoke/core/engine/deadlock/counts"
	"rankyoke/core/tool/watch/record"
)

// rank is what a watcher knows of one of its node's ranks. It learns every time by sampling.
type rank struct {
	*record.Record
	// process stands for this process even after another has got its ID.
	process *os.Process
	// over says that it has ended or finalized, and so will make no more calls.
	ended, over bool
	// timeline is nil if the rank is not traced, or its trace is complete.
	timeline *timeline

	pulse record.Pulse
	// These are when each count of the pulse was last seen to change.
	movedAt, polledAt, spunAt time.Time
	// pollingSince is the start of the latest run of polls.
	pollingSince time.Time
	// due is how long a wait must last for the next survey.
	due time.Duration
}

// pace is how a watcher measures time.
type pace struct {
	// limit is RYK_STALL, and tick the time between samples.
	limit, tick time.Duration
}

func paceFor(limit time.Duration) pace {
	const shortest, longest = 20 * time.Millisecond, 500 * time.Millisecond
	if limit == 0 {
		return pace{tick: longest}
	}
	return pace{limit: limit, tick: min(max(limit/4, shortest), longest)}
}

// pollingGap is the longest pause within what counts as one loop of polls.
func (p pace) pollingGap() time.Duration { return max(p.limit/2, 2*p.tick) }

func (r *rank) sample(now time.Time, p pace) {
	before := r.pulse
	r.pulse = r.Pulse()
	if r.pulse.Polls != before.Polls {
		if now.Sub(r.polledAt) > p.pollingGap() {
			r.pollingSince = now
		}
		r.polledAt = now
	}
	if r.pulse.Spins != before.Spins {
		r.spunAt = now
	}
	if r.pulse.Progress != before.Progress {
		r.movedAt = now
		r.pollingSince = now
		r.due = p.limit
	} else if !r.ended {
		r.ended = hasEnded(r.Process())
	}
	r.over = r.ended || r.Finalized()
}

func (r *rank) polling(now time.Time, p pace) record.Polling {
	switch {
	case r.ended:
		return record.NotLately
	case now.Sub(r.spunAt) <= 2*p.tick:
		return record.InACall
	case now.Sub(r.polledAt) <= p.pollingGap():
		return record.InALoop
	}
	return record.NotLately
}

// waited is how long the rank has been blocked or polling, or 0 if it is neither.
func (r *rank) waited(now time.Time, p pace) time.Duration {
	switch {
	case r.over:
		return 0
	case r.pulse.Blocked:
		return now.Sub(r.movedAt)
	case r.polling(now, p) != record.NotLately:
		return now.Sub(r.pollingSince)
	}
	return 0
}

// slowStartOrEnd is how long MPI_Init or MPI_Finalize may take without a report, however short the limit.
const slowStartOrEnd = 30 * time.Second

// isDue tells whether the rank's wait calls for a survey.
func (r *rank) isDue(now time.Time, p pace) bool {
	waited := r.waited(now, p)
	return waited >= r.due && (r.Initialized() || waited >= slowStartOrEnd)
}

func (r *rank) report(now time.Time, p pace) counts.Rank {
	activity, threads := examine(r.Process())
	state, whole := r.Read(r.polling(now, p), threads)
	state.Node = hostName()
	state.Activity = activity
	if r.ended {
		state.Activity = counts.Ended
		state.Waits = nil
	}
	if !whole {
		// The rank is busy, and what it was waiting for has come.
		state.Waits = nil
	} else if state.Progress == r.pulse.Progress {
		state.Still = now.Sub(r.movedAt)
	}
	return state
}
