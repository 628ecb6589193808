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

// CopyAcross is CopySmall to a pair of cache lines of which another core is watching the first. near is how much of
// the data goes there, and is less than n. That part is written last, so the watcher cannot take the line back while
// the stores wait for the other.
func CopyAcross(to, from unsafe.Pointer, n, near int) {
	Claim(unsafe.Add(to, near-Line), LinePair)
	dst := unsafe.Slice((*byte)(to), n)
	src := unsafe.Slice((*byte)(from), n)
	copy(dst[near:], src[near:])
	copy(dst[:near], src)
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
	if !suitsOwnLoops(dst, src) {
		copy(dst, src)
		return
	}
	copyForward(&dst[0], &src[0], len(dst))
}

// Stream fills dst from src, and leaves it out of the caches. That saves reading what is about to be overwritten,
// and is for a result so large that it would not stay there.
func Stream(dst, src []byte) {
	if !suitsOwnLoops(dst, src) {
		copy(dst, src)
		return
	}
	// Only whole lines can pass the caches by.
	from := int(-uintptr(unsafe.Pointer(&dst[0])) % Line)
	to := from + (len(dst)-from)/Line*Line
	copy(dst[:from], src)
	streamLines(&dst[from], &src[from], to-from)
	copy(dst[to:], src[to:])
}

// suitsOwnLoops holds for runs that are apart, and that have a whole cache line.
func suitsOwnLoops(dst, src []byte) bool {
	n := len(dst)
	if n <= shortCopy || !hasOwnLoops {
		return false
	}
	to := uintptr(unsafe.Pointer(&dst[0]))
	from := uintptr(unsafe.Pointer(&src[:n][0]))
	return to-from >= uintptr(n) && from-to >= uintptr(n)
}
