package local

import (
	"unsafe"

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
		if ranks == 0 {
			continue
		}
		if c.await(0, ranks); op.Across != nil && recv.Device == nil {
			op.Across(unsafe.Pointer(&recv.Run(0, n)[0]), unsafe.Pointer(&c.row(c.round)[0].payload), ranks, cellSize)
		} else {
			c.foldInto(recv, offset, n, operands{round: c.round, size: n}, ranks, op.Combine)
		}
	}
}
