package reduce

import "unsafe"

// Across combines one element from each of n places, stride bytes apart, in order. It gives what the Kernel would.
// A reduction of a single number is the commonest of all, and a call for each rank would be most of its time.
type Across func(dst, first unsafe.Pointer, n, stride int)

func nth[T any](first unsafe.Pointer, i, stride int) T { return *(*T)(unsafe.Add(first, i*stride)) }

func sumAcross[T number](dst, first unsafe.Pointer, n, stride int) {
	total := *(*T)(first)
	for i := 1; i < n; i++ {
		total += nth[T](first, i, stride)
	}
	*(*T)(dst) = total
}

func leastAcross[T ordered](dst, first unsafe.Pointer, n, stride int) {
	x := *(*T)(first)
	for i := 1; i < n; i++ {
		y := nth[T](first, i, stride)
		x = pick(x < y, x, y)
	}
	*(*T)(dst) = x
}

func greatestAcross[T ordered](dst, first unsafe.Pointer, n, stride int) {
	x := *(*T)(first)
	for i := 1; i < n; i++ {
		y := nth[T](first, i, stride)
		x = pick(x > y, x, y)
	}
	*(*T)(dst) = x
}
