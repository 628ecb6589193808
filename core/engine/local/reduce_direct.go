package local

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

// reduceDirect wins for small data: each rank publishes its input, and whoever wants the result combines
// the first ranks' inputs itself. One round for each stage of data, and ranks times the data to read.
// A rank that wants nothing waits for nobody.
func (c *comm) reduceDirect(send, recv datatype.Buffer, op reduce.Op, ranks int, runsAhead bool) {
	for offset, n := range chunks(send.Size(), stageSize) {
		send.Pack(c.begin(n), offset)
		c.publish()
		if ranks > 0 {
			if c.await(0, ranks); runsAhead {
				c.readAhead(0, ranks, n)
			}
			c.foldInto(recv, offset, n, operands{round: c.round, size: n}, ranks, op.Combine)
		}
	}
}

// reduceOne is reduceDirect for a single number, which is the commonest reduction of all.
func (c *comm) reduceOne(call *engine.Collective) {
	size := call.Send.Size()
	copy(c.begin(size), call.Send.Run(0, size))
	c.publish()
	switch {
	case call.Kind == engine.Allreduce:
		c.awaitAll()
	case c.rank == call.Root:
		c.collect(size)
	default:
		return
	}
	call.Op.Across(unsafe.Pointer(abi.Ptr[byte](call.Recv.Addr).Ref()), unsafe.Pointer(&c.row(c.round)[0].payload), c.size, cellSize)
}
