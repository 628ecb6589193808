package board

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/local/transport"
)

// Lane runs rounds, which are numbered alike on every rank. In each round every rank writes to its own area,
// publishes, and then reads the areas of the ranks that it needs. So a rank that has published a round has finished
// reading all earlier ones, and that is the only acknowledgement there is. Areas are reused in rotation, which bounds
// how far a rank can run ahead.
//
// A rank should not read back what it has published. On Xeons the first reader of a written cache line takes it away,
// so its writer would have a miss of its own, after the one that it has waited for.
//
// A round is Begin, Publish and Await. A caller that must not wait asks CanBegin before Begin, and uses Expect, Done
// and Verify in place of Await.
type Lane struct {
	// Rank and Size are the group's.
	Rank, Size int
	// Call is the collective that the rounds belong to.
	Call Call

	// round is the latest that this rank has begun.
	round uint64
	// settled is a round that every rank is known to have published.
	settled uint64
	// begun is the size that was given to Begin.
	begun    int
	expected expectation
	// readEarly is the latest round whose sources ReadAhead found to have been ahead.
	readEarly uint64
	habit     habit
	// transposesNext tells, for each large area, how its next Grid lies.
	transposesNext [largeDepth]bool

	slots, areas unsafe.Pointer
	board        *Board
	endpoint     *transport.Endpoint
	number       int

	// draft is what this rank is about to put in its slot.
	draft [SlotLimit]byte
	Chain Chain
}

// expectation is the ranks in [from, to) that have yet to be seen to publish a round.
type expectation struct {
	round    uint64
	from, to int
	// missed says that some rank had not done so at the first look.
	missed bool
}

// An area is one of three sizes. The smaller it is, the more of them a rank has, and the further it can run ahead.
const (
	// SlotStride is the distance between the slots of two ranks.
	SlotStride = shm.LinePair
	// SlotLimit is the most that a rank can publish in its slot, beside the number of the round.
	SlotLimit = SlotStride - slotHeader
	slotDepth = 32

	smallLimit = 8<<10 + 3*shm.Line
	smallDepth = 16

	// AreaLimit is the most that a rank can publish in a round.
	AreaLimit  = 256 << 10
	largeDepth = 4

	// The odd number of line pairs keeps the ranks' areas from falling on the same cache sets.
	rankStride = largeDepth*AreaLimit + smallDepth*smallLimit + 5*shm.LinePair
)

const (
	slotHeader = 16
	// slotNear is how much of the payload shares a cache line with the round.
	slotNear = shm.Line - slotHeader
)

type slot struct {
	round     uint64
	signature signature
	payload   [SlotLimit]byte
}

func areasSize(ranks int) int { return shm.Align(ranks*rankStride + chainSize(ranks)) }

func (l *Lane) init(b *Board, number int) {
	l.Rank = b.group.Rank()
	l.Size = b.group.Size()
	l.board = b
	l.endpoint = b.endpoint
	l.number = number
	l.Chain.lane = l
}

func (l *Lane) slot(rank int, round uint64) *slot {
	return (*slot)(unsafe.Add(l.slots, (int(round%slotDepth)*l.Size+rank)*SlotStride))
}

func (l *Lane) hasPublished(rank int, round uint64) bool {
	return atomic.LoadUint64(&l.slot(rank, round).round) >= round
}

// HasEntered tells, without waiting, whether a rank has published this round in the same call.
func (l *Lane) HasEntered(rank int) bool {
	return l.hasPublished(rank, l.round) && l.slot(rank, l.round).signature == l.Call.signature
}

// Round is the number of the latest one that this rank has begun.
func (l *Lane) Round() uint64 { return l.round }

// Slot is a rank's slot for the latest round, whatever the size of its area.
func (l *Lane) Slot(rank int) *[SlotLimit]byte { return &l.slot(rank, l.round).payload }

// Draft is what Publish will put in this rank's slot. It is the area itself if that is no larger.
func (l *Lane) Draft() *[SlotLimit]byte { return &l.draft }

