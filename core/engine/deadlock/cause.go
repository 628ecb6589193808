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
	likely := LikelyCause(job)
	return because("deadlock: every rank is waiting, and no message can be delivered\n%s\nlikely cause: %s",
		Table(job), likely.Cause).
		Fix("%s", likely.Remedy)
}

// LikelyCause explains a job whose ranks all wait for what has not been sent. The most telling explanations come first.
func LikelyCause(job []Rank) *fault.Error {
	s := newSearch(job)
	explanations := []func(rank int) *fault.Error{
		s.disagreeing, s.withItself, s.nearMiss, s.misdelivered, s.heldUp,
		s.leadersApart, s.absentee, s.finalized, s.polling,
	}
	for _, explain := range explanations {
		for rank := range job {
			if cause := explain(rank); cause != nil {
				return cause
			}
		}
	}
	return s.circle()
}

// search holds what the explanations would otherwise look through the whole job for, once for each rank.
type search struct {
	job          []Rank
	anyFinalized bool
	// awaitsOutsider says that a rank in ryk_intercomm_create waits for one that is elsewhere.
	awaitsOutsider bool
	// receivers gives the lowest rank that waits for each kind of message.
	receivers map[envelope]int
}

type envelope struct {
	comm        uint64
	source, tag int
}

func newSearch(job []Rank) *search {
	s := &search{job: job, receivers: map[envelope]int{}, awaitsOutsider: awaitsOutsider(job)}
	s.anyFinalized = slices.ContainsFunc(job, func(r Rank) bool { return r.Call == Finalize })
	if !s.anyFinalized {
		return s
	}
	for rank := len(job) - 1; rank >= 0; rank-- {
		for _, m := range job[rank].Awaits {
			if !m.Sends {
				s.receivers[envelope{comm: m.Comm.ID, source: m.Peer, tag: m.Tag}] = rank
			}
		}
	}
	return s
}

func because(format string, args ...any) *fault.Error {
	return fault.New(abi.ErrOther, format, args...)
}

func (s *search) disagreeing(rank int) *fault.Error { return s.job[rank].Disagreement }

func (s *search) withItself(rank int) *fault.Error {
	r := &s.job[rank]
	hasSent := slices.ContainsFunc(r.Unreceived, func(held Message) bool { return held.Peer == rank })
	for _, m := range r.Awaits {
		if m.Peer == rank && m.Sends {
			return because("rank %d sends to itself, and cannot receive while it waits", rank).
				Fix("skip the send on that rank, or post the receive first with ryk_irecv; " +
					"ryk_bcast reaches every rank")
		}
		if m.Peer == rank && !hasSent {
			return because("rank %d waits for a message from itself, and has sent none", rank).
				Fix("check the source, or send first with ryk_isend")
		}
	}
	return nil
}

func fits(wanted, got int) bool { return wanted < 0 || wanted == got }

// nearMiss finds a message that has come, and that differs from a receive in just one thing.
func (s *search) nearMiss(rank int) *fault.Error {
	for _, m := range s.job[rank].Awaits {
		for _, held := range s.job[rank].Unreceived {
			if cause := missedBy(rank, m, held); cause != nil {
				return cause
			}
		}
	}
	return nil
}

func missedBy(rank int, m, held Message) *fault.Error {
	sameSource := fits(m.Peer, held.Peer)
	sameTag := fits(m.Tag, held.Tag)
	sameComm := m.Comm.ID == held.Comm.ID
	switch {
	case m.Sends:
		return nil
	case sameSource && sameComm:
		return because("rank %d has sent tag %d, but rank %d is waiting for tag %d", held.Peer, held.Tag, rank, m.Tag).
			Fix("use the same tag on both sides, or receive the messages in the order in which they are sent")
	case sameTag && sameComm:
		return because("rank %d has a message with tag %d from rank %d, but is waiting for one from rank %d",
			rank, held.Tag, held.Peer, m.Peer).
			Fix("check the source of the receive and the dest of the send; in a shift they are opposite neighbours")
	case sameSource && sameTag:
		return because("rank %d has sent tag %d on %s, but rank %d is waiting on %s",
			held.Peer, held.Tag, held.Comm.Name, rank, m.Comm.Name).
			Fix("use the same communicator on both sides; a duplicate is another one")
	}
	return nil
}

