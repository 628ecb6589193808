package local

import "rankyoke/core/data/datatype"

// allgather publishes each block once, and every rank copies it out: one round for each stage of the largest block.
func (c *comm) allgather(send datatype.Buffer, recv *datatype.Blocks) {
	if send.InPlace() {
		send = recv.Block(c.rank)
	}
	for offset, n := range chunks(recv.Largest(), stageSize) {
		send.Pack(c.begin(n)[:within(send.Size(), offset, n)], offset)
		c.publish()
		c.awaitAll()
		c.fetch(c.round, n, 0, n)
		for rank := range c.fromSelf() {
			block := recv.Block(rank)
			block.Unpack(c.area(rank, c.round, n)[:within(block.Size(), offset, n)], offset)
		}
	}
}

// allgather as messages sends each rank's block straight to every rank.
func (x *exchange) allgather(send datatype.Buffer, recv *datatype.Blocks) {
	own := send
	if send.InPlace() {
		own = recv.Block(x.comm.rank)
	}
	for rank := range x.comm.fromSelf() {
		if rank != x.comm.rank || !send.InPlace() {
			x.post(recv.Block(rank), rank)
			x.dispatch(own, rank)
		}
	}
}
