package transport

import (
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
)

// access is whether this process may read another rank's memory. Containers and security modules often forbid it.
type access uint8

const (
	untried access = iota
	forbidden
	allowed
	// allowedUnaided says that this rank may read, but that the other has failed to write here.
	allowedUnaided
)

// admitReaders tells the other ranks how to find this process.
func (e *Endpoint) admitReaders() {
	atomic.StoreUint64(&e.mailbox.Self, uint64(uintptr(unsafe.Pointer(&e.mailbox.Self))))
	e.mailbox.PID.Store(int32(os.Getpid()))
	if e.SingleCopy && e.Job.Launcher != 0 {
		// Yama lets only ancestors read a process, unless it names another: here the launcher and its descendants.
		_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(e.Job.Launcher), 0, 0, 0)
	}
}

// Process gives a rank's process ID, and tells whether this process can read its memory.
func (e *Endpoint) Process(rank int) (pid int32, readable bool) {
	peer := &e.Job.Mailboxes[rank]
	if e.access[rank] == untried {
		e.access[rank] = forbidden
		if e.SingleCopy && canRead(peer) {
			e.access[rank] = allowed
		}
	}
	return peer.PID.Load(), e.access[rank] != forbidden
}

// canRead also proves that the process ID means the same here, which in another pid namespace it does not.
func canRead(peer *shm.Mailbox) bool {
	var found uint64
	into := unsafe.Slice((*byte)(unsafe.Pointer(&found)), unsafe.Sizeof(found))
	read := shm.ReadProcess(peer.PID.Load(), into, uintptr(peer.Self))
	return read && found == peer.Self
}

// copyFromSender reports false if the message must come through the ring. That includes a bad address on either
// side, so that the rank that owns it meets the fault and reports it.
func (e *Endpoint) copyFromSender(in *inbox, dst []byte, offer details) (copied bool) {
	if in.peerRank == e.rank {
		copy(dst, abi.Addr(offer.address).Bytes(len(dst)))
		return true
	}
	pid, readable := e.Process(in.peerRank)
	if !readable {
		return false
	}
	if e.isWorthSharing(in.peerRank, len(dst)) {
		return e.readShared(in, dst, offer)
	}
	return shm.ReadProcess(pid, dst, offer.address)
}

// acceptsWritesFrom is true until a rank that this one can read has failed to write here.
func (e *Endpoint) acceptsWritesFrom(rank int) bool {
	_, readable := e.Process(rank)
	return readable && e.access[rank] == allowed && !e.Unaided
}

// push makes the receiver's copy for it, or else tells it to pull.
func (e *Endpoint) push(in *inbox, send *Request, answer details) {
	var delivered bool
	if flat, inHostMemory := send.buf.Flat(); inHostMemory {
		pid, reachable := e.Process(in.peerRank)
		delivered = reachable && shm.WriteProcess(pid, flat.Run(0, send.size), answer.address)
	} else {
		delivered = e.GPUPaths.Deliver(send.buf, in.takeTicket())
	}
	if !delivered {
		e.notify(in.peerRank, refusedFrame, answer.reply)
		return
	}
	send.offer = answer.reply
	e.submit(e.outbox(in.peerRank), send, takenFrame)
}
