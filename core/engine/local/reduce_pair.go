package local

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// reducePair wins for large data when two ranks reduce to one: the other streams its input, as in a broadcast,
// and the root combines each chunk with its own where that lies. Each touches the data once.
func (c *comm) reducePair(send, recv datatype.Buffer, op reduce.Op, root int) {
	for offset, n := range chunks(send.Size(), pairChunk) {
		if c.rank != root {
			send.Pack(c.begin(n), offset)
			c.publish()
			continue
		}
		c.pass()
		c.collect(n)
		c.foldInto(recv, offset, n, operands{round: c.round, size: n, own: c.view(send, offset, n)}, 2, op.Combine)
	}
}
