package collective

// A reduce-scatter publishes its blocks as an alltoall does, and each rank combines the pieces of its own.
// In place, a result overwrites only input that has already been published.
var reduceScatterSchedule = schedule{plan: planPieces, write: writePieces, read: readReduceScatter}

func readReduceScatter(x *run) {
	l := x.lane
	pieces := operands{row: x.grid.To(l.Rank), ranks: l.Size}
	x.foldResult(within(x.call.Recv.Size(), x.offset, x.length), &pieces)
}
