package collective

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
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

func writeInput(x *run, area []byte) { x.fill(area, x.call.Send.Buffer, x.offset) }

func readDirect(x *run) {
	inputs := operands{row: x.row(x.length), ranks: x.round.to}
	isOverwritten := x.call.Send.Addr == x.call.Recv.Addr && inputs.ranks > 2
	if x.lane.Rank < inputs.ranks && !isOverwritten {
		inputs.own = x.publishedInput(x.offset, x.length)
	}
	x.foldResult(x.length, &inputs)
	if x.call.Kind == engine.Reduce {
		x.lane.ReadAhead(0, x.lane.Size, x.length)
	}
}

// reduceInSlots is the same for a few numbers in host memory, which is the commonest reduction of all.
func (c *Comm) reduceInSlots(call *engine.Collective, bytes int) {
	l := c.lane
	l.PublishSmall(address(call.Send.Buffer), bytes)
	if call.Kind == engine.Reduce && l.Rank != call.Root {
		return
	}
	// This is done while the other ranks' lines are on their way.
	inputs := c.run.listInputs(l.Slots(), l.Size)
	inputs[l.Rank] = call.Send.Addr
	if call.Send.Addr == call.Recv.Addr {
		if c.ownInput == nil {
			c.ownInput = new([board.SlotStride]byte)
		}
		shm.CopySmall(unsafe.Pointer(c.ownInput), address(call.Send.Buffer), bytes)
		inputs[l.Rank] = abi.AddressOf(c.ownInput)
	}
	l.AwaitAll()
	combineAll(&call.Op, call.Recv.Run(0, bytes), inputs, 0)
	if call.Kind == engine.Reduce {
		l.ReadAhead(0, l.Size, bytes)
	}
}
