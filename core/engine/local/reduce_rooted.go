package local

import (
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// allreduceRooted wins for a few cache lines among many ranks: the first few ranks each combine a slice, and all read their results.
// That is two rounds, but the lines that cross between cores grow with the ranks, and not with their square.
func (c *comm) allreduceRooted(send, recv datatype.Buffer, op reduce.Op) {
	n := send.Size()
	slice := rootSlice(op.Own, n, c.size)
	roots := (n + slice - 1) / slice
	send.Pack(c.begin(n), 0)
	c.publish()
	if mine := c.rank * slice; mine < n {
		c.awaitAll()
		result := c.begin(slice)[:within(n, mine, slice)]
		c.fold(result, operands{round: c.round - 1, size: n, offset: mine}, c.size, op.Combine)
		c.publish()
	} else {
		c.pass()
	}
	c.await(0, roots)
	for root := range roots {
		shm.Fetch(unsafe.Pointer(&c.area(root, c.round, slice)[0]), slice)
	}
	for root := range roots {
		recv.Unpack(c.area(root, c.round, slice)[:within(n, root*slice, slice)], root*slice)
	}
}
