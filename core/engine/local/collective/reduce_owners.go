package collective

import "rankyoke/core/base/shm"

// The reduction by owners wins for middling data among many ranks. All publish their inputs, up to half of the ranks
// each combine a slice, and whoever wants the result reads those. That is two rounds, but the lines that cross between
// cores grow with the ranks, and not with their square. In a reduction to a root the other ranks wait for nobody.
// The data must fit in one area.
var ownersSchedule = schedule{plan: planOwners, write: writeOwners, keep: keepOwners, read: readOwners}

// leastOwnedSlice is the least that is worth another owner.
const leastOwnedSlice = 1 * kib

func planOwners(x *run) round {
	l := x.lane
	// The elements of a program's own operation cannot be cut.
	x.slice = x.bytes
	if !x.call.Op.Own && x.bytes > leastOwnedSlice {
		most := (l.Size + 1) / 2
		x.slice = max(leastOwnedSlice, roundUp((x.bytes+most-1)/most, shm.Line))
	}
	first, end := x.owners()
	isOwner := first <= l.Rank && l.Rank < end
	if x.step == 0 {
		inputs := round{size: x.bytes}
		if isOwner {
			inputs.to = l.Size
		}
		return inputs
	}
	results := round{last: true}
	if isOwner {
		results.size = x.slice
	}
	if x.wantsResult() {
		results.from = first
		results.to = end
	}
	return results
}

// owners are the ranks in [first, end). A root has to wait anyway, so it is among them.
func (x *run) owners() (first, end int) {
	count := (x.bytes + x.slice - 1) / x.slice
	if x.call.Kind.HasRoot() {
		first = min(x.call.Root, x.lane.Size-count)
	}
	return first, first + count
}

// ownedSlice is where an owner's slice lies in the data, given the first owner.
func (x *run) ownedSlice(first, owner int) (offset, n int) {
	offset = (owner - first) * x.slice
	return offset, within(x.bytes, offset, x.slice)
}

func writeOwners(x *run, area []byte) {
	if x.step == 0 {
		x.fill(area, x.call.Send.Buffer, 0)
		return
	}
	l := x.lane
	first, _ := x.owners()
	offset, n := x.ownedSlice(first, l.Rank)
	inputs := operands{row: l.Row(l.Round()-1, x.bytes), offset: offset, ranks: l.Size}
	inputs.own = x.publishedInput(offset, n)
	x.fold(area[:n], &inputs)
}

// keepOwners reads this rank's result before the other ranks have taken it away.
func keepOwners(x *run) {
	if x.step > 0 && x.wantsResult() {
		offset, n := x.ownedSlice(x.round.from, x.lane.Rank)
		x.call.Recv.Unpack(x.row(x.slice).Of(x.lane.Rank).Bytes(n), offset)
	}
}

func readOwners(x *run) {
	if x.step == 0 {
		return
	}
	l := x.lane
	first, end := x.round.from, x.round.to
	results := x.row(x.slice)
	results.Prefetch(first, min(end, l.Rank), 0, x.slice)
	results.Prefetch(max(first, l.Rank+1), end, 0, x.slice)
	for owner := first; owner < end; owner++ {
		if owner != l.Rank {
			offset, n := x.ownedSlice(first, owner)
			x.call.Recv.Unpack(results.Of(owner).Bytes(n), offset)
		}
	}
}
