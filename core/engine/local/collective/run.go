package collective

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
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
	// grid is that of the latest round that had one.
	grid board.Grid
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

// cut makes this round carry the next chunk of the data, and tells whether that is the last. Nothing at all is one
// empty chunk, so that ranks that disagree about the size still meet and find out.
func (x *run) cut(chunk int) (last bool) {
	x.offset = x.step * chunk
	x.length = min(chunk, x.bytes-x.offset)
	return x.offset+chunk >= x.bytes
}

// row is where the ranks have published areas of one size in this round.
func (x *run) row(size int) board.Row { return x.lane.Row(x.lane.Round(), size) }

// within is how many of the limit bytes from offset lie inside size.
func within(size, offset, limit int) int { return max(0, min(limit, size-offset)) }

// areaShare is an area divided among the ranks, in whole cache lines, and so in whole elements.
func areaShare(ranks int) int { return board.AreaLimit / ranks &^ (shm.Line - 1) }

func roundUp(size, unit int) int { return (size + unit - 1) / unit * unit }

// rotated is the rank that comes i after this one. Visiting the ranks so keeps them from all reading the same peer,
// whose core would hold them up.
func rotated(rank, i, ranks int) int {
	if rank+i >= ranks {
		return rank + i - ranks
	}
	return rank + i
}