// Row is where the ranks' areas for one round lie.
type Row struct {
	First  abi.Addr
	Stride int
}

// Of is the start of a rank's area.
func (r Row) Of(rank int) abi.Addr { return r.First + abi.Addr(rank*r.Stride) }

// Row gives a round's areas of one size. Readers must name the size that the writer gave to Begin.
func (l *Lane) Row(round uint64, size int) Row {
	if size <= SlotLimit {
		return Row{First: abi.AddressOf(&l.slot(0, round).payload), Stride: SlotStride}
	}
	offset := round % largeDepth * AreaLimit
	if size <= smallLimit {
		offset = largeDepth*AreaLimit + round%smallDepth*smallLimit
	}
	return Row{First: abi.Addr(l.mappedAreas()) + abi.Addr(offset), Stride: rankStride}
}

// Slots is the Row of the latest round's slots, whatever the size of its areas.
func (l *Lane) Slots() Row { return Row{First: abi.AddressOf(l.Slot(0)), Stride: SlotStride} }

// Area is what a rank has published in a round.
func (l *Lane) Area(rank int, round uint64, size int) []byte {
	return l.Row(round, size).Of(rank).Bytes(size)
}

func (l *Lane) mappedAreas() unsafe.Pointer {
	if l.areas == nil {
		l.mapAreas()
	}
	return l.areas
}

func (l *Lane) mapAreas() {
	l.areas = l.endpoint.MustMap(l.board.offset+uint64(areasOffset(l.Size, l.number)), areasSize(l.Size))
}

func depthFor(size int) uint64 {
	switch {
	case size <= SlotLimit:
		return slotDepth
	case size <= smallLimit:
		return smallDepth
	}
	return largeDepth
}

// CanBegin tells whether Begin would return at once. If not, the lane is the Condition that says when it will.
func (l *Lane) CanBegin(size int) bool {
	depth := depthFor(size)
	return l.isFree(depth) || l.trySettle(depth)
}

// isFree tells whether nobody can be reading the round that came depth before the next.
func (l *Lane) isFree(depth uint64) bool { return l.round+1 < l.settled+depth }

func (l *Lane) trySettle(depth uint64) bool {
	// Asking for more than is needed spares the next rounds this look at every rank.
	round := l.round + 1 - depth/2
	l.expected = expectation{round: round, to: l.Size}
	if !l.Done() {
		return false
	}
	l.settled = round
	return true
}

func (l *Lane) settle(depth uint64) {
	for !l.trySettle(depth) {
		l.Wait()
	}
}

// Begin starts a round, and returns this rank's area once nobody is reading its old contents.
func (l *Lane) Begin(size int) []byte {
	if depth := depthFor(size); !l.isFree(depth) {
		l.settle(depth)
	}
	l.round++
	l.begun = size
	if size <= SlotLimit {
		return l.draft[:size]
	}
	return l.Area(l.Rank, l.round, size)
}

// Publish writes the cache line that the others watch in one burst. They keep taking it back, so a pause between
// the stores would cost a second miss.
func (l *Lane) Publish() {
	own := l.slot(l.Rank, l.round)
	size := l.begun
	if size > slotNear && size <= SlotLimit {
		copy(own.payload[slotNear:], l.draft[slotNear:size])
	}
	// A copy between two pointers would be a call, in case they overlap.
	near := *(*[slotNear]byte)(l.draft[:])
	*(*[slotNear]byte)(own.payload[:]) = near
	l.seal(own)
	l.followSeal()
	if size > SlotLimit && size <= smallLimit {
		l.noteSmallArea(size)
	}
	if size > smallLimit && l.endpoint.MarkDefined != nil {
		l.markDefined()
	}
}

// PublishSmall is Begin and Publish for at most SlotLimit bytes that lie in one piece.
func (l *Lane) PublishSmall(from unsafe.Pointer, size int) {
	if !l.isFree(slotDepth) {
		l.settle(slotDepth)
	}
	l.round++
	own := l.slot(l.Rank, l.round)
	if size > slotNear {
		shm.CopyAcross(unsafe.Pointer(&own.payload), from, size, slotNear)
	} else {
		shm.CopySmall(unsafe.Pointer(&own.payload), from, size)
	}
	l.seal(own)
	l.followSeal()
}

