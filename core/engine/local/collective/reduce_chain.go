package collective

import (
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
)

// The chain wins for large data. Pieces pass from rank 0 to the last, and each rank combines its own part with them in
// place, straight from its buffer. So each rank reads the data twice and writes it once, and copies it once more if it
// wants the result. A scan costs no more than that. The pipeline takes one piece's time for each rank to fill.
//
// One round comes first, in which each rank checks that the one before it is in the same call.
var chainSchedule = schedule{plan: planChain, thenChain: true}

func planChain(x *run) round {
	rank := x.lane.Rank
	return round{from: max(rank-1, 0), to: rank, last: true}
}

// leastPiece is worth the cache misses that hand it over.
const leastPiece = 4 * kib

func (x *run) startChain() {
	l := x.lane
	// With twice as many pieces as ranks, filling the pipeline takes a third of the time.
	x.slice = min(max(x.bytes/(2*l.Size)&^(shm.Line-1), leastPiece), board.PieceLimit)
	pieces := (x.bytes + x.slice - 1) / x.slice
	l.Chain.Start(pieces, x.wantsTotal() && l.Rank < l.Size-1)
	x.phase = chaining
}

// wantsTotal tells whether this rank's result is what the last rank makes.
func (x *run) wantsTotal() bool {
	return x.call.Kind == engine.Allreduce || x.call.Kind == engine.Reduce && x.lane.Rank == x.call.Root
}

// advanceChain takes turns between the two jobs, so that neither the next rank nor rank 0 is kept waiting.
func (x *run) advanceChain() (moved bool) {
	chain := &x.lane.Chain
	for !chain.Finished() {
		unfinished, index := chain.ToChange()
		if unfinished != nil {
			x.addToPiece(x.usedPart(unfinished, index), index*x.slice)
			chain.Pass()
		}
		total, index := chain.ToRead()
		if total != nil {
			x.deliver(x.call.Recv.Buffer, x.usedPart(total, index), index*x.slice)
			chain.Release()
		}
		if unfinished == nil && total == nil {
			return moved
		}
		moved = true
	}
	x.phase = finished
	return true
}

func (x *run) usedPart(piece *[board.PieceLimit]byte, index int) []byte {
	return piece[:within(x.bytes, index*x.slice, x.slice)]
}

// addToPiece is this rank's turn with a piece that holds the combination of all the ranks before it.
func (x *run) addToPiece(piece []byte, offset int) {
	call := x.call
	recv := call.Recv.Buffer
	isLast := x.lane.Rank == x.lane.Size-1
	if x.lane.Rank == 0 {
		call.Send.Pack(piece, offset)
		if call.Kind == engine.Scan {
			x.deliver(recv, piece, offset)
		}
		return
	}
	own := x.shared.input(call.Send.Buffer, offset, len(piece))
	switch {
	case call.Kind == engine.Exscan:
		// In place, the result overwrites this rank's input.
		next := x.shared.scratchFor(scratchOutput)[:len(piece)]
		call.Op.Combine(next, piece, own)
		x.deliver(recv, piece, offset)
		copy(piece, next)
	case call.Kind == engine.Reduce && isLast && x.wantsTotal():
		// Nobody else needs the total.
		total := x.shared.output(recv, offset, len(piece))
		call.Op.Combine(total, piece, own)
		storeOutput(recv, total, offset)
	default:
		call.Op.Combine(piece, piece, own)
		if call.Kind == engine.Scan || isLast && x.wantsTotal() {
			x.deliver(recv, piece, offset)
		}
	}
}
