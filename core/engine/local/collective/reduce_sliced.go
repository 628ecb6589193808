package collective

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine/local/board"
)

// The sliced reduction is a reduce-scatter and an allgather in a pipeline, and wins for data of middling size. Each
// chunk is cut into one slice for each rank, which that rank combines. A rank's area holds its input for the others'
// slices of one chunk and, in its own slice, its result for the chunk before. So a chunk costs one round, and each
// rank moves about three times the data however many ranks there are.
var slicedSchedule = schedule{plan: planSliced, write: writeSliced, keep: keepSliced, read: readSliced}

func planSliced(x *run) round {
	l := x.lane
	x.slice = min(largestSlice(l.Size), roundUp((x.bytes+l.Size-1)/l.Size, shm.Line))
	chunk := x.slice * l.Size
	x.offset = x.step * chunk
	// The last round carries only results.
	next := round{size: chunk, to: l.Size, last: x.offset >= x.bytes}
	if next.last && !x.wantsResult() {
		next.to = 0
	}
	return next
}

// largestSlice leaves half of each area unused among a few ranks, so that all the areas stay in cache.
func largestSlice(ranks int) int {
	const worthARound = 8 * kib
	return min(areaShare(ranks), max(areaShare(2*ranks), worthARound))
}

func (x *run) wantsResult() bool { return combinedRanks(x.call, x.lane.Rank, x.lane.Size) > 0 }

func writeSliced(x *run, area []byte) {
	l := x.lane
	send := x.call.Send.Buffer
	chunk := len(area)
	own := x.slice * l.Rank
	if x.step > 0 {
		at := x.offset - chunk + own
		n := within(x.bytes, at, x.slice)
		inputs := operands{row: x.grid.To(l.Rank), ranks: l.Size}
		inputs.own = x.shared.input(send, at, n)
		x.fold(area[own:own+n], &inputs)
	}
	n := within(x.bytes, x.offset, chunk)
	if n == 0 {
		return
	}
	x.grid = l.Grid(x.slice)
	if x.grid.IsTransposed() {
		x.writeSlices()
		return
	}
	x.fill(area[:min(n, own)], send, x.offset)
	if after := own + x.slice; after < n {
		x.fill(area[after:n], send, x.offset+after)
	}
}

// writeSlices publishes the input for each other rank's slice by itself.
func (x *run) writeSlices() {
	l := x.lane
	slices := x.grid.From(l.Rank)
	for i := 1; i < l.Size; i++ {
		rank := rotated(l.Rank, i, l.Size)
		at := x.offset + rank*x.slice
		x.fill(slices.Of(rank).Bytes(within(x.bytes, at, x.slice)), x.call.Send.Buffer, at)
	}
}

// keepSliced reads this rank's result before the other ranks have taken it away.
func keepSliced(x *run) {
	if x.step == 0 || !x.wantsResult() {
		return
	}
	own := x.slice * x.lane.Rank
	at := x.offset - x.round.size + own
	area := x.row(x.round.size).Of(x.lane.Rank)
	x.deliver(x.call.Recv.Buffer, bytesAt(area, own, within(x.bytes, at, x.slice)), at)
}

func readSliced(x *run) {
	if x.step == 0 || !x.wantsResult() {
		return
	}
	l := x.lane
	chunk := x.round.size
	// Each rank's result lies one slice further into its area than that of the rank before.
	results := x.row(chunk)
	results.Stride += x.slice
	l.PrefetchOthers(results, l.Size, 0, x.slice)
	start := x.offset - chunk
	if recv := x.call.Recv.Buffer; recv.Device == nil && x.slice <= board.PrefetchLimit && x.offset <= x.bytes {
		gatherOthers(recv.Addr+abi.Addr(start), l, results, 0, x.slice)
		return
	}
	for i := 1; i < l.Size; i++ {
		rank := rotated(l.Rank, i, l.Size)
		at := start + rank*x.slice
		x.deliver(x.call.Recv.Buffer, results.Of(rank).Bytes(within(x.bytes, at, x.slice)), at)
	}
}
