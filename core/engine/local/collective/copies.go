package collective

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
)

// claimedLimit is the most data for which ClaimAhead can be relied on to have made the areas ready.
const claimedLimit = 8 * kib

// fill packs a part of a buffer into this rank's area.
func (x *run) fill(area []byte, from datatype.Buffer, offset int) {
	if x.bytes > claimedLimit && from.IsPlainOnHost() {
		shm.Overwrite(area, from.Run(offset, len(area)))
		return
	}
	from.Pack(area, offset)
}

// leastStreamed is more than a core's share of the caches.
const leastStreamed = 8 << 20

// deliver unpacks a part of this rank's result.
func (x *run) deliver(into datatype.Buffer, part []byte, offset int) {
	total := x.bytes
	if x.call.Kind == engine.Allgather {
		total *= x.lane.Size
	}
	if total >= leastStreamed && into.IsPlainOnHost() {
		shm.Stream(into.Run(offset, len(part)), part)
		return
	}
	into.Unpack(part, offset)
}

// isArray tells whether the blocks are one plain array in host memory.
func isArray(blocks *datatype.Blocks) bool {
	return blocks.Uniform() && blocks.IsPlainOnHost()
}

// gatherOthers copies size bytes from the same offset in each other rank's area to that rank's place in an array.
// It takes them in the order of rotated.
func gatherOthers(array abi.Addr, l *board.Lane, row board.Row, offset, size int) {
	gatherRanks(array, row, l.Rank+1, l.Size, offset, size)
	gatherRanks(array, row, 0, l.Rank, offset, size)
}

func gatherRanks(array abi.Addr, row board.Row, from, to, offset, size int) {
	if from < to && size > 0 {
		parts := datatype.Strip{At: offset, Size: size, Stride: row.Stride, Count: to - from}
		parts.Gather(bytesAt(array, from*size, parts.Bytes()), row.Of(from))
	}
}

// keepBlock copies this round's part of the block that this rank sends to itself, which it has published at an offset
// in its area. The program's own buffer is the better source, if that is plain.
func (x *run) keepBlock(sent datatype.Buffer, offset int) {
	block := x.call.Recv.Block(x.lane.Rank)
	n := within(min(sent.Size(), block.Size()), x.offset, x.length)
	if sent.IsPlainOnHost() {
		x.deliver(block, sent.Run(x.offset, n), x.offset)
		return
	}
	block.Unpack(bytesAt(x.row(x.round.size).Of(x.lane.Rank), offset, n), x.offset)
}
