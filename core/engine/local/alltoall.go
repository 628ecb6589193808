package local

import (
	"cmp"

	"rankyoke/core/data/datatype"
)

// alltoall wins for small blocks: two copies, and one round for each stage of data. It is safe in place.
func (c *comm) alltoall(send, recv *datatype.Blocks) {
	for offset, piece := range chunks(recv.Size(), stageShare(c.size)) {
		c.publishPieces(send, offset, piece)
		for rank := range c.size {
			recv.Block(rank).Unpack(c.area(rank, c.round, piece*c.size)[piece*c.rank:][:piece], offset)
		}
	}
}

// alltoall wins for large blocks, which it copies once, and serves blocks whose sizes only their two ends know.
func (x *exchange) alltoall(send, recv *datatype.Blocks) {
	for rank := range x.comm.fromSelf() {
		if send.InPlace() {
			x.dispatch(x.keep(datatype.Snapshot(recv.Block(rank))).Like(recv.Block(rank)), rank)
		} else {
			x.dispatch(send.Block(rank), rank)
		}
	}
	for rank := range x.comm.fromSelf() {
		x.post(recv.Block(rank), rank)
	}
}

// alltoallInPlace swaps with one partner at a time, so it needs room for one block only.
func (c *comm) alltoallInPlace(blocks *datatype.Blocks) (err error) {
	x := &c.blocking
	for step := range c.size {
		if partner := (step - c.rank + c.size) % c.size; partner != c.rank {
			block := blocks.Block(partner)
			x.dispatch(x.keep(datatype.Snapshot(block)).Like(block), partner)
			x.post(block, partner)
			err = cmp.Or(err, x.complete())
		}
	}
	return err
}
