package shm

import "unsafe"

// Go's own copy is used until another can be measured on this architecture.
const canCopyForward = false

func copyForward(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
}
