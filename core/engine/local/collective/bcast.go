package collective

import (
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// A broadcast is a pipeline: the root copies chunks to its area, and all the others copy them out at once.
// Each rank copies the data once, and the root waits for nobody until it is a few rounds ahead.
var bcastSchedule = schedule{plan: planBcast, write: writeBcast, read: readBcast}

// The lane has enough areas of this size that the root waits for nobody.
const smallBcastChunk = 8 * kib

// bcastChunk lets the readers start early. They are slower than the root, and each chunk costs them over a microsecond.
func bcastChunk(bytes int) int {
	switch {
	case bytes <= 96*kib:
		return smallBcastChunk
	case bytes <= 192*kib:
		return 64 * kib
	}
	return 128 * kib
}

func planBcast(x *run) round {
	last := x.cut(bcastChunk(x.bytes))
	root := x.call.Root
	switch {
	case x.lane.Size == 1:
		return round{last: true}
	case x.lane.Rank == root:
		return round{size: x.length, last: last}
	}
	return round{from: root, to: root + 1, last: last}
}

func writeBcast(x *run, area []byte) { x.fill(area, x.call.Recv.Buffer, x.offset) }

func readBcast(x *run) {
	root := x.call.Root
	recv := x.call.Recv.Buffer
	chunk := x.row(x.length).Of(root).Bytes(x.length)
	if x.length > smallBcastChunk && x.lane.Size > 2 && x.lane.Rank%2 == 1 {
		// Readers in step all wait for each line's first trip. Half of them start in the middle, to share that work.
		middle := roundUp(x.length/2, shm.Line)
		x.deliver(recv, chunk[middle:], x.offset+middle)
		chunk = chunk[:middle]
	}
	x.deliver(recv, chunk, x.offset)
	x.lane.ReadAhead(root, root+1, x.length)
}

// bcastInSlot is the same for a few plain bytes, which are copied straight to the root's slot and from it.
func (c *Comm) bcastInSlot(buf datatype.Buffer, root int) {
	l := c.lane
	if l.Rank == root {
		l.PublishSmall(address(buf), buf.Size())
		return
	}
	l.Pass()
	l.Await(root, root+1)
	shm.CopySmall(address(buf), unsafe.Pointer(l.Slot(root)), buf.Size())
	l.ReadAhead(root, root+1, buf.Size())
}

// address is where a plain buffer in host memory starts.
func address(buf datatype.Buffer) unsafe.Pointer { return unsafe.Add(nil, uintptr(buf.Addr)) }

// bcast as messages is one to each rank. Large ones are all copied at once, by their receivers.
func (x *exchange) bcast(buf datatype.Buffer, root int) {
	if x.rank != root {
		x.receive(buf, root)
		return
	}
	for rank := range x.size {
		if rank != root {
			x.send(buf, rank)
		}
	}
}
