package board

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
)

// habit is how this rank has been using its small areas. A program's calls repeat, so the next call that needs any is
// probably as far ahead as the last is behind, and of the same shape.
type habit struct {
	// call is the latest that wrote one, which it first did in this round.
	call  signature
	first uint64
	// period is the number of rounds since the call before did.
	period uint64
	// The rounds in [from, to) have written one since ClaimAhead. size is that of the first.
	from, to uint64
	size     int
}

// longestPeriod bounds the guess, which is the more often wrong the further it looks.
const longestPeriod = smallDepth * 3 / 4

func (l *Lane) noteSmallArea(size int) {
	h := &l.habit
	if h.call != l.Call.signature {
		h.call = l.Call.signature
		h.period = l.round - h.first
		h.first = l.round
	}
	if h.from == h.to {
		h.from = l.round
		h.size = size
	}
	h.to = l.round + 1
}

// ClaimAhead takes the small areas that the next such call will write back from their last readers. It follows
// Publish when nobody is waiting for more from this rank.
func (l *Lane) ClaimAhead() {
	if l.habit.from < l.habit.to {
		l.claimAhead()
	}
}

func (l *Lane) claimAhead() {
	h := &l.habit
	if h.period <= longestPeriod && h.to-h.from <= h.period {
		// The areas are used in rotation, and this call's own are still being read.
		end := min(h.to+h.period, h.first+smallDepth)
		for round := h.from + h.period; round < end; round++ {
			next := l.Area(l.Rank, round, h.size)
			shm.Claim(unsafe.Pointer(&next[0]), h.size)
		}
	}
	h.from = h.to
}

// demotedLimit is the largest area that its writer can push out of its cache before a reader has fetched it.
const demotedLimit = 512 + shm.Line

// Demote follows Publish, and moves a short area to the cache that all the cores share.
func (l *Lane) Demote() {
	if l.begun > SlotLimit && l.begun <= demotedLimit {
		shm.Demote(unsafe.Pointer(&l.Area(l.Rank, l.round, l.begun)[0]), l.begun)
	}
}

// PrefetchLimit is how much of each rank's data is asked for ahead. Beyond it the hardware has seen the pattern.
const PrefetchLimit = 2 << 10

// Prefetch starts to read the same part of the areas of the ranks in [from, to). Short parts would otherwise cost one
// miss after another.
func (r Row) Prefetch(from, to, offset, n int) {
	if r.Stride != SlotStride && n > 0 && from < to {
		shm.FetchEach(r.Of(from)+abi.Addr(offset), min(n, PrefetchLimit), r.Stride, to-from)
	}
}

// largestPrefetchedPart is for ranks that all read at once. Hints for more only get in the way of their reading.
const largestPrefetchedPart = 1 << 10

// PrefetchOthers is Prefetch for the first ranks, without this one. Each rank starts at a different peer.
func (l *Lane) PrefetchOthers(row Row, ranks, offset, n int) {
	if n <= largestPrefetchedPart {
		row.Prefetch(l.Rank+1, ranks, offset, n)
		row.Prefetch(0, min(l.Rank, ranks), offset, n)
	}
}

// PrefetchSlots starts to read every rank's slot for this round.
func (l *Lane) PrefetchSlots() {
	shm.FetchEach(abi.AddressOf(l.slot(0, l.round)), 1, SlotStride, l.Size)
}

// ReadAhead follows Await in a rank that the others do not wait for. If they have been ahead twice in a row, it starts
// to read their next rounds, which are probably of the same size.
func (l *Lane) ReadAhead(from, to, size int) {
	if l.expected.missed {
		return
	}
	twice := l.readEarly == l.round-1
	l.readEarly = l.round
	if !twice {
		return
	}
	shm.FetchEach(abi.AddressOf(l.slot(from, l.round+2)), 1, SlotStride, to-from)
	source := from
	if source == l.Rank {
		source = to - 1
	}
	if size > SlotLimit && size <= PrefetchLimit && l.hasPublished(source, l.round+1) {
		shm.FetchEach(l.Row(l.round+1, size).Of(from), size, rankStride, to-from)
	}
}
