package local

import (
	"math/bits"
	"os"
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// A ring carries frames from one rank to another. Each frame is a cell; a payload that does not fit
// in the cell lies in the ring's data area. Only the sender writes either, and only the receiver writes receipts.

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
	// More continues an eager or streamed message.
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
)

const (
	lineSize = 64
	// cellSize is two cache lines, because the hardware prefetches lines in pairs.
	cellSize = 2 * lineSize
	// inlineLimit is the payload that fits in a cell. The first nearLimit bytes share a line with the sequence number.
	inlineLimit = cellSize - 32
	nearLimit   = lineSize - 32
)

type cell struct {
	sequence  uint32
	kind      frameKind
	signature datatype.Signature
	envelope
	size    int
	payload [inlineLimit]byte
}

// details is the payload of a frame that carries no message inline.
type details struct {
	length  int     // of the fragment in the data area
	token   uint32  // names the sender's request
	receive uint32  // names the receiver's in a push, and the copy in a call for help
	address uintptr // 0 if the message does not lie in one piece
}

// label is what a message says of itself, besides its envelope and size.
type label struct {
	signature datatype.Signature
	check     uint8
}

func (c *cell) open() (envelope, label) {
	return envelope{c.context &^ checkBits, c.source, c.tag}, label{c.signature, uint8(c.context >> 8)}
}

func (c *cell) details() *details { return (*details)(unsafe.Pointer(&c.payload)) }

// receipts are running totals of what the receiver has finished with.
type receipts struct {
	cells, data, credit uint64
	// expected describes the receive that is waiting for GPU memory, if any.
	expected uint64
	_        [lineSize - 32]byte
	copy     sharedCopy
	_        [lineSize - 16]byte
}

// geometry shrinks the rings as the job grows, so that a rank that talks to everyone uses about the same memory.
type geometry struct {
	ranks, cells, data int
	// credit bounds the eager messages that a sender may have waiting, unmatched, at one receiver.
	credit uint64
}

func geometryFor(ranks int) geometry {
	g := geometry{ranks: ranks, cells: 127}
	if ranks > 32 {
		g.cells = 31
	}
	g.data = min(max(2<<20>>bits.Len(uint(ranks-1)), 4<<10), 256<<10)
	g.credit = uint64(max(16<<20/ranks, 4*eagerLimit))
	return g
}

func (g geometry) pairSize() int {
	page := os.Getpagesize()
	return ((g.cells+1)*cellSize + g.data + page - 1) / page * page
}

func (g geometry) allPairs() int { return shm.Align(g.ranks * g.ranks * g.pairSize()) }

// ring is one end's view.
type ring struct {
	receipts *receipts
	cells    []cell
	data     []byte
	peer     *shm.Mailbox
	rank     int // the peer's

	next      int // index of the next cell
	cellsDone uint64
	dataDone  uint64
}

func (e *Engine) openRing(from, to, peer int) ring {
	g := e.geometry
	memory := e.mapped(e.job.EngineOffset()+uint64((to*g.ranks+from)*g.pairSize()), g.pairSize())
	return ring{
		receipts: (*receipts)(memory),
		cells:    unsafe.Slice((*cell)(unsafe.Add(memory, cellSize)), g.cells),
		data:     unsafe.Slice((*byte)(unsafe.Add(memory, (g.cells+1)*cellSize)), g.data),
		peer:     &e.job.Mailboxes[peer],
		rank:     peer,
	}
}

// arrived returns the next cell, if the sender has published it.
func (r *ring) arrived() (*cell, bool) {
	c := &r.cells[r.next]
	return c, atomic.LoadUint32(&c.sequence) == uint32(r.cellsDone+1)
}

func (r *ring) advance() {
	r.cellsDone++
	if r.next++; r.next == len(r.cells) {
		r.next = 0
	}
}

func (r *ring) dataPosition() int { return int(r.dataDone) & (len(r.data) - 1) }

// fragment steps over the next n bytes of the data area. Fragments start on a line and never wrap.
func (r *ring) fragment(n int) []byte {
	at := r.dataPosition()
	r.dataDone += uint64((n + lineSize - 1) &^ (lineSize - 1))
	return r.data[at : at+n]
}
