package collective

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// An alltoall on the board wins for small blocks, and for middling ones that have just been written. In each round
// every rank publishes the next piece of each of its blocks, and takes its own piece from every rank.
// That is two copies, and it is safe in place.
var alltoallSchedule = schedule{plan: planPieces, write: writePieces, keep: keepAlltoall, read: readAlltoall}

func planPieces(x *run) round {
	last := x.cut(areaShare(x.lane.Size))
	return round{size: x.length * x.lane.Size, to: x.lane.Size, last: last}
}

// A short piece costs less to copy along with the others than to leave out.
const shortPiece = 2 * kib

func writePieces(x *run, area []byte) {
	send := &x.call.Send
	if send.InPlace() {
		send = &x.call.Recv
	}
	x.grid = x.lane.Grid(x.length)
	areInOrder := x.length == x.bytes && isArray(send) && send.Size() == x.bytes && !x.grid.IsTransposed()
	if areInOrder && x.length <= shortPiece {
		copy(area, send.Run(0, len(area)))
		return
	}
	pieces := x.grid.From(x.lane.Rank)
	if !x.grid.IsTransposed() {
		// The smallest areas are drafted elsewhere.
		pieces.First = abi.AddrOf(area)
	}
	for rank := range x.lane.Size {
		block := send.Block(rank)
		if rank == x.lane.Rank && x.call.Kind == engine.Alltoall && block.IsPlainOnHost() {
			// keepBlock takes it from where it is.
			continue
		}
		block.Pack(pieces.Of(rank).Bytes(within(block.Size(), x.offset, x.length)), x.offset)
	}
}

func keepAlltoall(x *run) {
	if rank := x.lane.Rank; !x.call.Send.InPlace() {
		x.keepBlock(x.call.Send.Block(rank), rank*x.length)
	}
}

func readAlltoall(x *run) {
	l := x.lane
	row := x.grid.To(l.Rank)
	l.PrefetchOthers(row, l.Size, 0, x.length)
	if recv := &x.call.Recv; x.length == x.bytes && isArray(recv) {
		gatherOthers(recv.Addr, l, row, 0, x.length)
		return
	}
	for i := 1; i < l.Size; i++ {
		rank := rotated(l.Rank, i, l.Size)
		x.call.Recv.Block(rank).Unpack(row.Of(rank).Bytes(x.length), x.offset)
	}
}

// alltoall as messages copies large blocks once, and serves blocks whose sizes only their two ends know.
func (x *exchange) alltoall(send, recv *datatype.Blocks) {
	for i := range x.size {
		rank := rotated(x.rank, i, x.size)
		if send.InPlace() {
			x.sendCopy(recv.Block(rank), rank)
		} else {
			x.send(send.Block(rank), rank)
		}
	}
	for i := range x.size {
		rank := rotated(x.rank, i, x.size)
		x.receive(recv.Block(rank), rank)
	}
}

// alltoallUneven is messages. In place it swaps with one partner at a time, so that it needs room for one block only.
func (c *Comm) alltoallUneven(call *engine.Collective) (first error) {
	if !call.Send.InPlace() {
		return c.RunAsMessages(call)
	}
	x := c.messages()
	for step := range x.size {
		partner := (step - x.rank + x.size) % x.size
		if partner == x.rank {
			continue
		}
		block := call.Recv.Block(partner)
		x.sendCopy(block, partner)
		x.receive(block, partner)
		err := x.complete()
		first = cmp.Or(first, err)
	}
	return first
}
