package site

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// bypass is a duplicate of a connected communicator, on which no receive of the program's can match.
// It serves all the communicators that are made from that one, and their lineage tells their messages apart.
type bypass struct {
	*comm
	// ranks gives the rank here of a rank of the world. It is made on first use.
	ranks map[int32]int
	holds int
}

func newBypass(c *comm) *bypass {
	return &bypass{comm: c.engine.newComm(c.engine.private(c.handle), c.members), holds: 1}
}

func (b *bypass) hold() {
	if b != nil {
		b.holds++
	}
}

func (b *bypass) release() {
	if b == nil {
		return
	}
	b.holds--
	if b.holds == 0 {
		b.Free()
	}
}

func (b *bypass) rankOf(worldRank int32) int {
	if b.ranks == nil {
		b.ranks = map[int32]int{}
		for rank, member := range b.Members() {
			b.ranks[member] = rank
		}
	}
	return b.ranks[worldRank]
}

// largeBlocks is the tag for the large blocks of collectives. The tags of IsendAside start at 0.
const largeBlocks = -1

// onBypass translates a rank and a tag of this communicator.
func (c *comm) onBypass(rank, tag int) (peer, mixed int) {
	tags := c.engine.traits.TagLimit
	return c.bypass.rankOf(c.Members()[rank]), (int(c.lineage>>32) + 1 + tag) % tags
}

// IsendAside implements engine.Aside.
func (c *comm) IsendAside(buf datatype.Buffer, dest, tag int) engine.Request {
	dest, tag = c.onBypass(dest, tag)
	return c.bypass.Isend(buf, dest, tag)
}

// IrecvAside implements engine.Aside.
func (c *comm) IrecvAside(buf datatype.Buffer, source, tag int) engine.Request {
	source, tag = c.onBypass(source, tag)
	return c.bypass.Irecv(buf, source, tag)
}
