package collective

// The pair reduction wins when two ranks reduce to one: the other streams its input, as in a broadcast,
// and the root combines each chunk with its own where that lies. Each touches the data once.
var pairSchedule = schedule{plan: planPair, write: writeInput, read: readPair}

// largestPairChunk is smaller than a broadcast's, because its one reader has more to do.
const largestPairChunk = 32 * kib

func planPair(x *run) round {
	last := x.cut(min(bcastChunk(x.bytes), largestPairChunk))
	if x.lane.Rank == x.call.Root {
		return round{to: 2, last: last}
	}
	return round{size: x.length, last: last}
}

func readPair(x *run) {
	x.lane.ReadAhead(0, 2, x.length)
	own := x.shared.input(x.call.Send.Buffer, x.offset, x.length)
	x.foldResult(x.length, &operands{row: x.row(x.length), ranks: 2, own: own})
}
