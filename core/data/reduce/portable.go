package reduce

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	ordered interface{ integer | float32 | float64 }
	number  interface {
		ordered | complex64 | complex128
	}
)

func definePortable() {
	defineInteger[int8](kernelsOf(datatype.Signed, 1))
	defineInteger[int16](kernelsOf(datatype.Signed, 2))
	defineInteger[int32](kernelsOf(datatype.Signed, 4))
	defineInteger[int64](kernelsOf(datatype.Signed, 8))
	defineInteger[uint8](kernelsOf(datatype.Unsigned, 1))
	defineInteger[uint16](kernelsOf(datatype.Unsigned, 2))
	defineInteger[uint32](kernelsOf(datatype.Unsigned, 4))
	defineInteger[uint64](kernelsOf(datatype.Unsigned, 8))
	defineBitwise[uint8](kernelsOf(datatype.Bits, 1))
	defineLogical[uint8](kernelsOf(datatype.Logical, 1))
	defineLogical[uint16](kernelsOf(datatype.Logical, 2))
	defineLogical[uint32](kernelsOf(datatype.Logical, 4))
	defineLogical[uint64](kernelsOf(datatype.Logical, 8))
	defineOrdered[float32](kernelsOf(datatype.Real, 4))
	defineOrdered[float64](kernelsOf(datatype.Real, 8))
	defineNumber[complex64](kernelsOf(datatype.Complex, 8))
	defineNumber[complex128](kernelsOf(datatype.Complex, 16))
	kernelsOf(datatype.Complex, 8).set(abi.OpProd, elementwise(multiplyComplex64))
	definePair[float32, int32](kernelsOf(datatype.FloatInt, 8))
	definePair[float64, int32](kernelsOf(datatype.DoubleInt, 16))
	definePair[int64, int32](kernelsOf(datatype.LongInt, 16))
	definePair[int32, int32](kernelsOf(datatype.IntInt, 8))
	definePair[int16, int32](kernelsOf(datatype.ShortInt, 8))
	definePair[float32, float32](kernelsOf(datatype.RealReal, 8))
	definePair[float64, float64](kernelsOf(datatype.RealReal, 16))
}

// multiplyComplex64 rounds each product, as C and Fortran do. Go's own operator works in double precision.
func multiplyComplex64(x, y complex64) complex64 {
	realPart := float32(real(x)*real(y)) - float32(imag(x)*imag(y))
	imaginaryPart := float32(real(x)*imag(y)) + float32(imag(x)*real(y))
	return complex(realPart, imaginaryPart)
}

func defineNumber[T number](k *kernels) {
	k.of(abi.OpSum).across = sumAcross[T]
	k.set(abi.OpSum, sum[T])
	k.set(abi.OpProd, product[T])
}

func defineOrdered[T ordered](k *kernels) {
	k.of(abi.OpMin).across = leastAcross[T]
	k.of(abi.OpMax).across = greatestAcross[T]
	defineNumber[T](k)
	k.set(abi.OpMin, least[T])
	k.set(abi.OpMax, greatest[T])
}

func sum[T number](dst, a, b []byte) {
	z, x, y := elements[T](dst, len(dst)), elements[T](a, len(dst)), elements[T](b, len(dst))
	for i := range z {
		z[i] = x[i] + y[i]
	}
}

func product[T number](dst, a, b []byte) {
	z, x, y := elements[T](dst, len(dst)), elements[T](a, len(dst)), elements[T](b, len(dst))
	for i := range z {
		z[i] = x[i] * y[i]
	}
}

// least gives the later value where neither is less, as with a NaN or zeros of both signs.
// The vector instructions do the same.
func least[T ordered](dst, a, b []byte) {
	z, x, y := elements[T](dst, len(dst)), elements[T](a, len(dst)), elements[T](b, len(dst))
	for i := range z {
		z[i] = pick(x[i] < y[i], x[i], y[i])
	}
}

func greatest[T ordered](dst, a, b []byte) {
	z, x, y := elements[T](dst, len(dst)), elements[T](a, len(dst)), elements[T](b, len(dst))
	for i := range z {
		z[i] = pick(x[i] > y[i], x[i], y[i])
	}
}

func defineInteger[T integer](k *kernels) {
	defineOrdered[T](k)
	defineBitwise[T](k)
	defineLogical[T](k)
}

func defineBitwise[T integer](k *kernels) {
	k.set(abi.OpBand, elementwise(func(x, y T) T { return x & y }))
	k.set(abi.OpBor, elementwise(func(x, y T) T { return x | y }))
	k.set(abi.OpBxor, elementwise(func(x, y T) T { return x ^ y }))
}

func defineLogical[T integer](k *kernels) { defineTruth(k, T(1)) }

// defineTruth defines the logical operations for a type in which yes is true and zero is false.
func defineTruth[T comparable](k *kernels, yes T) {
	var no T
	k.set(abi.OpLand, elementwise(func(x, y T) T { return pick(x != no && y != no, yes, no) }))
	k.set(abi.OpLor, elementwise(func(x, y T) T { return pick(x != no || y != no, yes, no) }))
	k.set(abi.OpLxor, elementwise(func(x, y T) T { return pick((x != no) != (y != no), yes, no) }))
}

type pair[V, I ordered] struct {
	value V
	index I
}

func definePair[V, I ordered](k *kernels) {
	k.set(abi.OpMinloc, elementwise(func(x, y pair[V, I]) pair[V, I] {
		return pick(x.value < y.value || x.value == y.value && x.index < y.index, x, y)
	}))
	k.set(abi.OpMaxloc, elementwise(func(x, y pair[V, I]) pair[V, I] {
		return pick(x.value > y.value || x.value == y.value && x.index < y.index, x, y)
	}))
}

// pick is C's conditional operator.
func pick[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}
