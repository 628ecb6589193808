package reduce

import (
	"unsafe"

	"rankyoke/core/base/abi"
)

// Across sets dst to the combination, in order, of the bytes at an offset in two or more inputs. It gives what the
// Kernel would, but in one call and one pass, so that the cache misses on all the inputs overlap.
// dst may be that part of any input.
type Across func(dst []byte, inputs []abi.Addr, offset int)

func elementAt[T any](input abi.Addr, offset int) T {
	return *abi.Ptr[T](input + abi.Addr(offset)).Ref()
}

func sumAcross[T number](dst []byte, inputs []abi.Addr, offset int) {
	z := elements[T](dst, len(dst))
	for i := range z {
		x := elementAt[T](inputs[0], offset)
		for _, input := range inputs[1:] {
			x += elementAt[T](input, offset)
		}
		z[i] = x
		offset += int(unsafe.Sizeof(x))
	}
}

func leastAcross[T ordered](dst []byte, inputs []abi.Addr, offset int) {
	z := elements[T](dst, len(dst))
	for i := range z {
		x := elementAt[T](inputs[0], offset)
		for _, input := range inputs[1:] {
			y := elementAt[T](input, offset)
			x = pick(x < y, x, y)
		}
		z[i] = x
		offset += int(unsafe.Sizeof(x))
	}
}

func greatestAcross[T ordered](dst []byte, inputs []abi.Addr, offset int) {
	z := elements[T](dst, len(dst))
	for i := range z {
		x := elementAt[T](inputs[0], offset)
		for _, input := range inputs[1:] {
			y := elementAt[T](input, offset)
			x = pick(x > y, x, y)
		}
		z[i] = x
		offset += int(unsafe.Sizeof(x))
	}
}