// misdelivered finds the awaited message at a rank that is not going to want it.
func (s *search) misdelivered(rank int) *fault.Error {
	if s.job[rank].Call != Finalize {
		return nil
	}
	for _, held := range s.job[rank].Unreceived {
		for _, tag := range []int{held.Tag, abi.AnyTag} {
			other, found := s.receivers[envelope{comm: held.Comm.ID, source: held.Peer, tag: tag}]
			if found {
				return because("rank %d has sent tag %d to rank %d, but it is rank %d that waits for it",
					held.Peer, held.Tag, rank, other).
					Fix("check the dest of the send")
			}
		}
	}
	return nil
}

// heldUp explains a wait for a lock or an epoch of a window.
func (s *search) heldUp(rank int) *fault.Error {
	r := &s.job[rank]
	if r.Reason == "" || len(r.Missing) == 0 {
		return nil
	}
	other := r.Missing[0]
	return because("rank %d cannot leave %s, because %s, and rank %d is %s",
		rank, r.Call, r.Reason, other, s.job[other].where()).
		Fix("end each epoch before waiting for a rank that needs the window, and take locks in one order")
}

func (s *search) absentee(rank int) *fault.Error {
	r := &s.job[rank]
	if r.Call == Finalize || r.Collective == "" || len(r.Missing) == 0 {
		return nil
	}
	other := r.Missing[0]
	name, _, _ := strings.Cut(r.Collective, " ")
	return because("rank %d has skipped or not reached the %s that rank %d is in, and is %s",
		other, name, rank, s.job[other].where()).
		Fix("call each collective on every rank of its communicator, in the same order, " +
			"and never inside a test of the rank")
}

func (s *search) finalized(rank int) *fault.Error {
	for _, m := range s.job[rank].Awaits {
		peerIsGone := m.Peer >= 0 && s.job[m.Peer].Call == Finalize
		switch {
		case peerIsGone && m.Sends:
			return because("rank %d has already finalized, without receiving from rank %d", m.Peer, rank).
				Fix("give every send a receive; check the loop bounds on both ranks")
		case peerIsGone:
			return because("rank %d has already finalized, without sending what rank %d waits for", m.Peer, rank).
				Fix("give every receive a send; check the loop bounds on both ranks")
		case m.Peer < 0 && s.anyFinalized:
			return because("rank %d waits for one more message than was sent, and others have already finalized", rank).
				Fix("count the sends and the receives")
		}
	}
	return nil
}

func (s *search) polling(rank int) *fault.Error {
	r := &s.job[rank]
	if !r.Polls || len(r.Awaits) == 0 {
		return nil
	}
	m := r.Awaits[0]
	return because("rank %d polls for %s, and no rank is doing its part", rank, m.describe(peerName(m.Peer))).
		Fix("compare the loop with the call that should end it")
}

// circle follows who waits for whom until it comes round.
func (s *search) circle() *fault.Error {
	var path []int
	seen := map[int]int{}
	rank := slices.IndexFunc(s.job, func(r Rank) bool { return len(r.Awaits) > 0 })
	for rank >= 0 && len(s.job[rank].Awaits) > 0 {
		if start, again := seen[rank]; again {
			return s.aroundCircle(path[start:])
		}
		seen[rank] = len(path)
		path = append(path, rank)
		rank = s.job[rank].Awaits[0].Peer
	}
	return because("no rank is sending what the others wait for").
		Fix("compare the calls above with the sends that should answer them")
}

func (s *search) aroundCircle(circle []int) *fault.Error {
	const shown = 3
	var names []string
	for i, rank := range circle {
		if i < shown || i == len(circle)-1 {
			names = append(names, fmt.Sprint(rank))
		} else if i == shown {
			names = append(names, "...")
		}
	}
	order := strings.Join(append(names, names[0]), " > ")
	receives := func(rank int) bool { return !s.job[rank].Awaits[0].Sends }
	if !slices.ContainsFunc(circle, receives) {
		return because("ranks %s each send before they receive, "+
			"which works only while messages are small enough to be buffered", order).
			Fix("use ryk_sendrecv, or post the receive first with ryk_irecv")
	}
	return because("ranks %s each wait for the next, in a circle", order).
		Fix("use ryk_sendrecv, or have one of them send before it receives")
}
