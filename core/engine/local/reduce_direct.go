package local

import (
	"rankyoke/core/datatype"
	"rankyoke/core/reduce"
)

// reduceDirect wins for small data: each rank publishes its input, and whoever wants the result combines
// the first ranks' inputs itself. One round for each stage of data, and ranks times the data to read.
// A rank that wants nothing waits for nobody.
func (c *comm) reduceDirect(send, recv datatype.Buffer, op reduce.Op, ranks int) {
	for offset, n := range chunks(send.Size(), stageSize) {
		send.Pack(c.begin(n), offset)
		c.publish()
		if ranks > 0 {
			c.await(0, ranks)
			c.fold(recv.Run(offset, n), operands{round: c.round, size: n}, ranks, op.Combine)
		}
	}
}
