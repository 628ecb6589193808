package collective

import (
	"unsafe"

	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
)

// The direct reduction wins for small data: each rank publishes its input, and whoever wants a result combines the
// inputs itself. That is one round for each area of data, and ranks times the data to read.
// A rank that wants nothing waits for nobody.
var directSchedule = schedule{plan: planDirect, write: writeInput, read: readDirect}

func planDirect(x *run) round {
	last := x.cut(board.AreaLimit)
	return round{size: x.length, to: combinedRanks(x.call, x.lane.Rank, x.lane.Size), last: last}
}

func writeInput(x *run, area []byte) { x.call.Send.Pack(area, x.offset) }

func readDirect(x *run) {
	if x.call.Kind == engine.Reduce {
		x.lane.ReadAhead(0, x.lane.Size, x.length)
	}
	x.foldResult(x.length, &operands{round: x.lane.Round(), size: x.length, ranks: x.round.to})
}

// reduceOne is the same for a single number in host memory, which is the commonest reduction of all.
func (c *Comm) reduceOne(call *engine.Collective) {
	l := c.lane
	size := call.Send.Size()
	l.PublishSmall(address(call.Send.Buffer), size)
	if call.Kind == engine.Reduce && l.Rank != call.Root {
		return
	}
	l.AwaitAll()
	call.Op.Across(address(call.Recv.Buffer), unsafe.Pointer(l.Slot(0)), l.Size, board.SlotStride)
	if call.Kind == engine.Reduce {
		l.ReadAhead(0, l.Size, size)
	}
}
