package collective

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
)

// foldBlock is how much is combined across all the ranks at a time, so that the running result stays in the
// first-level cache.
const foldBlock = 8 * kib

// largestPrefetchedInput is small, because a kernel reads all its inputs side by side, and so overlaps their misses.
const largestPrefetchedInput = 512

// operands says where the inputs of a reduction lie: at the same offset in each rank's area for one round.
type operands struct {
	row    board.Row
	offset int
	// ranks is how many are combined, from the first.
	ranks int
	// own stands for this rank's area, unless it is nil.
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
	inputs := x.listInputs(in.row, in.ranks)
	if in.own != nil {
		inputs[x.lane.Rank] = abi.AddrOf(in.own) - abi.Addr(in.offset)
	}
	switch {
	case in.own == nil:
		in.row.Prefetch(0, in.ranks, in.offset, len(dst))
	case len(dst) <= largestPrefetchedInput:
		x.lane.PrefetchOthers(in.row, in.ranks, in.offset, len(dst))
	}
	combineAll(&x.call.Op, dst, inputs, in.offset)
}

// publishedInput gives a part of this rank's input that it has published, where the program has it, or else nil.
// Some programs reuse the input of a small nonblocking call too early, and are spared a wrong result.
func (x *run) publishedInput(offset, n int) []byte {
	send := x.call.Send.Buffer
	if send.Device != nil || x.lane.Call.Description.IsNonblocking() {
		return nil
	}
	return send.Run(offset, n)
}

// listInputs gives the starts of the first ranks' areas.
func (x *run) listInputs(row board.Row, ranks int) []abi.Addr {
	if len(x.inputs) < ranks {
		x.inputs = make([]abi.Addr, x.lane.Size)
	}
	inputs := x.inputs[:ranks]
	next := row.First
	for rank := range inputs {
		inputs[rank] = next
		next += abi.Addr(row.Stride)
	}
	return inputs
}

// combineAll sets dst to the combination, in order, of the bytes at an offset in each input.
func combineAll(op *reduce.Op, dst []byte, inputs []abi.Addr, offset int) {
	switch {
	case len(inputs) == 1:
		copy(dst, bytesAt(inputs[0], offset, len(dst)))
	case op.Across != nil:
		op.Across(dst, inputs, offset)
	default:
		combineInPairs(op.Combine, dst, inputs, offset)
	}
}

func combineInPairs(combine reduce.Kernel, dst []byte, inputs []abi.Addr, offset int) {
	for at := 0; at < len(dst); at += foldBlock {
		block := dst[at:min(at+foldBlock, len(dst))]
		soFar := bytesAt(inputs[0], offset+at, len(block))
		for _, input := range inputs[1:] {
			combine(block, soFar, bytesAt(input, offset+at, len(block)))
			soFar = block
		}
	}
}

func bytesAt(start abi.Addr, offset, n int) []byte { return (start + abi.Addr(offset)).Bytes(n) }

// foldResult is fold, with n bytes of the receive buffer at x.offset as dst.
func (x *run) foldResult(n int, in *operands) {
	if n == 0 {
		return
	}
	recv := x.call.Recv.Buffer
	result := x.shared.output(recv, x.offset, n)
	x.fold(result, in)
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
