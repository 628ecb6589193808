package collective

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine/local/board"
)

// An allgather publishes each block once, and every rank copies it out: one round for each area of the largest block.
var allgatherSchedule = schedule{plan: planAllgather, write: writeAllgather, keep: keepAllgather, read: readAllgather}

func planAllgather(x *run) round {
	last := x.cut(board.AreaLimit)
	return round{size: x.length, to: x.lane.Size, last: last}
}

func writeAllgather(x *run, area []byte) {
	own := ownBlock(x.call.Send.Buffer, &x.call.Recv, x.lane.Rank)
	own.Pack(area[:within(own.Size(), x.offset, x.length)], x.offset)
}

func keepAllgather(x *run) {
	if !x.call.Send.InPlace() {
		x.keepBlock(x.call.Send.Buffer, 0)
	}
}

func readAllgather(x *run) {
	l := x.lane
	row := x.row(x.length)
	l.PrefetchOthers(row, l.Size, 0, x.length)
	if recv := &x.call.Recv; x.bytes <= board.PrefetchLimit && isArray(recv) {
		gatherOthers(recv.Addr, l, row, 0, x.bytes)
		return
	}
	for i := 1; i < l.Size; i++ {
		rank := rotated(l.Rank, i, l.Size)
		block := x.call.Recv.Block(rank)
		x.deliver(block, row.Of(rank).Bytes(within(block.Size(), x.offset, x.length)), x.offset)
	}
}

// ownBlock is what a rank contributes to an allgather.
func ownBlock(send datatype.Buffer, recv *datatype.Blocks, rank int) datatype.Buffer {
	if send.InPlace() {
		return recv.Block(rank)
	}
	return send
}

// allgather as messages sends each rank's block straight to every rank.
func (x *exchange) allgather(send datatype.Buffer, recv *datatype.Blocks) {
	own := ownBlock(send, recv, x.rank)
	for i := range x.size {
		if rank := rotated(x.rank, i, x.size); rank != x.rank || !send.InPlace() {
			x.receive(recv.Block(rank), rank)
			x.send(own, rank)
		}
	}
}
