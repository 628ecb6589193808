// Package reduce holds the kernels of the predefined operations.
package reduce

import (
	"unsafe"

	"rankyoke/core/abi"
	"rankyoke/core/datatype"
)

// Kernel sets dst[i] = a[i] op b[i] over len(dst) bytes, where a comes from the lower ranks. dst may be a or b.
type Kernel func(dst, a, b []byte)

// Op is an operation, bound to a datatype.
type Op struct {
	Handle  abi.Op
	Combine Kernel
}

// Operations have handles in [firstOp, firstOp+32).
const firstOp = abi.OpNull

// kernels is one type's kernels, by operation.
type kernels [32]Kernel

func (k *kernels) set(op abi.Op, kernel Kernel) { k[op-firstOp] = kernel }

// table holds the kernels by family and element size.
var table [datatype.RealReal + 1][33]*kernels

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

// Lookup binds op to a type. It reports false if the type has no such operation.
func Lookup(op abi.Op, t *datatype.Type) (Op, bool) {
	k := table[t.Family][t.Size]
	if k == nil || op-firstOp >= abi.Op(len(k)) {
		return Op{}, false
	}
	kernel := k[op-firstOp]
	return Op{op, kernel}, kernel != nil
}

// For lists the operations that a type has.
func For(t *datatype.Type) []abi.Op {
	var ops []abi.Op
	for op := firstOp; op < firstOp+abi.Op(len(kernels{})); op++ {
		if _, ok := Lookup(op, t); ok {
			ops = append(ops, op)
		}
	}
	return ops
}

// operands views the three buffers of a kernel as elements.
func operands[T any](dst, a, b []byte) (z, x, y []T) {
	var element T
	n := len(dst) / int(unsafe.Sizeof(element))
	view := func(bytes []byte) []T {
		return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes[:len(dst)]))), n)
	}
	return view(dst), view(a), view(b)
}

// elementwise makes a kernel for a type that is too rare to deserve a loop of its own.
func elementwise[T any](combine func(x, y T) T) Kernel {
	return func(dst, a, b []byte) {
		z, x, y := operands[T](dst, a, b)
		for i := range z {
			z[i] = combine(x[i], y[i])
		}
	}
}
