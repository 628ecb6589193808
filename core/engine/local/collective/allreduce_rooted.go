package collective

import "rankyoke/core/base/shm"

// The rooted allreduce wins for a few cache lines among many ranks. All publish their inputs, the first few ranks each
// combine a slice, and all read those results. That is two rounds, but the lines that cross between cores grow with
// the ranks, and not with their square. The data must fit in one area.
var rootedSchedule = schedule{plan: planRooted, write: writeRooted, read: readRooted}

// leastRootSlice is the least that is worth another root.
const leastRootSlice = 256

func planRooted(x *run) round {
	l := x.lane
	// The elements of a program's own operation cannot be cut.
	x.slice = x.bytes
	if !x.call.Op.Own {
		x.slice = min(x.bytes, max(leastRootSlice, x.bytes/l.Size&^(shm.Line-1)+shm.Line))
	}
	isRoot := l.Rank*x.slice < x.bytes
	if x.step == 0 {
		inputs := round{size: x.bytes}
		if isRoot {
			inputs.to = l.Size
		}
		return inputs
	}
	results := round{to: (x.bytes + x.slice - 1) / x.slice, last: true}
	if isRoot {
		results.size = x.slice
	}
	return results
}

func writeRooted(x *run, area []byte) {
	if x.step == 0 {
		x.call.Send.Pack(area, 0)
		return
	}
	l := x.lane
	own := l.Rank * x.slice
	inputs := operands{row: l.Row(l.Round()-1, x.bytes), offset: own, ranks: l.Size}
	n := within(x.bytes, own, x.slice)
	inputs.own = x.publishedInput(own, n)
	x.fold(area[:n], &inputs)
}

func readRooted(x *run) {
	if x.step == 0 {
		return
	}
	roots := x.round.to
	results := x.row(x.slice)
	results.Prefetch(0, roots, 0, x.slice)
	for root := range roots {
		at := root * x.slice
		x.call.Recv.Unpack(results.Of(root).Bytes(within(x.bytes, at, x.slice)), at)
	}
}
