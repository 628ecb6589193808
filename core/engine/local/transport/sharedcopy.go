package transport

import (
	"sync/atomic"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
)

// A sender that is waiting has a core to spare. So the receiver of a large message cuts it into pieces, tells the
// sender, and copies them from the front, while the sender writes them from the back. If the sender is busy, the
// receiver copies them all.

const (
	// leastShared is the least message that the sender helps to copy, in pieces of at least half of it.
	leastShared = 64 << 10
	// mostPieces keeps the system calls few.
	mostPieces = 16
	pageSize   = 4 << 10
)

func pieceSize(total int) int { return max(leastShared/2, (total/mostPieces+pageSize-1)&^(pageSize-1)) }

// sharedCopy is the one that is under way between a pair of ranks.
type sharedCopy struct {
	// left holds a packed pieceRange.
	left atomic.Uint64
	// written counts the pieces that the sender has tried, and failed tells whether it could not write one.
	written, failed atomic.Uint32
}

// pieceRange is the pieces that nobody has taken yet. The copy's number keeps a late sender out of the next copy.
type pieceRange struct {
	number     uint32
	first, end uint16
}

func (p pieceRange) pack() uint64 { return uint64(p.number)<<32 | uint64(p.first)<<16 | uint64(p.end) }

func (s *sharedCopy) load() pieceRange {
	word := s.left.Load()
	return pieceRange{number: uint32(word >> 32), first: uint16(word >> 16), end: uint16(word)}
}

func (s *sharedCopy) begin(pieces int) (number uint32) {
	number = s.load().number + 1
	s.written.Store(0)
	s.failed.Store(0)
	s.left.Store(pieceRange{number: number, end: uint16(pieces)}.pack())
	return number
}

// side is the end of the message from which a rank takes pieces.
type side bool

const (
	front side = false
	back  side = true
)

// take reports false if no piece of that copy is left.
func (s *sharedCopy) take(number uint32, from side) (piece int, ok bool) {
	for {
		left := s.load()
		if left.number != number || left.first == left.end {
			return 0, false
		}
		rest := left
		if from == back {
			rest.end--
			piece = int(rest.end)
		} else {
			piece = int(rest.first)
			rest.first++
		}
		if s.left.CompareAndSwap(left.pack(), rest.pack()) {
			return piece, true
		}
	}
}

// isWorthSharing tells whether the sender probably has a core to spare, and can be asked for it now.
func (e *Endpoint) isWorthSharing(sender, size int) bool {
	return size >= leastShared && e.acceptsWritesFrom(sender) &&
		e.openOffers == 0 && !e.Job.Crowded && e.outbox(sender).isClear()
}

// readShared is the receiver's part. It returns when the sender has finished with dst.
func (e *Endpoint) readShared(in *inbox, dst []byte, offer details) (copied bool) {
	shared := &in.receipts.copy
	size := pieceSize(len(dst))
	pieces := (len(dst)-1)/size + 1
	number := shared.begin(pieces)
	o := e.outbox(in.peerRank)
	o.cell.size = len(dst)
	*o.cell.details() = details{token: offer.token, reply: number, address: uintptr(abi.AddrOf(dst))}
	o.publish(helpFrame)

	pid := in.peer.PID.Load()
	copied = true
	own := 0
	for {
		piece, ok := shared.take(number, front)
		if !ok {
			break
		}
		own++
		// After a failure the pieces are still taken, so that the sender stops.
		if copied {
			at := piece * size
			copied = shm.ReadProcess(pid, dst[at:min(at+size, len(dst))], offer.address+uintptr(at))
		}
	}
	for looks := 0; int(shared.written.Load()) < pieces-own; looks++ {
		shm.Relax()
		if looks > spins && !e.rival.isPresent(time.Since(epoch)) {
			shm.Yield()
		}
	}
	// The sender may be forbidden to write, and then its pieces are read too.
	if copied && shared.failed.Load() != 0 {
		e.access[in.peerRank] = allowedUnaided
		return shm.ReadProcess(pid, dst[own*size:], offer.address+uintptr(own*size))
	}
	return copied
}

// help is the sender's part. While it can take a piece, the receiver is waiting, and so both buffers are there.
func (e *Endpoint) help(in *inbox, total int, call details) {
	pid, reachable := e.Process(in.peerRank)
	if !reachable {
		return
	}
	shared := &e.outbox(in.peerRank).receipts.copy
	size := pieceSize(total)
	for {
		piece, ok := shared.take(call.reply, back)
		if !ok {
			return
		}
		at := piece * size
		flat, _ := e.requests.all[call.token].buf.Flat()
		written := shm.WriteProcess(pid, flat.Run(at, min(size, total-at)), call.address+uintptr(at))
		if !written {
			shared.failed.Store(1)
		}
		shared.written.Add(1)
	}
}
