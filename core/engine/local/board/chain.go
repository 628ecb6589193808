package board

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/transport"
)

// Chain is a ring of pieces. Rank 0 fills each piece, and every later rank in turn changes it in place. Once the last
// has done so, any rank may read it. Rank 0 fills it again when all have finished with it.
//
// Pieces are numbered alike on every rank, from the lane's first call on. Each rank publishes two running totals.
type Chain struct {
	lane *Lane
	// This call's pieces are those in [first, end).
	first, end uint64
	// reads says that this rank wants the finished pieces.
	reads bool
	// passed and released are this rank's totals.
	passed, released uint64

	// These are the other ranks' totals as last read: the pieces that this rank may change, and that it may read.
	mayChange, mayRead uint64
	// slowest is the rank that rank 0 last found to be holding a piece.
	slowest int
}

// totals are on separate cache lines, because different ranks watch them.
type totals struct {
	// passed counts the pieces that the rank has changed.
	passed uint64
	_      [shm.LinePair - 8]byte
	// released counts those that it will not touch again.
	released uint64
	_        [shm.LinePair - 8]byte
}

const (
	// PieceLimit is the most that a piece holds. It fits in the first-level cache beside a rank's own data.
	PieceLimit = 16 << 10
	// piecesPerRank lets every rank work at once, with slack for those that are delayed.
	piecesPerRank = 4
)

func chainSize(ranks int) int {
	return ranks * (int(unsafe.Sizeof(totals{})) + piecesPerRank*PieceLimit)
}

// The totals follow the lane's areas, and the pieces follow them.
func (c *Chain) totalsOf(rank int) *totals {
	return (*totals)(unsafe.Add(c.lane.mappedAreas(), c.lane.Size*rankStride+rank*int(unsafe.Sizeof(totals{}))))
}

func (c *Chain) depth() uint64 { return uint64(piecesPerRank * c.lane.Size) }

func (c *Chain) piece(number uint64) *[PieceLimit]byte {
	pieces := unsafe.Pointer(c.totalsOf(c.lane.Size))
	return (*[PieceLimit]byte)(unsafe.Add(pieces, number%c.depth()*PieceLimit))
}

// Start begins a call of so many pieces, which must be the same on every rank. reads need not be.
func (c *Chain) Start(pieces int, reads bool) {
	c.first = c.end
	c.end += uint64(pieces)
	c.reads = reads
}

// Finished tells whether this rank has done its part in the call.
func (c *Chain) Finished() bool { return c.released == c.end }

// ToChange gives the next piece that this rank is to change and its index in the call, or nil if none is ready.
func (c *Chain) ToChange() (piece *[PieceLimit]byte, index int) {
	if !c.canChange() {
		return nil, 0
	}
	return c.piece(c.passed), int(c.passed - c.first)
}

func (c *Chain) canChange() bool {
	switch {
	case c.passed == c.end:
		return false
	case c.passed < c.mayChange:
		return true
	case c.lane.Rank > 0:
		c.mayChange = atomic.LoadUint64(&c.totalsOf(c.lane.Rank - 1).passed)
	default:
		c.findFreePieces()
	}
	return c.passed < c.mayChange
}

// findFreePieces watches only the slowest rank until that has moved on, so as to leave the others' lines alone.
func (c *Chain) findFreePieces() {
	least := atomic.LoadUint64(&c.totalsOf(c.slowest).released)
	if least+c.depth() <= c.passed {
		return
	}
	for rank := range c.lane.Size {
		if released := atomic.LoadUint64(&c.totalsOf(rank).released); released < least {
			least = released
			c.slowest = rank
		}
	}
	c.mayChange = least + c.depth()
}

// Pass hands that piece to the next rank.
func (c *Chain) Pass() {
	if mark := c.lane.endpoint.MarkDefined; mark != nil {
		mark(c.piece(c.passed)[:])
	}
	c.passed++
	shm.Publish(&c.totalsOf(c.lane.Rank).passed, c.passed)
	if c.reads {
		c.lane.endpoint.WakeWatchers()
	} else {
		c.Release()
	}
}

// ToRead gives the next finished piece and its index in the call, or nil if none is ready.
func (c *Chain) ToRead() (piece *[PieceLimit]byte, index int) {
	if !c.canRead() {
		return nil, 0
	}
	return c.piece(c.released), int(c.released - c.first)
}

func (c *Chain) canRead() bool {
	if c.released == c.passed {
		return false
	}
	if c.released >= c.mayRead {
		c.mayRead = atomic.LoadUint64(&c.totalsOf(c.lane.Size - 1).passed)
	}
	return c.released < c.mayRead
}

// Release says that this rank has read that piece.
func (c *Chain) Release() {
	c.released++
	shm.Publish(&c.totalsOf(c.lane.Rank).released, c.released)
	c.lane.endpoint.WakeWatchers()
}

// Done implements transport.Condition: this rank has a piece to change or to read.
func (c *Chain) Done() bool { return c.canChange() || c.canRead() }

// Wait returns when Done is true.
func (c *Chain) Wait() { c.lane.endpoint.Wait(c) }

// Awaited implements transport.Condition. A rank that waits both to read and to change names the last rank,
// which needs nothing more of it, whereas the earlier ranks may be waiting for it to read.
func (c *Chain) Awaited() int {
	switch {
	case c.Finished():
		return transport.Nobody
	case c.released < c.passed:
		return c.lane.inWorld(c.lane.Size - 1)
	case c.lane.Rank > 0:
		return c.lane.inWorld(c.lane.Rank - 1)
	}
	return c.lane.inWorld(c.slowest)
}

// Describe implements transport.Condition. It names the ranks that have not reached the round that began the call.
func (c *Chain) Describe(into *deadlock.Rank) { c.lane.describeRound(into, c.lane.round) }
