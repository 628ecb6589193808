package local

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/abi"
)

// access is whether this process may read a sender's memory. Containers and security modules often forbid it.
type access uint8

const (
	untried access = iota
	allowed
	forbidden
)

// copyFromSender reports false if the message must come through the ring. That includes a bad address on either side,
// so that the rank that owns it meets the fault and reports it.
func (e *Engine) copyFromSender(in *inbox, dst []byte, address uintptr) bool {
	if in.rank == e.rank {
		copy(dst, abi.Addr(address).Bytes(len(dst)))
		return true
	}
	pid := in.peer.PID.Load()
	if in.access == untried {
		in.access = forbidden
		var self uint64
		if e.options.SingleCopy && readProcess(pid, unsafe.Slice((*byte)(unsafe.Pointer(&self)), 8), uintptr(in.peer.Self)) && self == in.peer.Self {
			in.access = allowed
		}
	}
	return in.access == allowed && readProcess(pid, dst, address)
}

func readProcess(pid int32, dst []byte, address uintptr) bool {
	// The kernel moves under 2 GiB at a time.
	for len(dst) > 0 {
		local := unix.Iovec{Base: &dst[0], Len: uint64(len(dst))}
		remote := unix.RemoteIovec{Base: address, Len: len(dst)}
		n, _, errno := unix.Syscall6(unix.SYS_PROCESS_VM_READV, uintptr(pid),
			uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
		if errno != 0 || n == 0 {
			return false
		}
		dst, address = dst[n:], address+n
	}
	return true
}
