package reduce

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce/extended"
)

func defineExtended() {
	defineFormat(extended.LongDouble, kernelsOf(datatype.LongDouble, 16), kernelsOf(datatype.LongDoubleComplex, 32))
	defineFormat(extended.Quadruple, kernelsOf(datatype.Real, 16), kernelsOf(datatype.Complex, 32))
	pairs := kernelsOf(datatype.LongDoubleInt, 32)
	pairs.set(abi.OpMinloc, extended.Kernel(extended.LongDouble, extended.Minloc))
	pairs.set(abi.OpMaxloc, extended.Kernel(extended.LongDouble, extended.Maxloc))
}

func defineFormat(format extended.Format, reals, complexes *kernels) {
	reals.set(abi.OpSum, extended.Kernel(format, extended.Sum))
	reals.set(abi.OpProd, extended.Kernel(format, extended.Prod))
	reals.set(abi.OpMin, extended.Kernel(format, extended.Min))
	reals.set(abi.OpMax, extended.Kernel(format, extended.Max))
	complexes.set(abi.OpSum, extended.Kernel(format, extended.Sum))
	complexes.set(abi.OpProd, extended.Kernel(format, extended.ComplexProd))
}
