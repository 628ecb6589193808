package board

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/transport"
)

// proposal is what a rank with GPU buffers publishes before the first round of a blocking collective.
type proposal struct {
	round uint64
	text  [engine.ProposalLimit]byte
}

const proposalDepth = largeDepth

func proposalsSize(ranks int) int {
	return shm.Align(proposalDepth * ranks * int(unsafe.Sizeof(proposal{})))
}

// Proposals is every rank's for one round of the blocking lane. A rank that makes none knows nothing of them.
// It just publishes the round, and so tells the others.
type Proposals struct {
	lane  *Lane
	round uint64
	all   []proposal
	// seen counts the ranks, from the first, that are known to have made one.
	seen int
}

// NextProposals returns those of the next round, once nobody is reading their old contents.
func (b *Board) NextProposals() Proposals {
	l := &b.Blocking
	if !l.isFree(proposalDepth) {
		l.settle(proposalDepth)
	}
	if b.proposals == nil {
		b.proposals = b.endpoint.MustMap(b.offset+uint64(proposalsOffset(l.Size)), proposalsSize(l.Size))
	}
	round := l.round + 1
	all := unsafe.Slice((*proposal)(b.proposals), proposalDepth*l.Size)
	return Proposals{lane: l, round: round, all: all[int(round%proposalDepth)*l.Size:][:l.Size]}
}

// HadProposals tells whether NextProposals has been called.
func (b *Board) HadProposals() bool { return b.proposals != nil }

// Of is a rank's proposal.
func (p *Proposals) Of(rank int) []byte { return p.all[rank].text[:] }

// Publish follows the filling in of this rank's.
func (p *Proposals) Publish() {
	shm.Publish(&p.all[p.lane.Rank].round, p.round)
	p.lane.endpoint.WakeWatchers()
}

// Unanimous tells, once Done is true, whether every rank has made one.
func (p *Proposals) Unanimous() bool { return p.seen == len(p.all) }

// Done implements transport.Condition: every rank has made one, or some rank has gone on without.
func (p *Proposals) Done() bool {
	for ; !p.Unanimous(); p.seen++ {
		// A rank that makes one publishes the round too, but only afterwards.
		wentOn := p.lane.hasPublished(p.seen, p.round)
		if atomic.LoadUint64(&p.all[p.seen].round) != p.round {
			return wentOn
		}
	}
	return true
}

// Awaited implements transport.Condition.
func (p *Proposals) Awaited() int {
	if p.Unanimous() {
		return transport.Nobody
	}
	return p.lane.inWorld(p.seen)
}

// Describe implements transport.Condition.
func (p *Proposals) Describe(into *deadlock.Rank) {
	var missing []int
	for rank := range p.all {
		if atomic.LoadUint64(&p.all[rank].round) != p.round && !p.lane.hasPublished(rank, p.round) {
			missing = append(missing, p.lane.inWorld(rank))
		}
	}
	p.lane.board.Describe(into, p.lane.Call.Description, missing)
}
