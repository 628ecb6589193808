package local

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// A board is where a communicator's collectives meet. They run in rounds, numbered alike on every rank.
// In each round every rank writes to its own area, publishes, and then reads the areas of the ranks that it needs.
// So a rank that has published round r has finished reading all earlier rounds, and that is the only
// acknowledgement there is. Areas are reused in rotation, which bounds how far a rank can run ahead.
type board struct {
	// The parts are mapped on first use, and only their touched pages take memory.
	control unsafe.Pointer
	stage   unsafe.Pointer
	seats   unsafe.Pointer
	slots   []slot

	round uint64
	// settled is a round that every rank is known to have published.
	settled uint64
	// awaited is the round of the latest wait.
	awaited uint64
	// calls counts the collectives, and hash sums them up.
	calls    uint32
	hash     uint64
	call     signature
	dataType *datatype.Type
	// staged is what this rank is about to put in its slot.
	staged     slot
	stagedSize int
}

const (
	slotDepth  = 32
	shelfDepth = 16
	stageDepth = 4
	// A shelf is a small stage. There are more of them, so that a rank can run further ahead.
	shelfSize = 8<<10 + 3*lineSize
	// stageSize is the most that a rank can publish in a round.
	stageSize = 256 << 10
	// stageStride keeps the ranks' areas from falling on the same cache sets.
	stageStride = stageDepth*stageSize + shelfDepth*shelfSize + 5*cellSize
	// slotLimit is the most that a rank can publish in the slot itself. The first slotNear bytes share a line with the round.
	slotLimit = cellSize - 16
	slotNear  = lineSize - 16
)

type slot struct {
	round   uint64
	call    signature
	payload [slotLimit]byte
}

// The control part holds a cell of counters, the histories and then the slots, so that a first round touches few pages.
func slotsOffset(ranks int) int { return cellSize + ranks*int(unsafe.Sizeof(history{})) }
func controlSize(ranks int) int { return shm.Align(slotsOffset(ranks) + slotDepth*ranks*cellSize) }
func stagesSize(ranks int) int  { return shm.Align(ranks * stageStride) }
func boardSize(ranks int) int   { return controlSize(ranks) + stagesSize(ranks) + seatsSize(ranks) }

func (e *Engine) reserveBoard(ranks int) uint64 {
	offset, err := e.job.Reserve(boardSize(ranks))
	if err != nil {
		fault.Raise(err)
	}
	return roomAt(offset, e.job.NextSerial())
}

// row is every rank's slot for a round.
func (c *comm) row(round uint64) []slot {
	at := int(round%slotDepth) * c.size
	return c.slots[at : at+c.size]
}

func (c *comm) mapControl() {
	if c.control == nil {
		c.control = c.engine.mapped(c.offset, controlSize(c.size))
		c.slots = unsafe.Slice((*slot)(unsafe.Add(c.control, slotsOffset(c.size))), slotDepth*c.size)
	}
}

// begin starts a round, and returns this rank's area once nobody is reading its old contents.
func (c *comm) begin(size int) []byte {
	c.round++
	depth := uint64(slotDepth)
	if size > shelfSize {
		depth = stageDepth
	} else if size > slotLimit {
		depth = shelfDepth
	}
	c.settle(c.round, depth)
	if c.stagedSize = size; size <= slotLimit {
		return c.staged.payload[:size]
	}
	return c.area(c.rank, c.round, size)
}

// settle returns once nobody is reading the round that came depth before this one.
func (c *comm) settle(round, depth uint64) {
	if round >= c.settled+depth {
		// Waiting for more than is needed spares the next rounds this look at every rank.
		c.settled = round - depth/2
		c.awaitRound(c.settled, 0, c.size)
	}
}

// area is what a rank publishes in a round. Readers must name the size that it gave to begin.
func (c *comm) area(rank int, round uint64, size int) []byte {
	if size <= slotLimit {
		return c.row(round)[rank].payload[:size]
	}
	if c.stage == nil {
		c.stage = c.engine.mapped(c.offset+uint64(controlSize(c.size)), stagesSize(c.size))
	}
	if size <= shelfSize {
		return (*[shelfSize]byte)(unsafe.Add(c.stage, rank*stageStride+stageDepth*stageSize+int(round%shelfDepth)*shelfSize))[:size]
	}
	return (*[stageSize]byte)(unsafe.Add(c.stage, rank*stageStride+int(round%stageDepth)*stageSize))[:size]
}

