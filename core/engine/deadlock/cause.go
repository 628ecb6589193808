package deadlock

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Deadlock is the report for a job in which every rank is known to be blocked for good.
func Deadlock(job []Rank) *fault.Error {
	likely := likelyCause(job)
	return fault.New(abi.ErrOther, "deadlock: every rank is waiting, and no message can be delivered\n%s\nlikely cause: %s", Table(job), likely.Cause).
		Fix("%s", likely.Remedy)
}

// likelyCause tries the most telling explanations first.
func likelyCause(job []Rank) *fault.Error {
	for _, explain := range []func([]Rank, int) *fault.Error{disagreeing, withItself, nearMiss, misdelivered, heldUp, leadersApart, absentee, finalized} {
		for rank := range job {
			if cause := explain(job, rank); cause != nil {
				return cause
			}
		}
	}
	return circle(job)
}

func because(format string, args ...any) *fault.Error {
	return fault.New(abi.ErrOther, format, args...)
}

func disagreeing(job []Rank, rank int) *fault.Error { return job[rank].Disagreement }

func withItself(job []Rank, rank int) *fault.Error {
	for _, m := range job[rank].Awaits {
		switch {
		case m.Peer != rank:
		case m.Sends:
			return because("rank %d sends to itself, and cannot receive while it waits", rank).
				Fix("skip the send on that rank, or post the receive first with ryk_irecv; ryk_bcast reaches every rank")
		case !slices.ContainsFunc(job[rank].Unreceived, func(held Message) bool { return held.Peer == rank }):
			return because("rank %d waits for a message from itself, and has sent none", rank).Fix("check the source, or send first with ryk_isend")
		}
	}
	return nil
}

func fits(wanted, got int) bool { return wanted < 0 || wanted == got }

// nearMiss finds a message that has come, and that differs from a receive in just one thing.
func nearMiss(job []Rank, rank int) *fault.Error {
	for _, m := range job[rank].Awaits {
		for _, held := range job[rank].Unreceived {
			source, tag, comm := fits(m.Peer, held.Peer), fits(m.Tag, held.Tag), m.Comm.ID == held.Comm.ID
			switch {
			case m.Sends:
			case source && comm:
				return because("rank %d has sent tag %d, but rank %d is waiting for tag %d", held.Peer, held.Tag, rank, m.Tag).
					Fix("use the same tag on both sides, or receive the messages in the order in which they are sent")
			case tag && comm:
				return because("rank %d has a message with tag %d from rank %d, but is waiting for one from rank %d", rank, held.Tag, held.Peer, m.Peer).
					Fix("check the source of the receive and the dest of the send; in a shift they are opposite neighbours")
			case source && tag:
				return because("rank %d has sent tag %d on %s, but rank %d is waiting on %s", held.Peer, held.Tag, held.Comm.Name, rank, m.Comm.Name).
					Fix("use the same communicator on both sides; a duplicate is another one")
			}
		}
	}
	return nil
}

// misdelivered finds the awaited message at a rank that is not going to want it.
func misdelivered(job []Rank, rank int) *fault.Error {
	if job[rank].Call != finalize {
		return nil
	}
	for _, held := range job[rank].Unreceived {
		for other := range job {
			if slices.ContainsFunc(job[other].Awaits, func(m Message) bool {
				return !m.Sends && m.Peer == held.Peer && fits(m.Tag, held.Tag) && m.Comm.ID == held.Comm.ID
			}) {
				return because("rank %d has sent tag %d to rank %d, but it is rank %d that waits for it", held.Peer, held.Tag, rank, other).Fix("check the dest of the send")
			}
		}
	}
	return nil
}

// heldUp explains a wait for a lock or an epoch of a window.
func heldUp(job []Rank, rank int) *fault.Error {
	r := &job[rank]
	if r.Reason == "" || len(r.Missing) == 0 {
		return nil
	}
	other := &job[r.Missing[0]]
	return because("rank %d cannot leave %s, because %s, and rank %d is in %s%s",
		rank, r.Call, r.Reason, r.Missing[0], other.Call, other.Place).
		Fix("end each epoch before waiting for a rank that needs the window, and take locks in one order")
}

func absentee(job []Rank, rank int) *fault.Error {
	r := &job[rank]
	if r.Call == finalize || r.Collective == "" || len(r.Missing) == 0 {
		return nil
	}
	other := &job[r.Missing[0]]
	return because("rank %d has skipped or not reached the %s that rank %d is in, and is in %s%s", r.Missing[0], strings.Fields(r.Collective)[0], rank, other.Call, other.Place).
		Fix("call each collective on every rank of its communicator, in the same order, and never inside a test of the rank")
}

func finalized(job []Rank, rank int) *fault.Error {
	for _, m := range job[rank].Awaits {
		gone := func(peer int) bool { return job[peer].Call == finalize }
		switch {
		case m.Peer >= 0 && gone(m.Peer) && m.Sends:
			return because("rank %d has already finalized, without receiving from rank %d", m.Peer, rank).Fix("give every send a receive; check the loop bounds on both ranks")
		case m.Peer >= 0 && gone(m.Peer):
			return because("rank %d has already finalized, without sending what rank %d waits for", m.Peer, rank).Fix("give every receive a send; check the loop bounds on both ranks")
		case m.Peer < 0 && slices.ContainsFunc(job, func(r Rank) bool { return r.Call == finalize }):
			return because("rank %d waits for one more message than was sent, and others have already finalized", rank).Fix("count the sends and the receives")
		}
	}
	return nil
}

// circle follows who waits for whom until it comes round.
func circle(job []Rank) *fault.Error {
	var path []int
	seen := map[int]int{}
	for rank := slices.IndexFunc(job, func(r Rank) bool { return len(r.Awaits) > 0 }); rank >= 0 && len(job[rank].Awaits) > 0; rank = job[rank].Awaits[0].Peer {
		if start, again := seen[rank]; again {
			return aroundCircle(job, path[start:])
		}
		seen[rank], path = len(path), append(path, rank)
	}
	return because("no rank is sending what the others wait for").Fix("compare the calls above with the sends that should answer them")
}

func aroundCircle(job []Rank, circle []int) *fault.Error {
	var names []string
	for i, rank := range circle {
		if i < 3 || i == len(circle)-1 {
			names = append(names, fmt.Sprint(rank))
		} else if i == 3 {
			names = append(names, "...")
		}
	}
	order := strings.Join(append(names, names[0]), " > ")
	if !slices.ContainsFunc(circle, func(rank int) bool { return !job[rank].Awaits[0].Sends }) {
		return because("ranks %s each send before they receive, which works only while messages are small enough to be buffered", order).
			Fix("use ryk_sendrecv, or post the receive first with ryk_irecv")
	}
	return because("ranks %s each wait for the next, in a circle", order).Fix("use ryk_sendrecv, or have one of them send before it receives")
}
