// Package deadlock explains a job that is not moving: what the ranks say goes in, and a short report comes out.
package deadlock

import (
	"fmt"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/source"
)

// Comm is a communicator. Ranks are numbered as in the world everywhere in this package.
type Comm struct {
	ID   uint64
	Name string
}

// Message is a send or a receive that has not been matched.
type Message struct {
	Sends bool
	// Peer and Tag may be wildcards.
	Peer, Tag int
	Comm      Comm
	Bytes     int
}

// Rank is what one rank says of itself. One that has said nothing has no Call.
type Rank struct {
	Call   string
	Frames []source.Frame
	Place  source.Place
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
}

// ListLimit is the most messages that a rank lists of each kind.
const ListLimit = 24

const finalize = "ryk_finalize"

// Ranks says "rank 3" or "ranks 0-2,5", and gives a count in place of a list that is too long to read.
func Ranks(ranks []int) string {
	list := cpuset.Set(ranks).String()
	if parts := strings.SplitN(list, ",", 7); len(parts) == 7 {
		return fmt.Sprintf("%d ranks (%s,...)", len(ranks), strings.Join(parts[:6], ","))
	}
	if len(ranks) == 1 {
		return "rank " + list
	}
	return "ranks " + list
}

func peerName(peer int) string {
	if peer == abi.AnySource {
		return "any rank"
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
	if r.Call == "" {
		return "not in a call: computing, stopped, or waiting for something else"
	}
	text := fmt.Sprint("in ", r.Call, r.Place)
	if r.Reason != "" {
		if len(r.Missing) > 0 {
			text += ", waiting for " + Ranks(r.Missing)
		}
		return text + ": " + r.Reason
	}
	if r.Collective != "" {
		if details := strings.TrimPrefix(r.Collective, r.Call); details != "" && strings.HasPrefix(r.Collective, r.Call+" ") {
			text += " (" + details[1:] + ")"
		} else if details != "" {
			text += " (" + r.Collective + ")"
		}
		if text += " on " + r.In.Name; len(r.Missing) > 0 {
			text += ", waiting for " + Ranks(r.Missing)
		}
		return text
	}
	const shown = 2
	for i, m := range r.Awaits[:min(len(r.Awaits), shown)] {
		text += [...]string{", waiting for ", " and for "}[i] + m.describe(name(m.Peer))
	}
	if more := len(r.Awaits) - shown; more > 0 {
		text += fmt.Sprintf(" and for %d more", more)
	}
	return text
}
