package collective

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/transport"
)

// schedule is an algorithm as rounds on a lane. It never waits, so the same one serves blocking and nonblocking calls.
type schedule struct {
	// plan describes the round whose number is x.step. It may be asked more than once.
	plan func(x *run) round
	// write fills this rank's area. It is not called for an empty one.
	write func(x *run, area []byte)
	// keep follows a write, and takes this rank's own part of the result while the others' are on their way.
	// It may be nil.
	keep func(x *run)
	// read uses the areas of the round's sources. It is not called if there are none, and may be nil.
	read func(x *run)
	// thenChain says that reduce_chain.go takes over after the last round.
	thenChain bool
}

// round is one rank's part in one.
type round struct {
	// size is what the rank publishes.
	size int
	// The ranks in [from, to) are its sources.
	from, to int
	last     bool
}

type phase uint8

const (
	writing phase = iota
	reading
	chaining
	finished
)

// run is a schedule under way.
type run struct {
	lane     *board.Lane
	shared   *Shared
	schedule *schedule
	call     *engine.Collective
	// bytes is the size of the data, or of its largest block.
	bytes int

	phase phase
	step  int
	round round
	// These are for plan to leave for write and read: the part of the data that the round carries, and the size
	// of one rank's slice of it.
	offset, length, slice int
	// inputs is room for a list of one address for each rank.
	inputs []abi.Addr
}

func (x *run) start(s *schedule, call *engine.Collective, bytes int) {
	x.schedule = s
	x.call = call
	x.bytes = bytes
	x.phase = writing
	x.step = 0
}

// complete runs a blocking call.
func (x *run) complete(s *schedule, call *engine.Collective, bytes int) {
	x.start(s, call, bytes)
	for x.phase == writing {
		x.round = s.plan(x)
		x.publish()
		if x.round.from < x.round.to && !x.lane.Done() {
			x.lane.Wait()
		}
		x.consume()
	}
	for x.phase == chaining {
		moved := x.advanceChain()
		if !moved {
			x.lane.Chain.Wait()
		}
	}
}

// condition is what the run is waiting for, after advance.
func (x *run) condition() transport.Condition {
	if x.phase == chaining {
		return &x.lane.Chain
	}
	return x.lane
}

// advance goes on until it would have to wait, and tells whether it did anything.
func (x *run) advance() (moved bool) {
	for {
		switch x.phase {
		case writing:
			x.round = x.schedule.plan(x)
			if !x.lane.CanBegin(x.round.size) {
				return moved
			}
			x.publish()
		case reading:
			if !x.lane.Done() {
				return moved
			}
			x.consume()
		case chaining:
			chained := x.advanceChain()
			return moved || chained
		default:
			return moved
		}
		moved = true
	}
}

func (x *run) publish() {
	if x.round.size == 0 {
		x.lane.Pass()
	} else {
		area := x.lane.Begin(x.round.size)
		x.schedule.write(x, area)
		x.lane.Publish()
		// The first of a broadcast's many readers does as much for the rest.
		if x.call.Kind != engine.Bcast || x.lane.Size == 2 {
			x.lane.Demote()
		}
		if x.schedule.keep != nil {
			x.schedule.keep(x)
		}
	}
	if x.round.last || x.round.from < x.round.to {
		x.lane.ClaimAhead()
	}
	x.lane.Expect(x.round.from, x.round.to)
	x.phase = reading
}

func (x *run) consume() {
	if x.round.from < x.round.to {
		x.lane.Verify(x.round.from, x.round.to)
		if x.schedule.read != nil {
			x.schedule.read(x)
		}
	}
	x.step++
	switch {
	case !x.round.last:
		x.phase = writing
	case x.schedule.thenChain:
		x.startChain()
	default:
		x.phase = finished
	}
}

// claimedLimit is the most data for which ClaimAhead can be relied on to have made the areas ready.
const claimedLimit = 8 * kib

// fill packs a part of a buffer into this rank's area.
func (x *run) fill(area []byte, from datatype.Buffer, offset int) {
	if x.bytes > claimedLimit && from.Type.Plain && from.Device == nil {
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
	if total >= leastStreamed && into.Type.Plain && into.Device == nil {
		shm.Stream(into.Run(offset, len(part)), part)
		return
	}
	into.Unpack(part, offset)
}

// cut makes this round carry the next chunk of the data, and tells whether that is the last. Nothing at all is one
// empty chunk, so that ranks that disagree about the size still meet and find out.
func (x *run) cut(chunk int) (last bool) {
	x.offset = x.step * chunk
	x.length = min(chunk, x.bytes-x.offset)
	return x.offset+chunk >= x.bytes
}

// row is where the ranks have published areas of one size in this round.
func (x *run) row(size int) board.Row { return x.lane.Row(x.lane.Round(), size) }

// isArray tells whether the blocks are one plain array in host memory.
func isArray(blocks *datatype.Blocks) bool {
	return blocks.Uniform() && blocks.Type.Plain && blocks.Device == nil
}

// gatherOthers copies size bytes from the same offset in each other rank's area to that rank's place in an array.
func gatherOthers(array abi.Addr, l *board.Lane, row board.Row, offset, size int) {
	gatherRanks(array, row, 0, l.Rank, offset, size)
	gatherRanks(array, row, l.Rank+1, l.Size, offset, size)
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
	if sent.Type.Plain && sent.Device == nil {
		x.deliver(block, sent.Run(x.offset, n), x.offset)
		return
	}
	block.Unpack(bytesAt(x.row(x.round.size).Of(x.lane.Rank), offset, n), x.offset)
}

// within is how many of the limit bytes from offset lie inside size.
func within(size, offset, limit int) int { return max(0, min(limit, size-offset)) }

// areaShare is an area divided among the ranks, in whole cache lines, and so in whole elements.
func areaShare(ranks int) int { return board.AreaLimit / ranks &^ (shm.Line - 1) }

func roundUp(size, unit int) int { return (size + unit - 1) / unit * unit }

// rotated is the rank that comes i after this one. Visiting the ranks so keeps them from all reading the same peer.
func rotated(rank, i, ranks int) int {
	if rank+i >= ranks {
		return rank + i - ranks
	}
	return rank + i
}
