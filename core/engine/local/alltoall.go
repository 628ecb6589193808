package local

import (
	"cmp"
	"runtime"

	"rankyoke/core/datatype"
)

func (c *comm) Alltoall(send, recv datatype.Blocks) error {
	if !recv.Uniform() {
		if send.InPlace() {
			return c.alltoallInPlace(&recv)
		}
		return c.alltoallMessages(&send, &recv)
	}
	c.enter(alltoallCall, recv.Size(), noRoot, 0)
	switch {
	case send.InPlace():
		c.alltoallBoard(&recv, &recv)
	case alltoallByMessages(recv.Size()):
		// A rank that has another size may have chosen the board. This round finds it.
		c.pass()
		c.awaitAll()
		return c.alltoallMessages(&send, &recv)
	default:
		c.alltoallBoard(&send, &recv)
	}
	return nil
}

// alltoallBoard wins for small blocks: two copies, and one round for each stage of data. It is safe in place.
func (c *comm) alltoallBoard(send, recv *datatype.Blocks) {
	for offset, piece := range chunks(recv.Size(), stageShare(c.size)) {
		c.publishPieces(send, offset, piece)
		for rank := range c.size {
			recv.Block(rank).Unpack(c.area(rank, c.round, piece*c.size)[piece*c.rank:][:piece], offset)
		}
	}
}

// alltoallMessages wins for large blocks, which it copies once, and serves blocks whose sizes only their two ends know.
func (c *comm) alltoallMessages(send, recv *datatype.Blocks) error {
	for rank := range c.size {
		c.post(recv.Block(rank), rank)
	}
	for rank := range c.fromSelf() {
		c.dispatch(send.Block(rank), rank)
	}
	return c.complete()
}

// alltoallInPlace swaps with one partner at a time, so it needs room for one block only.
func (c *comm) alltoallInPlace(blocks *datatype.Blocks) (err error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	spare := datatype.Borrow(&pin, make([]byte, blocks.Largest()))
	for step := range c.size {
		if partner := (step - c.rank + c.size) % c.size; partner != c.rank {
			block := blocks.Block(partner)
			spare.Count = block.Size()
			block.Pack(spare.Run(0, spare.Count), 0)
			c.post(block, partner)
			c.dispatch(spare, partner)
			err = cmp.Or(err, c.complete())
		}
	}
	return err
}
