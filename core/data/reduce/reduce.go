// Package reduce holds the kernels of the predefined operations.
//
//	reduce.go                    the table of kernels, by type and operation
//	portable.go                  kernels for Go's own types
//	int128.go, half.go           kernels for INTEGER16 and REAL2
//	extended.go, extended/       kernels for long double and REAL16, which are in C
//	vector_amd64.go, .s          AVX2 in front of the portable kernels
//	across*.go, .s               loops that combine every rank's input in one pass
package reduce

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// Kernel sets dst[i] = a[i] op b[i] over len(dst) bytes, where a comes from the lower ranks. dst may be a or b.
type Kernel func(dst, a, b []byte)

// Op is an operation, bound to a datatype.
type Op struct {
	Handle  abi.Op
	Combine Kernel
	// Across is nil unless the operation has such a loop, and that beats Combine for data of this size.
	Across Across
	Nature
}

// Nature is apart so that an Op has four fields, which the compiler then keeps in registers.
type Nature struct {
	// Own marks an operation of the program's. It must be given whole elements of the datatype, whatever their size.
	Own, Commutes bool
}

// Operations have handles in [firstOp, firstOp+32).
const firstOp = abi.OpNull

// kernels is one type's kernels, by operation.
type kernels [32]variants

// variants are the kernels of one operation on one type.
type variants struct {
	// long is for data of at least vectorBytes, and short for less.
	short, long Kernel
	// longAcross, if there is one, is for data of at least acrossBytes.
	across, longAcross Across
}

const (
	vectorBytes    = 128
	acrossBytes    = 16
	largestElement = 32
)

func (k *kernels) of(op abi.Op) *variants { return &k[op-firstOp] }

func (k *kernels) set(op abi.Op, kernel Kernel) {
	k.of(op).short = kernel
	k.of(op).long = kernel
}

// table holds the kernels by family and element size.
var table [datatype.Families][largestElement + 1]*kernels

func kernelsOf(family datatype.Family, size int) *kernels {
	if table[family][size] == nil {
		table[family][size] = new(kernels)
	}
	return table[family][size]
}

func init() {
	definePortable()
	defineInt128()
	defineHalf()
	defineExtended()
	defineVector()
}

// Lookup binds op to a predefined type, for a reduction of about so many bytes.
// It reports false if the type has no such operation.
func Lookup(op abi.Op, t *datatype.Type, bytes int) (Op, bool) {
	k := table[t.Family][t.Extent]
	if k == nil || op-firstOp >= abi.Op(len(k)) {
		return Op{}, false
	}
	found := k.of(op)
	bound := Op{Handle: op, Combine: found.long, Nature: Nature{Commutes: true}}
	if bytes < vectorBytes {
		bound.Combine = found.short
		bound.Across = found.across
	}
	if bytes >= acrossBytes && found.longAcross != nil {
		bound.Across = found.longAcross
	}
	return bound, bound.Combine != nil
}

// KernelFor is Lookup's Combine alone, or nil. A small accumulation would notice the time that Lookup takes.
func KernelFor(op abi.Op, t *datatype.Type, bytes int) Kernel {
	k := table[t.Family][t.Extent]
	switch {
	case k == nil || op-firstOp >= abi.Op(len(k)):
		return nil
	case bytes < vectorBytes:
		return k.of(op).short
	}
	return k.of(op).long
}

// For lists the operations that a type has.
func For(t *datatype.Type) []abi.Op {
	var ops []abi.Op
	for op := firstOp; op < firstOp+abi.Op(len(kernels{})); op++ {
		if _, ok := Lookup(op, t, 0); ok {
			ops = append(ops, op)
		}
	}
	return ops
}

// elements views the first n bytes of a buffer as elements.
func elements[T any](bytes []byte, n int) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes[:n]))), uintptr(n)/unsafe.Sizeof(element))
}

// elementwise makes a kernel for a type that is too rare to deserve a loop of its own.
func elementwise[T any](combine func(x, y T) T) Kernel {
	return func(dst, a, b []byte) {
		z, x, y := elements[T](dst, len(dst)), elements[T](a, len(dst)), elements[T](b, len(dst))
		for i := range z {
			z[i] = combine(x[i], y[i])
		}
	}
}
