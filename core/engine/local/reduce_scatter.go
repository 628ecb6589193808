package local

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// reduceScatter publishes the next piece of every block in each round, and each rank combines the pieces of its own.
// In place, a result overwrites only input that has already been published.
func (c *comm) reduceScatter(send *datatype.Blocks, recv datatype.Buffer, op reduce.Op) {
	for offset, piece := range chunks(send.Largest(), stageShare(c.size)) {
		c.publishPieces(send, offset, piece)
		in := operands{round: c.round, size: piece * c.size, offset: piece * c.rank}
		c.foldInto(recv, offset, within(recv.Size(), offset, piece), in, c.size, op.Combine)
	}
}

// publishPieces is a round in which every rank offers each rank a piece of its block.
func (c *comm) publishPieces(send *datatype.Blocks, offset, piece int) {
	area := c.begin(piece * c.size)
	for rank := range c.size {
		block := send.Block(rank)
		block.Pack(area[rank*piece:][:within(block.Size(), offset, piece)], offset)
	}
	c.publish()
	c.awaitAll()
	c.fetch(c.round, piece*c.size, piece*c.rank, piece)
}
