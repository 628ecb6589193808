// Package extended combines long doubles and quadruple-precision reals. Go has neither, so the arithmetic is C's.
// extended.c has the loops, and this file calls them.
package extended

// #include "extended.h"
import "C"

import "rankyoke/core/base/abi"

// Format is a kind of real number.
type Format = C.enum_extended_format

// The formats are C's long double and IEEE quadruple precision.
const (
	LongDouble = C.EXTENDED_LONG_DOUBLE
	Quadruple  = C.EXTENDED_QUADRUPLE
)

// Op is an operation on one of the two formats.
type Op = C.enum_extended_op

// The operations. The last three work on elements of twice the size.
const (
	Sum         = C.EXTENDED_SUM
	Prod        = C.EXTENDED_PROD
	Min         = C.EXTENDED_MIN
	Max         = C.EXTENDED_MAX
	ComplexProd = C.EXTENDED_COMPLEX_PROD
	Minloc      = C.EXTENDED_MINLOC
	Maxloc      = C.EXTENDED_MAXLOC
)

// Kernel returns the loop for an operation on a format.
func Kernel(format Format, op Op) func(dst, a, b []byte) {
	return func(dst, a, b []byte) {
		// Touch the ends here, where a bad address becomes a report and not a crash.
		probe(dst)
		probe(a[:len(dst)])
		probe(b[:len(dst)])
		C.extended_combine(format, op, address(dst), address(a), address(b), C.size_t(len(dst)))
	}
}

//go:noinline
func probe(bytes []byte) byte {
	if len(bytes) == 0 {
		return 0
	}
	return bytes[0] | bytes[len(bytes)-1]
}

func address(bytes []byte) C.uintptr_t { return C.uintptr_t(abi.AddrOf(bytes)) }
