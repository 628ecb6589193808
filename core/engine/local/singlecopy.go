package local

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
)

// access is whether this process may read a sender's memory. Containers and security modules often forbid it.
type access uint8

const (
	untried access = iota
	forbidden
	allowed
	// unaided is allowed, but the sender cannot help.
	unaided
)

// copyFromSender reports false if the message must come through the ring. That includes a bad address on either side,
// so that the rank that owns it meets the fault and reports it.
func (e *Engine) copyFromSender(in *inbox, dst []byte, offer details) bool {
	if in.rank == e.rank {
		copy(dst, abi.Addr(offer.address).Bytes(len(dst)))
		return true
	}
	if !e.mayReach(in.rank) {
		return false
	}
	if o := e.outbox(in.rank); len(dst) >= sharedFrom && e.access[in.rank] == allowed && e.sending == 0 && !e.job.Crowded && !e.options.Unaided && o.backlog.empty() {
		if c := o.vacant(); c != nil {
			return e.readShared(in, o, c, dst, offer)
		}
	}
	return copyProcess(unix.SYS_PROCESS_VM_READV, in.peer.PID.Load(), dst, offer.address)
}

func (e *Engine) mayReach(rank int) bool {
	if e.access[rank] == untried {
		e.access[rank] = forbidden
		var self uint64
		peer, probe := &e.job.Mailboxes[rank], unsafe.Slice((*byte)(unsafe.Pointer(&self)), 8)
		if e.options.SingleCopy && copyProcess(unix.SYS_PROCESS_VM_READV, peer.PID.Load(), probe, uintptr(peer.Self)) && self == peer.Self {
			e.access[rank] = allowed
		}
	}
	return e.access[rank] >= allowed
}

// copyProcess reads or writes another process, as the system call says.
func copyProcess(call uintptr, pid int32, own []byte, address uintptr) bool {
	// The kernel moves under 2 GiB at a time.
	for len(own) > 0 {
		local := unix.Iovec{Base: &own[0], Len: uint64(len(own))}
		remote := unix.RemoteIovec{Base: address, Len: len(own)}
		n, _, errno := unix.Syscall6(call, uintptr(pid),
			uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
		if errno != 0 || n == 0 {
			return false
		}
		own, address = own[n:], address+n
	}
	return true
}
