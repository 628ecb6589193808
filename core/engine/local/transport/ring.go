package transport

import (
	"math/bits"
	"os"
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// A ring carries frames from one rank to another. Each frame is a cell; a payload that does not fit in the cell lies
// in the ring's data area, or in a swap buffer. Only the sender writes these, and only the receiver writes receipts.

type frameKind uint16

const (
	// An eager frame starts a message that the receiver must take whether or not a receive is posted.
	eagerFrame frameKind = iota
	// An offer announces a message that stays with the sender until it is matched.
	offerFrame
	// Taken answers an offer: the receiver has copied the message.
	takenFrame
	// Pull answers an offer: the sender is to stream the message.
	pullFrame
	// A stream frame starts the message for the oldest pull.
	streamFrame
	// More continues an eager, staged or streamed message.
	moreFrame
	// Revoke asks for an offer back. It has no answer if the offer has had one.
	revokeFrame
	// Revoked answers an offer: the receiver has dropped it.
	revokedFrame
	// A ticket frame is a piece of the ticket for the offer or push that follows.
	ticketFrame
	// Push answers an offer: the sender is to copy the message, and then answer as if the push were an offer.
	pushFrame
	// Refused answers a push: the receiver is to pull.
	refusedFrame
	// Help comes before the answer to an offer: the sender may write a part of the message.
	helpFrame
	// A staged frame starts an offer that brings its message with it.
	stagedFrame
	// Matched answers such an offer.
	matchedFrame
)

const (
	cellSize   = shm.LinePair
	headerSize = 32
	// inlineLimit is the payload that fits in a cell. inlineNear of it shares a cache line with the sequence number.
	inlineLimit = cellSize - headerSize
	inlineNear  = shm.Line - headerSize
)

type cell struct {
	// sequence is written last, and tells the receiver that the frame is there.
	sequence  uint32
	kind      frameKind
	signature datatype.Signature
	envelope
	size    int
	payload [inlineLimit]byte
}

// details is the payload of a frame that carries no message inline.
type details struct {
	// length is that of the fragment, and gap is how much of the data area is left unused after it.
	length, gap int32
	// swapped names the swap buffer that holds the fragment, or is 0 if that is in the data area.
	swapped uint64
	// token names the request that made the offer.
	token uint32
	// reply names the receiver's request in a push, and the shared copy in a call for help.
	reply uint32
	// address is that of the buffer of an offer or an answer, or 0. With swapped, it is the sender's swap area.
	address uintptr
}

func (c *cell) details() *details { return (*details)(unsafe.Pointer(&c.payload)) }

// header is all that a message says of itself.
type header struct {
	envelope  envelope
	size      int
	signature datatype.Signature
	// check is a byte of the hash of the collective that the message belongs to.
	check uint8
}

// readHeader fills in place, because a header is too large to be returned in registers.
func (c *cell) readHeader(into *header) {
	into.envelope = c.matchable()
	into.size = c.size
	into.signature = c.signature
	into.check = uint8(c.context >> checkShift)
}

// matchable is the envelope without the bits that play no part in matching.
func (c *cell) matchable() envelope {
	return envelope{context: c.context &^ checkBits, source: c.source, tag: c.tag}
}

// receipts is the first cell of a ring, which the receiver writes.
type receipts struct {
	// These are running totals of what the receiver has finished with.
	cells        uint32
	data, credit uint64
	// expected describes the receive that is waiting for GPU memory, if any.
	expected uint64
	_        [shm.Line - 32]byte
	copy     sharedCopy
	_        [shm.Line - 16]byte
}

// geometry shrinks the rings as the job grows, so that a rank that talks to everyone uses about the same memory.
type geometry struct {
	ranks, cells int
	// data is the size of a data area, which is a power of two.
	data int
	// credit bounds the eager messages that a sender may have waiting, unmatched, at one receiver.
	credit uint64
}

const (
	// dataPerRank and creditPerRank are divided among a rank's peers.
	dataPerRank   = 2 << 20
	creditPerRank = 16 << 20
	leastData     = 4 << 10
	mostData      = 256 << 10
)

func geometryFor(ranks int) geometry {
	// With the receipts, the cells fill whole pages.
	g := geometry{ranks: ranks, cells: 127}
	if ranks > 32 {
		g.cells = 31
	}
	g.data = min(max(dataPerRank>>bits.Len(uint(ranks-1)), leastData), mostData)
	g.credit = uint64(max(creditPerRank/ranks, 4*EagerLimit))
	return g
}

func (g geometry) ringSize() int {
	page := os.Getpagesize()
	return ((g.cells+1)*cellSize + g.data + page - 1) / page * page
}

// ring is one end's view.
type ring struct {
	// cell is the next one, and sequence is the number that marks it as written.
	cell     *cell
	sequence uint32
	// cellsLeft counts the cells from that one to the end of the array.
	cellsLeft int
	// dataDone is the running total of the data area's bytes that this end has passed.
	dataDone uint64
	// fragments counts those that have passed, up to busyFragments.
	fragments int

	receipts *receipts
	cells    []cell
	data     []byte
	peer     *shm.Mailbox
	peerRank int
	swap     *swapPool
}

func (e *Endpoint) openRing(from, to, peer int) ring {
	g := e.geometry
	memory := e.MustMap(e.ringsOffset+uint64((to*g.ranks+from)*g.ringSize()), g.ringSize())
	cells := unsafe.Slice((*cell)(unsafe.Add(memory, cellSize)), g.cells)
	return ring{
		cell:      &cells[0],
		sequence:  1,
		cellsLeft: g.cells,
		receipts:  (*receipts)(memory),
		cells:     cells,
		data:      unsafe.Slice((*byte)(unsafe.Add(memory, (g.cells+1)*cellSize)), g.data),
		peer:      &e.Job.Mailboxes[peer],
		peerRank:  peer,
		swap:      e.swapPool(peer),
	}
}

// arrived tells whether the sender has published the next cell.
func (r *ring) arrived() bool { return atomic.LoadUint32(&r.cell.sequence) == r.sequence }

// cellsDone is the running total of the cells that this end has passed. It wraps round.
func (r *ring) cellsDone() uint32 { return r.sequence - 1 }

func (r *ring) advance() {
	r.sequence++
	r.cellsLeft--
	step := cellSize
	if r.cellsLeft == 0 {
		r.cellsLeft = len(r.cells)
		step = (1 - len(r.cells)) * cellSize
	}
	r.cell = (*cell)(unsafe.Add(unsafe.Pointer(r.cell), step))
}

func (r *ring) dataPosition() int { return int(r.dataDone) & (len(r.data) - 1) }

// nextFragment steps over the next n bytes of the data area, and a gap. Fragments start on a cache line and never wrap.
func (r *ring) nextFragment(n, gap int) []byte {
	r.countFragment()
	at := r.dataPosition()
	r.dataDone += uint64((n + shm.Line - 1) &^ (shm.Line - 1))
	r.dataDone += uint64(gap)
	return r.data[at : at+n]
}

// busyFragments is how many show that a ring will go on to use all of its data area.
const busyFragments = 32

// countFragment then maps the whole area in one call, since a fault for each page costs more than the page's messages.
func (r *ring) countFragment() {
	if r.fragments < busyFragments {
		r.fragments++
		if r.fragments == busyFragments {
			shm.Populate(r.data)
		}
	}
}
