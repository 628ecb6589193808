package reduce

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce/extended"
)

func defineExtended() {
	define := func(quad bool, reals, complexes *kernels) {
		reals.set(abi.OpSum, extended.Kernel(quad, extended.Sum))
		reals.set(abi.OpProd, extended.Kernel(quad, extended.Prod))
		reals.set(abi.OpMin, extended.Kernel(quad, extended.Min))
		reals.set(abi.OpMax, extended.Kernel(quad, extended.Max))
		complexes.set(abi.OpSum, extended.Kernel(quad, extended.Sum))
		complexes.set(abi.OpProd, extended.Kernel(quad, extended.ComplexProd))
	}
	define(false, kernelsOf(datatype.LongDouble, 16), kernelsOf(datatype.LongDoubleComplex, 32))
	define(true, kernelsOf(datatype.Real, 16), kernelsOf(datatype.Complex, 32))
	pairs := kernelsOf(datatype.LongDoubleInt, 32)
	pairs.set(abi.OpMinloc, extended.Kernel(false, extended.Minloc))
	pairs.set(abi.OpMaxloc, extended.Kernel(false, extended.Maxloc))
}
