package local

import (
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"unsafe"
)

// reduceSliced wins for large data: each chunk is cut into one slice for each rank, which that rank combines.
// A rank's area holds its input for the others' slices of one chunk and, in its own slice, its result for the chunk
// before. So a chunk costs one round, and each rank moves about three times the data however many ranks there are.
func (c *comm) reduceSliced(send, recv datatype.Buffer, op reduce.Op, wanted bool) {
	total := send.Size()
	slice := min(stageShare(c.size), (total+c.size*lineSize-1)/(c.size*lineSize)*lineSize)
	chunk, mine := slice*c.size, slice*c.rank

	for offset := 0; offset < total+chunk; offset += chunk {
		area := c.begin(chunk)
		previous := offset - chunk
		if previous >= 0 {
			n := within(total, previous+mine, slice)
			in := operands{round: c.round - 1, size: chunk, offset: mine, own: c.view(send, previous+mine, n)}
			c.fold(area[mine:mine+n], in, c.size, op.Combine)
		}
		n := within(total, offset, chunk)
		send.Pack(area[:min(n, mine)], offset)
		if after := mine + slice; after < n {
			send.Pack(area[after:n], offset+after)
		}
		c.publish()
		if wanted || offset < total {
			c.awaitAll()
		}
		if wanted && previous >= 0 {
			c.collectSlices(recv, previous, slice)
		}
	}
}

func (c *comm) collectSlices(recv datatype.Buffer, offset, slice int) {
	for rank := range c.size {
		shm.Fetch(unsafe.Pointer(&c.area(rank, c.round, slice*c.size)[rank*slice]), min(slice, fetchLimit))
	}
	for rank := range c.fromSelf() {
		at := rank * slice
		recv.Unpack(c.area(rank, c.round, slice*c.size)[at:at+within(recv.Size(), offset+at, slice)], offset+at)
	}
}
