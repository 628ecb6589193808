package board

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/transport"
)

// A proposal is what a rank publishes before the first round of a blocking collective, if its buffers allow a better
// way than the usual one. That way needs every rank's buffers to be so, and no rank knows of the others' beforehand.
type proposal struct {
	// mark is the round times ways, plus the way.
	mark uint64
	text [engine.ProposalLimit]byte
}

// Way is what is proposed.
type Way uint64

// The ways.
const (
	// OnGPUs is for buffers in GPU memory.
	OnGPUs Way = iota
	// InSharedMemory is for buffers that lie in the job's own memory.
	InSharedMemory
	ways
)

const proposalDepth = largeDepth

func proposalsSize(ranks int) int {
	return shm.Align(proposalDepth * ranks * int(unsafe.Sizeof(proposal{})))
}

// Proposals is every rank's for one round of the blocking lane. A rank that makes none knows nothing of them.
// It just publishes the round, and so tells the others.
type Proposals struct {
	lane  *Lane
	round uint64
	way   Way
	all   []proposal
	// seen counts the ranks, from the first, that are known to have proposed this way.
	seen int
}

// NextProposals returns those of the next round, once nobody is reading their old contents.
func (b *Board) NextProposals(way Way) Proposals {
	l := &b.Blocking
	if !l.isFree(proposalDepth) {
		l.settle(proposalDepth)
	}
	if b.proposals == nil {
		b.proposals = b.endpoint.MustMap(b.offset+uint64(proposalsOffset(l.Size)), proposalsSize(l.Size))
	}
	round := l.round + 1
	all := unsafe.Slice((*proposal)(b.proposals), proposalDepth*l.Size)
	return Proposals{lane: l, round: round, way: way, all: all[int(round%proposalDepth)*l.Size:][:l.Size]}
}

// Of is a rank's proposal.
func (p *Proposals) Of(rank int) []byte { return p.all[rank].text[:] }

// Offer publishes this rank's, which it has filled in, and tells whether every rank proposes the same way.
func (p *Proposals) Offer() (unanimous bool) {
	shm.Publish(&p.all[p.lane.Rank].mark, p.round*uint64(ways)+uint64(p.way))
	p.lane.endpoint.WakeWatchers()
	p.lane.endpoint.Wait(p)
	return p.unanimous()
}

func (p *Proposals) unanimous() bool { return p.seen == len(p.all) }

// wayOf reports false if a rank has made no proposal for this round.
func (p *Proposals) wayOf(rank int) (way Way, proposed bool) {
	mark := atomic.LoadUint64(&p.all[rank].mark)
	return Way(mark) % ways, mark/uint64(ways) == p.round
}

// Done implements transport.Condition: every rank has proposed this way, or some rank will not.
func (p *Proposals) Done() bool {
	for ; !p.unanimous(); p.seen++ {
		// A rank that proposes publishes the round too, but only afterwards.
		wentOn := p.lane.hasPublished(p.seen, p.round)
		way, proposed := p.wayOf(p.seen)
		if !proposed || way != p.way {
			return proposed || wentOn
		}
	}
	return true
}

// Awaited implements transport.Condition.
func (p *Proposals) Awaited() int {
	if p.unanimous() {
		return transport.Nobody
	}
	return p.lane.inWorld(p.seen)
}

// Describe implements transport.Condition.
func (p *Proposals) Describe(into *deadlock.Rank) {
	var missing []int
	for rank := range p.all {
		if _, proposed := p.wayOf(rank); !proposed && !p.lane.hasPublished(rank, p.round) {
			missing = append(missing, p.lane.inWorld(rank))
		}
	}
	p.lane.board.Describe(into, p.lane.Call.Description, missing)
}
