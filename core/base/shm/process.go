package shm

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ReadProcess fills own from an address in another process. It reports false if the system forbids that,
// or if an address on either side is bad.
func ReadProcess(pid int32, own []byte, address uintptr) bool {
	return copyProcess(unix.SYS_PROCESS_VM_READV, pid, own, address)
}

// WriteProcess is the reverse of ReadProcess.
func WriteProcess(pid int32, own []byte, address uintptr) bool {
	return copyProcess(unix.SYS_PROCESS_VM_WRITEV, pid, own, address)
}

// briefCopy is over so soon that Go's scheduler need not be told.
const briefCopy = 64 << 10

func copyProcess(call uintptr, pid int32, own []byte, address uintptr) bool {
	// The kernel moves under 2 GiB at a time.
	for len(own) > 0 {
		local := unix.Iovec{Base: &own[0], Len: uint64(len(own))}
		remote := unix.RemoteIovec{Base: address, Len: len(own)}
		var n uintptr
		var errno syscall.Errno
		if len(own) <= briefCopy {
			n, _, errno = syscall.RawSyscall6(call, uintptr(pid),
				uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
		} else {
			n, _, errno = syscall.Syscall6(call, uintptr(pid),
				uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
		}
		if errno != 0 || n == 0 {
			return false
		}
		own = own[n:]
		address += n
	}
	return true
}
