package collective

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
)

// foldBlock is how much is combined across all the ranks at a time, so that the running result stays in the
// first-level cache.
const foldBlock = 8 * kib

// operands says where the inputs of a reduction lie: at the same offset in each rank's area for one round.
type operands struct {
	round        uint64
	size, offset int
	// ranks is how many are combined, from the first.
	ranks int
	// own stands for this rank's area, if it did not publish this part.
	own []byte
}

// combinedRanks is how many ranks, from the first, go into a rank's result. It is 0 for a rank that gets none.
func combinedRanks(call *engine.Collective, rank, ranks int) int {
	switch {
	case call.Kind == engine.Scan:
		return rank + 1
	case call.Kind == engine.Exscan:
		return rank
	case call.Kind == engine.Reduce && rank != call.Root:
		return 0
	}
	return ranks
}

// fold sets dst to the combination of the operands, in rank order. dst may be an operand only if there are two.
func (x *run) fold(dst []byte, in *operands) {
	if len(dst) == 0 {
		return
	}
	if in.ranks == 1 {
		copy(dst, x.operand(in, 0))
		return
	}
	x.lane.Prefetch(in.round, in.size, in.offset, len(dst))
	combine := x.call.Op.Combine
	for at := 0; at < len(dst); at += foldBlock {
		block := dst[at:min(at+foldBlock, len(dst))]
		combine(block, x.operand(in, 0)[at:], x.operand(in, 1)[at:])
		for rank := 2; rank < in.ranks; rank++ {
			combine(block, block, x.operand(in, rank)[at:])
		}
	}
}

func (x *run) operand(in *operands, rank int) []byte {
	if rank == x.lane.Rank && in.own != nil {
		return in.own
	}
	return x.lane.Area(rank, in.round, in.size)[in.offset:]
}

// foldSlots is fold for a few bytes of this round, where finding each operand would cost more than combining it.
func (x *run) foldSlots(dst []byte, offset, ranks int) {
	combine := x.call.Op.Combine
	soFar := x.lane.Slot(0)[offset:]
	if ranks == 1 {
		copy(dst, soFar)
	}
	for rank := 1; rank < ranks; rank++ {
		combine(dst, soFar, x.lane.Slot(rank)[offset:])
		soFar = dst
	}
}

// foldResult is fold of this round, with n bytes of the receive buffer at x.offset as dst.
func (x *run) foldResult(n int, in *operands) {
	if n == 0 {
		return
	}
	recv := x.call.Recv.Buffer
	result := x.shared.output(recv, x.offset, n)
	if in.size <= board.SlotLimit && in.own == nil {
		x.foldSlots(result, in.offset, in.ranks)
	} else {
		x.fold(result, in)
	}
	storeOutput(recv, result, x.offset)
}

// input gives n bytes of a plain buffer in host memory, for a combination that follows at once.
func (s *Shared) input(send datatype.Buffer, offset, n int) []byte {
	if send.Device == nil || n == 0 {
		return send.Run(offset, n)
	}
	bytes := s.scratchFor(scratchInput)[:n]
	send.Pack(bytes, offset)
	return bytes
}

// output gives host memory in which to compute n bytes of a plain buffer. storeOutput must follow.
func (s *Shared) output(recv datatype.Buffer, offset, n int) []byte {
	if recv.Device == nil {
		return recv.Run(offset, n)
	}
	return s.scratchFor(scratchOutput)[:n]
}

func storeOutput(recv datatype.Buffer, output []byte, offset int) {
	if recv.Device != nil {
		recv.Unpack(output, offset)
	}
}

const (
	scratchInput = iota
	scratchOutput
)

func (s *Shared) scratchFor(use int) []byte {
	if s.scratch == nil {
		s.scratch = new([2][board.AreaLimit]byte)
	}
	return s.scratch[use][:]
}
