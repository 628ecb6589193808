package local

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// subject is what a wait is for: a *request, an *exchange, a *comm for its board, or nil for whatever is pending.
type subject any

func (e *Engine) testify(about subject) deadlock.Rank {
	t := e.options.Reporter.Snapshot()
	t.Unreceived, _ = e.Unreceived()
	if r, ok := about.(*request); ok && r.collective != nil {
		about = r.collective
	}
	switch about := about.(type) {
	case *comm:
		about.testify(&t, about.latest().String(), about.missing())
	case engine.Condition:
		t.Missing, t.Collective = about.Blockers()
		t.In.Name = "shared memory"
	case *exchange:
		about.testify(&t)
	case *request:
		t.Awaits = append(t.Awaits, e.awaited(about))
	default:
		e.listPending(&t)
	}
	return t
}

func (e *Engine) listPending(t *deadlock.Rank) {
	if e.probed != nil {
		t.Awaits = append(t.Awaits, e.awaited(&request{transfer: transfer{envelope: *e.probed}}))
		return
	}
	var collective *exchange
	for _, r := range e.requests.all {
		switch {
		case !r.unmatched && r.offeredTo == nil:
		case r.collective != nil:
			collective = r.collective
		case len(t.Awaits) < deadlock.ListLimit:
			t.Awaits = append(t.Awaits, e.awaited(r))
		}
	}
	if t.Awaits == nil && collective != nil {
		collective.testify(t)
	}
}

func (e *Engine) awaited(r *request) deadlock.Message {
	m := deadlock.Message{Peer: int(r.envelope.source), Tag: int(r.envelope.tag), Comm: e.named(r.envelope.context), Bytes: r.size}
	if c := e.comms[m.Comm.ID]; r.offeredTo != nil {
		m.Sends, m.Peer = true, r.offeredTo.rank
	} else if c != nil && m.Peer >= 0 {
		m.Peer = int(c.members[m.Peer])
	}
	return m
}

func (x *exchange) testify(t *deadlock.Rank) {
	var missing []int
	for _, r := range x.pending {
		if r.collective == x && (r.unmatched || r.offeredTo != nil) {
			missing = append(missing, x.comm.engine.awaited(r).Peer)
		}
	}
	description := x.description
	if x.space == blockingSpace {
		description = x.comm.latest()
	}
	x.comm.testify(t, description.String(), missing)
}

func (c *comm) missing() (ranks []int) {
	for rank := range c.size {
		if atomic.LoadUint64(&c.row(c.awaited)[rank].round) < c.awaited {
			ranks = append(ranks, int(c.members[rank]))
		}
	}
	return ranks
}

func (c *comm) testify(t *deadlock.Rank, collective string, missing []int) {
	slices.Sort(missing)
	t.Collective, t.In, t.Missing = collective, c.engine.named(c.context), slices.Compact(missing)
	for rank := 0; rank < c.size && t.Disagreement == nil && c.control != nil; rank++ {
		t.Disagreement = c.disagreement(rank)
	}
}

func (e *Engine) named(context uint64) deadlock.Comm {
	context &^= spaceBits
	name, c := "a freed communicator", e.comms[context]
	if c != nil {
		members := make([]int, c.size)
		for i, member := range c.members {
			members[i] = int(member)
		}
		slices.Sort(members)
		name = fmt.Sprintf("communicator %x (%s)", uint32(context>>16), deadlock.Ranks(members))
	}
	if e.options.Reporter != nil {
		name = cmp.Or(e.options.Reporter.Name(context), name)
	}
	return deadlock.Comm{ID: context, Name: name}
}

// Unreceived lists the oldest of the program's messages that are waiting for a receive, and counts them all.
func (e *Engine) Unreceived() (oldest []deadlock.Message, count int) {
	for _, q := range e.matcher.messages.queues() {
		if q.key.pattern() != everything || q.key.context&libraryBit != 0 {
			continue
		}
		for l := q.first; l != nil; l = l.next {
			if m := l.item; count < deadlock.ListLimit {
				oldest = append(oldest, deadlock.Message{Peer: m.from.rank, Tag: int(m.envelope.tag), Comm: e.named(q.key.context), Bytes: m.size})
			}
			count++
		}
	}
	return oldest, count
}
