package transport

import (
	"cmp"
	"fmt"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine/deadlock"
)

// Describe implements watchdog.Subject.
func (r *Request) Describe(into *deadlock.Rank) {
	if r.owner != nil {
		r.owner.Describe(into)
		return
	}
	into.Awaits = append(into.Awaits, r.asMessage())
}

func (r *Request) asMessage() deadlock.Message {
	return deadlock.Message{
		Sends: r.sends,
		Peer:  r.peer,
		Tag:   r.envelope.programsTag(),
		Comm:  r.endpoint.named(r.envelope.communicator()),
		Bytes: r.size,
	}
}

// pending is the Condition of a caller that tests for itself, and so may be waiting for anything that is under way.
type pending struct{ endpoint *Endpoint }

func (pending) Done() bool   { return false }
func (pending) Awaited() int { return Nobody }

// Describe names a probe that has just failed, or else the program's messages, or else a collective.
func (p pending) Describe(into *deadlock.Rank) {
	e := p.endpoint
	if e.failedProbe.valid {
		into.Awaits = append(into.Awaits, e.describeProbe(e.failedProbe.envelope))
		return
	}
	var collective Owner
	for _, r := range e.requests.all {
		if _, unmatched := r.Unmatched(); !unmatched {
			continue
		}
		if r.owner != nil {
			collective = r.owner
		} else if len(into.Awaits) < deadlock.ListLimit && !r.isPartOfListed(into.Awaits) {
			into.Awaits = append(into.Awaits, r.asMessage())
		}
	}
	if into.Awaits != nil {
		return
	}
	if collective != nil {
		collective.Describe(into)
	} else if len(e.tasks) > 0 {
		e.tasks[0].Describe(into)
	}
}

// isPartOfListed tells whether the request serves a partitioned operation, which is one message to the program,
// and another of its requests is in the list.
func (r *Request) isPartOfListed(listed []deadlock.Message) bool {
	return r.envelope.space() == asideSpace && slices.ContainsFunc(listed, func(m deadlock.Message) bool {
		return m.Sends == r.sends && m.Peer == r.peer && m.Tag == r.envelope.programsTag() &&
			m.Comm.ID == r.envelope.communicator()
	})
}

func (e *Endpoint) describeProbe(probe envelope) deadlock.Message {
	peer := abi.AnySource
	if g := e.groups[probe.context]; g != nil {
		peer = g.inWorld(int(probe.source))
	}
	return deadlock.Message{Peer: peer, Tag: int(probe.tag), Comm: e.named(probe.context)}
}

// Named is the group as a report names it.
func (g *Group) Named() deadlock.Comm { return g.Endpoint.named(g.context) }

func (e *Endpoint) named(context uint64) deadlock.Comm {
	name := "a freed communicator"
	if g := e.groups[context]; g != nil {
		members := make([]int, len(g.members))
		for i, member := range g.members {
			members[i] = int(member)
		}
		slices.Sort(members)
		// The number tells duplicates apart.
		name = fmt.Sprintf("communicator %x (%s)", uint32(context>>ContextShift), deadlock.Ranks(members))
	}
	if e.Reporter != nil {
		name = cmp.Or(e.Reporter.Name(context), name)
	}
	return deadlock.Comm{ID: context, Name: name}
}

// Unreceived lists the oldest of the program's messages that are waiting for a receive, and counts them all.
func (e *Endpoint) Unreceived() (oldest []deadlock.Message, count int) {
	for m := range e.matcher.allMessages() {
		if !m.envelope.isPrograms() {
			continue
		}
		count++
		if count <= deadlock.ListLimit {
			oldest = append(oldest, deadlock.Message{
				Peer:  m.from.peerRank,
				Tag:   m.envelope.programsTag(),
				Comm:  e.named(m.envelope.communicator()),
				Bytes: m.size,
			})
		}
	}
	return oldest, count
}
