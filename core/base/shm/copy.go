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

const (
	// Up to so many bytes, Go's copy has no loop.
	shortCopy = 128
	// From so many, it leaves the work to the processor's string instruction.
	longCopy = 2 << 10
)

// Copy fills dst from src, either of which another core may have used last. Go's own loop starts at the end, and
// between cores takes up to half as long again as one that goes straight through.
func Copy(dst, src []byte) {
	if len(dst) > shortCopy && len(dst) < longCopy {
		Overwrite(dst, src)
		return
	}
	copy(dst, src)
}

// Overwrite fills dst from src, and takes each of dst's cache lines from its readers a little before it is needed.
func Overwrite(dst, src []byte) {
	n := len(dst)
	to := unsafe.Pointer(unsafe.SliceData(dst))
	from := unsafe.Pointer(unsafe.SliceData(src[:n]))
	overlap := uintptr(to)-uintptr(from) < uintptr(n) || uintptr(from)-uintptr(to) < uintptr(n)
	if n <= shortCopy || overlap || !canCopyForward {
		copy(dst, src)
		return
	}
	copyForward(to, from, n)
}
