package local

import "rankyoke/core/datatype"

// Allgather publishes each block once, and every rank copies it out: one round for each stage of the largest block.
func (c *comm) Allgather(send datatype.Buffer, recv datatype.Blocks) error {
	if send.InPlace() {
		send = recv.Block(c.rank)
	}
	c.allgather(allgatherCall, send, &recv)
	return nil
}

func (c *comm) allgather(kind callKind, send datatype.Buffer, recv *datatype.Blocks) {
	largest := recv.Largest()
	c.enter(kind, largest, noRoot, 0)
	for offset, n := range chunks(largest, stageSize) {
		send.Pack(c.begin(n)[:within(send.Size(), offset, n)], offset)
		c.publish()
		c.awaitAll()
		for rank := range c.fromSelf() {
			block := recv.Block(rank)
			block.Unpack(c.area(rank, c.round, n)[:within(block.Size(), offset, n)], offset)
		}
	}
}
