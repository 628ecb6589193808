package shm

import "unsafe"

// CopySmall copies a few bytes. One number, which is the commonest payload of all,
// takes no call, and so spills no registers between the stores to a cache line that another core is watching.
func CopySmall(to, from unsafe.Pointer, n int) {
	switch n {
	case 8:
		*(*[8]byte)(to) = *(*[8]byte)(from)
	case 4:
		*(*[4]byte)(to) = *(*[4]byte)(from)
	default:
		copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
	}
}