// publish writes the line that the others watch in one burst, as publishInline does.
func (c *comm) publish() {
	mine := &c.row(c.round)[c.rank]
	if c.stagedSize > slotNear && c.stagedSize <= slotLimit {
		copy(mine.payload[slotNear:], c.staged.payload[slotNear:c.stagedSize])
	}
	from, to := (*[6]uint64)(unsafe.Pointer(&c.staged.payload)), (*[6]uint64)(unsafe.Pointer(&mine.payload))
	to[0], to[1], to[2], to[3], to[4], to[5], mine.call = from[0], from[1], from[2], from[3], from[4], from[5], c.call
	shm.Publish(&mine.round, c.round)
	// Lines that were read in earlier rounds are taken back now, while nobody is waiting for them.
	if c.round > c.settled+1 {
		shm.Claim(unsafe.Pointer(&c.row(c.round + 2)[c.rank]), 1)
	}
	if size := c.stagedSize; size > slotLimit && size <= shelfSize {
		shm.Claim(unsafe.Pointer(&c.area(c.rank, c.round+1, size)[0]), size)
	}
	if c.engine.mailbox.Watched.Load() != 0 {
		c.engine.wakeWatchers()
	}
}

// fetch starts to read the same part of every rank's area. Short parts would otherwise cost one miss after another.
func (c *comm) fetch(round uint64, size, offset, n int) {
	if size > slotLimit && n > 0 {
		for rank := range c.size {
			shm.Fetch(unsafe.Pointer(&c.area(rank, round, size)[offset]), min(n, fetchLimit))
		}
	}
}

// pass takes part in a round with nothing to publish.
func (c *comm) pass() {
	c.begin(0)
	c.publish()
}

// await waits until the ranks in [from, to) have published this round, and checks that they are in the same call.
func (c *comm) await(from, to int) {
	c.awaitRound(c.round, from, to)
	row := c.row(c.round)
	for rank := from; rank < to; rank++ {
		if row[rank].call != c.call {
			c.reconcile(rank, row[rank].call)
		}
	}
	if to-from == c.size {
		c.settled = c.round
	}
}

func (c *comm) awaitAll() { c.await(0, c.size) }

// collect is awaitAll for a root that the others do not wait for, and that reads so much from each.
func (c *comm) collect(size int) {
	c.awaitAll()
	c.readAhead(0, c.size, size)
}

// readAhead starts to read the next rounds of ranks that have already published them.
func (c *comm) readAhead(from, to, size int) {
	if c.awaited == c.round {
		return
	}
	next, after := c.row(c.round+1), c.row(c.round+2)
	for rank := from; rank < to; rank++ {
		if rank == c.rank {
			continue
		}
		shm.Fetch(unsafe.Pointer(&after[rank]), 1)
		if size > slotLimit && size <= fetchLimit && atomic.LoadUint64(&next[rank].round) > c.round {
			shm.Fetch(unsafe.Pointer(&c.area(rank, c.round+1, size)[0]), size)
		}
	}
}

func (c *comm) awaitRound(round uint64, from, to int) {
	row := c.row(round)
	var w waiter
	for looks := 0; ; looks++ {
		// Look at every slot, not just the first late one, so that the cache misses overlap.
		late := to
		for rank := to - 1; rank >= from; rank-- {
			if atomic.LoadUint64(&row[rank].round) < round {
				late = rank
			}
		}
		if late == to {
			return
		}
		// Ranks in step arrive within the time of a few of idle's pauses, so the first looks have none.
		if from, c.awaited = late, round; looks >= quickLooks || c.engine.job.Crowded {
			c.engine.idle(&w, int(c.members[late]), c)
		}
	}
}

// Counter is a number that all the members share, and that starts at zero.
func (c *comm) Counter() *atomic.Int64 {
	c.mapControl()
	return (*atomic.Int64)(unsafe.Add(c.control, lineSize))
}

// Free unmaps the board. The last member to leave releases it.
func (c *comm) Free() {
	if c.offset == 0 {
		return
	}
	c.mapControl()
	if int((*atomic.Int32)(c.control).Add(1)) == c.size {
		c.engine.job.Release(c.offset, boardSize(c.reservedFor))
	}
	shm.Unmap(c.control, controlSize(c.size))
	shm.Unmap(c.stage, stagesSize(c.size))
	shm.Unmap(c.seats, seatsSize(c.size))
	c.board = board{}
	c.offset = 0
	delete(c.engine.comms, c.context)
}
