package local

import (
	"sync/atomic"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
)

// A sender that is waiting has a core to spare. So the receiver of a large message cuts it into pieces, tells the sender,
// and copies them from the front, while the sender writes them from the back. If the sender is busy, the receiver does them all.

// sharedCopy is the one that is under way between a pair of ranks.
type sharedCopy struct {
	// left holds, from the top: the copy's number, the first piece that nobody has taken, and the one after the last.
	left atomic.Uint64
	// written counts the pieces that the sender has tried, and failed tells whether it could not write one.
	written, failed atomic.Uint32
}

func pieceSize(size int) int { return max(sharedFrom/2, (size/16+4095)&^4095) }

func (s *sharedCopy) take(number uint32, fromBack bool) (piece int, ok bool) {
	for {
		left := s.left.Load()
		first, end, rest := uint16(left>>16), uint16(left), left+1<<16
		if piece = int(first); fromBack {
			piece, rest = int(end)-1, left-1
		}
		if uint32(left>>32) != number || first == end {
			return 0, false
		}
		if s.left.CompareAndSwap(left, rest) {
			return piece, true
		}
	}
}

// readShared returns when the sender has finished with dst.
func (e *Engine) readShared(in *inbox, o *outbox, c *cell, dst []byte, offer details) bool {
	s, size := &in.receipts.copy, pieceSize(len(dst))
	number, pieces := uint32(s.left.Load()>>32)+1, (len(dst)-1)/size+1
	s.written.Store(0)
	s.failed.Store(0)
	s.left.Store(uint64(number)<<32 | uint64(pieces))
	c.size, *c.details() = len(dst), details{token: offer.token, receive: number, address: uintptr(abi.AddrOf(dst))}
	o.publish(c, helpFrame)

	read := true
	for piece, ok := s.take(number, false); ok; piece, ok = s.take(number, false) {
		at := piece * size
		read = read && copyProcess(unix.SYS_PROCESS_VM_READV, in.peer.PID.Load(), dst[at:min(at+size, len(dst))], offer.address+uintptr(at))
		pieces--
	}
	for looks := 0; int(s.written.Load()) < pieces; looks++ {
		if shm.Relax(); looks > spins {
			engine.Yield()
		}
	}
	// The sender may be forbidden to write, and then its pieces are read too.
	if at := int(uint16(s.left.Load())) * size; read && s.failed.Load() != 0 {
		e.access[in.rank] = unaided
		return copyProcess(unix.SYS_PROCESS_VM_READV, in.peer.PID.Load(), dst[at:], offer.address+uintptr(at))
	}
	return read
}

// help is the sender's part. While it can take a piece, the receiver is waiting, and so both buffers are there.
func (e *Engine) help(in *inbox, total int, call details) {
	s, size := &e.outbox(in.rank).receipts.copy, pieceSize(total)
	if !e.mayReach(in.rank) {
		return
	}
	for piece, ok := s.take(call.receive, true); ok; piece, ok = s.take(call.receive, true) {
		at := piece * size
		flat, _ := e.requests.all[call.token].buf.Flat()
		if !copyProcess(unix.SYS_PROCESS_VM_WRITEV, in.peer.PID.Load(), flat.Run(at, min(size, total-at)), call.address+uintptr(at)) {
			s.failed.Store(1)
		}
		s.written.Add(1)
	}
}
