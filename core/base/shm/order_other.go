//go:build !amd64

package shm

import (
	"sync/atomic"
	"unsafe"

	"rankyoke/core/base/abi"
)

// Publish stores v after all earlier reads and writes.
func Publish[T uint32 | uint64](p *T, v T) {
	if unsafe.Sizeof(v) == 4 {
		atomic.StoreUint32((*uint32)(unsafe.Pointer(p)), uint32(v))
	} else {
		atomic.StoreUint64((*uint64)(unsafe.Pointer(p)), uint64(v))
	}
}

// Relax tells the core that the caller is spinning.
func Relax() {}

// Fetch is a hint about cache lines, which is left out on this architecture.
func Fetch(unsafe.Pointer, int) {}

// Claim is left out too.
func Claim(unsafe.Pointer, int) {}

// FetchEach is left out too.
func FetchEach(abi.Addr, int, int, int) {}
