package collective

import (
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// readDirectly wins for the large blocks of an alltoall, or of an allgather between two. Each rank publishes where its
// input lies, reads its blocks from the others' memory, and then publishes whether it could. That is one copy and two
// rounds. It reports false, on every rank, if the call must go through the board, or is faster there.
func (c *Comm) readDirectly(call *engine.Collective) (done bool) {
	l := c.lane
	size := call.Recv.Size()
	send := ownBlock(call.Send.Buffer, &call.Recv, l.Rank)
	// wanted is where this rank's block lies in each rank's input.
	wanted := 0
	able := call.Recv.Uniform()
	if call.Kind == engine.Alltoall {
		send = send.Part(0, send.Count*l.Size)
		wanted = l.Rank * size
		able = able && !call.Send.InPlace()
	}
	in, inOnePiece := send.Flat()
	out, outInOnePiece := call.Recv.Part(0, call.Recv.Count*l.Size).Flat()
	able = able && inOnePiece && outInOnePiece
	if !able || size*l.Size <= largestFreshOnBoard && c.endpoint.IsFresh(&c.samples, in) {
		in = datatype.Buffer{}
	}
	share(c, uintptr(in.Addr))
	if in.Addr == 0 || !c.allHaveShown() {
		return false
	}
	copy(out.Run(l.Rank*size, size), in.Run(wanted, size))
	for i := 1; i < l.Size && able; i++ {
		rank := rotated(l.Rank, i, l.Size)
		able = c.readFrom(rank, out.Run(rank*size, size), shared[uintptr](c, rank)+uintptr(wanted))
	}
	return c.allCould(able)
}

// largestFreshOnBoard is the largest result for which the board wins if any rank has just written its input.
const largestFreshOnBoard = 512 * kib

// allHaveShown tells whether every other rank has shared an address.
func (c *Comm) allHaveShown() bool {
	for rank := range c.lane.Size {
		if rank != c.lane.Rank && shared[uintptr](c, rank) == 0 {
			return false
		}
	}
	return true
}

// process gives a member's process ID, and tells whether this rank can read its memory. It must have been heard from.
func (c *Comm) process(rank int) (pid int32, readable bool) {
	return c.endpoint.Process(int(c.group.Members()[rank]))
}

func (c *Comm) readFrom(rank int, into []byte, address uintptr) (read bool) {
	pid, readable := c.process(rank)
	return readable && shm.ReadProcess(pid, into, address)
}

// allCould is a round that also tells the others that this rank has finished with their memory.
func (c *Comm) allCould(could bool) bool {
	share(c, could)
	for rank := range c.lane.Size {
		if rank != c.lane.Rank && !shared[bool](c, rank) {
			return false
		}
	}
	return could
}

// share is a round in which every rank publishes a small value that holds no pointer.
func share[T any](c *Comm, value T) {
	c.lane.PublishSmall(unsafe.Pointer(&value), int(unsafe.Sizeof(value)))
	c.lane.AwaitAll()
}

// shared is a rank's value in the latest share.
func shared[T any](c *Comm, rank int) T { return *(*T)(unsafe.Pointer(c.lane.Slot(rank))) }
