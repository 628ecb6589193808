// Package deadlock explains a job that is not moving: what the ranks say goes in, and a short report comes out.
// It knows no engine. Its time and memory grow in step with the number of ranks.
//
//	deadlock.go  what a rank says, and how that is worded
//	table.go     folding like ranks into one screen
//	cause.go     the likely cause; leaders.go has that for ryk_intercomm_create
//	counts/      deciding from counts of messages whether a job on a network is deadlocked
package deadlock

import (
	"fmt"
	"sort"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/source"
)

// Comm is a communicator. Ranks are numbered as in the world everywhere in this package.
type Comm struct {
	ID   uint64
	Name string
}

// UnknownPeer stands for a rank whose number in the world is not known.
const UnknownPeer = -1 << 30

// Message is a send or a receive that has not been matched.
type Message struct {
	Sends bool
	// Peer and Tag may be wildcards.
	Peer, Tag int
	Comm      Comm
	Bytes     int
}

// Rank is what one rank says of itself. One that is in no call has no Call.
type Rank struct {
	Call   string
	Frames []source.Frame
	Place  source.Place
	// Polls says that the rank makes the call again and again, in vain.
	Polls bool
	// A rank waits for messages, or else in a collective, for the ranks that are Missing.
	Awaits     []Message
	Collective string
	In         Comm
	Missing    []int
	// Reason, if it is set, says why the rank waits for those that are Missing, outside any collective.
	// It is a clause, such as "rank 3 holds the lock on window halo".
	Reason string
	// Disagreement is set if the rank can see that another is in a different collective.
	Disagreement *fault.Error
	// Unreceived are the oldest of the messages that have come, with their senders as Peer.
	Unreceived []Message
	// Remark is what else is known. It follows the call or, if there is none, stands alone.
	Remark string
}

// ListLimit is the most messages that a rank lists of each kind.
const ListLimit = 24

// Finalize is the Call of a rank that is finalizing, or has done so.
const Finalize = "ryk_finalize"

// Ranks says "rank 3" or "ranks 0-2,5", and gives a count in place of a list that is too long to read.
// It takes the same short time for any list in rising order.
func Ranks(ranks []int) string {
	const mostRuns = 6
	if len(ranks) == 1 {
		return fmt.Sprint("rank ", ranks[0])
	}
	var runs []string
	rest := ranks
	for len(rest) > 0 && len(runs) < mostRuns {
		length := runLength(rest)
		run := fmt.Sprint(rest[0])
		if length > 1 {
			run += fmt.Sprint("-", rest[length-1])
		}
		runs = append(runs, run)
		rest = rest[length:]
	}
	if len(rest) > 0 {
		return fmt.Sprintf("%d ranks (%s,...)", len(ranks), strings.Join(runs, ","))
	}
	return "ranks " + strings.Join(runs, ",")
}

// runLength counts the consecutive numbers at the start of a list.
func runLength(ranks []int) int {
	breaksRun := func(i int) bool { return ranks[i]-ranks[0] != i }
	// A short run is walked, so that a short list need not be in order.
	const walked = 64
	for i := range min(len(ranks), walked) {
		if breaksRun(i) {
			return i
		}
	}
	return sort.Search(len(ranks), breaksRun)
}

func peerName(peer int) string {
	switch peer {
	case abi.AnySource:
		return "any rank"
	case UnknownPeer:
		return "a rank that has not answered"
	}
	return fmt.Sprint("rank ", peer)
}

func tagName(tag int) string {
	if tag == abi.AnyTag {
		return "any tag"
	}
	return fmt.Sprint("tag ", tag)
}

func (m Message) describe(peer string) string {
	if m.Sends {
		return fmt.Sprintf("%s to receive %s on %s", peer, tagName(m.Tag), m.Comm.Name)
	}
	return fmt.Sprintf("a message from %s with %s on %s", peer, tagName(m.Tag), m.Comm.Name)
}

// Receive describes one, without its communicator.
func (m Message) Receive() string {
	return fmt.Sprintf("a receive from %s with %s", peerName(m.Peer), tagName(m.Tag))
}

// Arrived describes an entry of Unreceived.
func (m Message) Arrived() string {
	return fmt.Sprintf("%s from rank %d with tag %d on %s", fault.Count(m.Bytes, "byte"), m.Peer, m.Tag, m.Comm.Name)
}

// State follows the number of a rank.
func (r *Rank) State() string { return r.state(peerName) }

func (r *Rank) state(name func(peer int) string) string {
	switch {
	case r.Call == "" && r.Remark == "":
		return "not in a call: computing, stopped, or waiting for something else"
	case r.Call == "":
		return r.Remark
	case r.Remark == "":
		return r.where() + r.waitingFor(name)
	}
	return r.where() + r.waitingFor(name) + "; " + r.Remark
}

func (r *Rank) where() string {
	if r.Polls {
		return fmt.Sprint("polling with ", r.Call, r.Place)
	}
	return fmt.Sprint("in ", r.Call, r.Place)
}

func (r *Rank) waitingFor(name func(peer int) string) string {
	missing := ""
	if len(r.Missing) > 0 {
		missing = ", waiting for " + Ranks(r.Missing)
	}
	switch {
	case r.Reason != "":
		return missing + ": " + r.Reason
	case r.Collective != "":
		return r.collectiveDetails() + " on " + r.In.Name + missing
	case len(r.Awaits) == 0:
		return ""
	}
	const shown = 2
	var awaited []string
	for _, m := range r.Awaits[:min(len(r.Awaits), shown)] {
		awaited = append(awaited, m.describe(name(m.Peer)))
	}
	if more := len(r.Awaits) - shown; more > 0 {
		awaited = append(awaited, fmt.Sprint(more, " more"))
	}
	return ", waiting for " + strings.Join(awaited, " and for ")
}

// collectiveDetails is what the collective's description adds to the name of the call.
func (r *Rank) collectiveDetails() string {
	if r.Collective == r.Call {
		return ""
	}
	return " (" + strings.TrimPrefix(r.Collective, r.Call+" ") + ")"
}
