package local

import (
	"rankyoke/core/datatype"
	"rankyoke/core/reduce"
)

// allreduceRooted wins for a few cache lines among many ranks: the first rank combines them, and broadcasts the result.
// That is two rounds, but the lines that cross between cores grow with the ranks, and not with their square.
func (c *comm) allreduceRooted(send, recv datatype.Buffer, op reduce.Op) {
	n := send.Size()
	send.Pack(c.begin(n), 0)
	c.publish()
	if c.rank == 0 {
		c.awaitAll()
		result := c.begin(n)
		c.fold(result, operands{round: c.round - 1, size: n}, c.size, op.Combine)
		c.publish()
	} else {
		c.pass()
		c.await(0, 1)
	}
	recv.Unpack(c.area(0, c.round, n), 0)
}
