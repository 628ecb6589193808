package shm

import (
	"sync/atomic"
	"unsafe"
)

// Publish stores v after all earlier reads and writes.
func Publish[T uint32 | uint64](p *T, v T) {
	if unsafe.Sizeof(v) == 4 {
		atomic.StoreUint32((*uint32)(unsafe.Pointer(p)), uint32(v))
	} else {
		atomic.StoreUint64((*uint64)(unsafe.Pointer(p)), uint64(v))
	}
}
