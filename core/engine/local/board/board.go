// Package board is the shared memory in which a communicator's collectives meet. It knows nothing of their algorithms.
//
// A board has two lanes: one for blocking collectives, and one for the nonblocking ones, which take it in the order
// in which they were started. Its parts are mapped on first use, and only their touched pages take memory.
//
//	board.go      the layout, and giving it back
//	lane.go       rounds, in which every rank publishes something and reads what the others have
//	grid.go       rounds with a piece for each pair of ranks
//	hints.go      moving the rounds' cache lines before they are needed, which changes no result
//	chain.go      a ring of pieces that pass from each rank to the next
//	history.go    finding ranks that disagree about a call
//	proposals.go  finding out whether all the ranks' buffers allow a better way
package board

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine/local/transport"
)

// Board is one rank's view.
type Board struct {
	Blocking, Nonblocking Lane

	group    *transport.Group
	endpoint *transport.Endpoint
	// offset is where it lies in the job's memory, and reserved is how much was reserved there.
	offset   uint64
	reserved int

	control    unsafe.Pointer
	proposals  unsafe.Pointer
	ownHistory *history
	// calls counts the collectives, and hash sums them up.
	calls uint32
	hash  uint64
	// These sum up each form by itself.
	blockingHash, nonblockingHash uint64
}

// counters start the board.
type counters struct {
	// left counts the members that have freed the communicator.
	left atomic.Int32
	_    [shm.Line - 4]byte
	// shared is the one that Counter gives.
	shared atomic.Int64
	_      [shm.Line - 8]byte
}

// The control part holds the counters, the histories and each lane's slots, so that a first round touches few pages.
// Each lane's areas follow, and then the proposals.

func historyOffset(rank int) int {
	return int(unsafe.Sizeof(counters{})) + rank*int(unsafe.Sizeof(history{}))
}

func slotsOffset(ranks, lane int) int { return historyOffset(ranks) + lane*slotDepth*ranks*SlotStride }

const lanes = 2

func controlSize(ranks int) int       { return shm.Align(slotsOffset(ranks, lanes)) }
func areasOffset(ranks, lane int) int { return controlSize(ranks) + lane*areasSize(ranks) }
func proposalsOffset(ranks int) int   { return areasOffset(ranks, lanes) }

// Size is how much of the job's memory a board for so many ranks takes.
func Size(ranks int) int { return proposalsOffset(ranks) + proposalsSize(ranks) }

// Init places a group's board in zeroed memory, of which at least Size bytes must have been reserved.
func (b *Board) Init(group *transport.Group, offset uint64, reserved int) {
	*b = Board{group: group, endpoint: group.Endpoint, offset: offset, reserved: reserved}
	b.Blocking.init(b, 0)
	b.Nonblocking.init(b, 1)
}

func (b *Board) mapControl() {
	ranks := b.group.Size()
	b.control = b.endpoint.MustMap(b.offset, controlSize(ranks))
	b.ownHistory = b.historyOf(b.group.Rank())
	for _, l := range [...]*Lane{&b.Blocking, &b.Nonblocking} {
		l.slots = unsafe.Add(b.control, slotsOffset(ranks, l.number))
	}
}

// Counter is a number that all the members share, and that starts at zero.
func (b *Board) Counter() *atomic.Int64 {
	if b.control == nil {
		b.mapControl()
	}
	return &(*counters)(b.control).shared
}

// InUse tells whether the board has had a call, and has not been freed.
func (b *Board) InUse() bool { return b.control != nil }

// Free is called once by each member. The last to do so releases the board's memory.
func (b *Board) Free() {
	ranks := b.group.Size()
	if b.control == nil {
		// If this fails, the job loses some offsets but no memory.
		b.control, _ = b.endpoint.Job.Map(b.offset, controlSize(ranks))
	}
	if b.control != nil {
		left := (*counters)(b.control).left.Add(1)
		if int(left) == ranks {
			b.endpoint.Job.Release(b.offset, b.reserved)
		}
	}
	b.Unmap()
}

// Unmap lets go of a board that is not to be released.
func (b *Board) Unmap() {
	ranks := b.group.Size()
	shm.Unmap(b.control, controlSize(ranks))
	shm.Unmap(b.Blocking.areas, areasSize(ranks))
	shm.Unmap(b.Nonblocking.areas, areasSize(ranks))
	shm.Unmap(b.proposals, proposalsSize(ranks))
	*b = Board{group: b.group, endpoint: b.endpoint}
}