// Pass is Begin and Publish for a rank that has nothing to publish.
func (l *Lane) Pass() {
	if !l.isFree(slotDepth) {
		l.settle(slotDepth)
	}
	l.round++
	l.seal(l.slot(l.Rank, l.round))
	l.followSeal()
}

// seal is short enough to be inlined, so that nothing comes between the stores to the slot.
func (l *Lane) seal(own *slot) {
	own.signature = l.Call.signature
	shm.Publish(&own.round, l.round)
}

func (l *Lane) followSeal() {
	// A line that was read in an earlier round is taken back now, while nobody is waiting for it.
	if l.round > l.settled+1 {
		shm.Claim(unsafe.Pointer(l.slot(l.Rank, l.round+2)), 1)
	}
	l.endpoint.WakeWatchers()
}

// Await returns when the ranks in [from, to) have published this round, and checks that they are in the same call.
func (l *Lane) Await(from, to int) {
	l.Expect(from, to)
	if !l.Done() {
		l.Wait()
	}
	l.Verify(from, to)
}

// AwaitAll is Await for every rank.
func (l *Lane) AwaitAll() { l.Await(0, l.Size) }

// Synchronize is a round with no data: every rank writes one cache line and reads all the others.
func (l *Lane) Synchronize() {
	l.Pass()
	l.AwaitAll()
}

// Expect makes the lane the Condition that the ranks in [from, to) have published this round.
func (l *Lane) Expect(from, to int) { l.expected = expectation{round: l.round, from: from, to: to} }

// Done implements transport.Condition.
func (l *Lane) Done() bool {
	x := &l.expected
	round := x.round
	slots := l.slotsOf(round, x.from, x.to)
	// Look at every slot, not just the first late one, so that the cache misses overlap.
	firstLate := len(slots)
	own := l.Rank - x.from
	for i := len(slots) - 1; i >= 0; i-- {
		if i != own && atomic.LoadUint64(&slots[i].round) < round {
			firstLate = i
		}
	}
	x.from += firstLate
	if firstLate == len(slots) {
		return true
	}
	x.missed = true
	return false
}

// slotsOf gives those of the ranks in [from, to).
func (l *Lane) slotsOf(round uint64, from, to int) []slot {
	return (*[shm.MaxRanks]slot)(unsafe.Pointer(l.slot(0, round)))[from:to]
}

// Wait returns when Done is true.
func (l *Lane) Wait() {
	if !l.endpoint.Job.Crowded {
		for range transport.QuickLooks {
			if l.Done() {
				return
			}
		}
	}
	l.endpoint.Wait(l)
}

// Verify checks that the ranks in [from, to), which have published this round, are in the same call as this one.
func (l *Lane) Verify(from, to int) {
	slots := l.slotsOf(l.round, from, to)
	var differences signature
	own := l.Rank - from
	for i := range slots {
		if i != own {
			differences |= slots[i].signature ^ l.Call.signature
		}
	}
	if differences != 0 {
		l.reconcileAll(from, to)
	}
	if to-from == l.Size {
		l.settled = l.round
	}
}

// Awaited implements transport.Condition.
func (l *Lane) Awaited() int {
	if l.expected.from == l.expected.to {
		return transport.Nobody
	}
	return l.inWorld(l.expected.from)
}

func (l *Lane) inWorld(rank int) int { return int(l.board.group.Members()[rank]) }

// Describe implements transport.Condition.
func (l *Lane) Describe(into *deadlock.Rank) { l.describeRound(into, l.expected.round) }

func (l *Lane) describeRound(into *deadlock.Rank, round uint64) {
	var missing []int
	for rank := range l.Size {
		if !l.hasPublished(rank, round) {
			missing = append(missing, l.inWorld(rank))
		}
	}
	l.board.Describe(into, l.Call.Description, missing)
}
