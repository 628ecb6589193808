package reduce

import (
	"github.com/x448/float16"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// half is Fortran's REAL2. Single precision is wide enough that rounding through it changes no sum or product.
type half = float16.Float16

func addHalf(x, y half) half { return float16.Fromfloat32(x.Float32() + y.Float32()) }
func subHalf(x, y half) half { return float16.Fromfloat32(x.Float32() - y.Float32()) }
func mulHalf(x, y half) half { return float16.Fromfloat32(x.Float32() * y.Float32()) }

func defineHalf() {
	k := kernelsOf(datatype.Real, 2)
	k.set(abi.OpSum, elementwise(addHalf))
	k.set(abi.OpProd, elementwise(mulHalf))
	k.set(abi.OpMin, elementwise(func(x, y half) half { return pick(x.Float32() < y.Float32(), x, y) }))
	k.set(abi.OpMax, elementwise(func(x, y half) half { return pick(x.Float32() > y.Float32(), x, y) }))

	k = kernelsOf(datatype.Complex, 4)
	k.set(abi.OpSum, elementwise(addHalf))
	k.set(abi.OpProd, elementwise(func(x, y [2]half) [2]half {
		realPart := subHalf(mulHalf(x[0], y[0]), mulHalf(x[1], y[1]))
		imaginaryPart := addHalf(mulHalf(x[0], y[1]), mulHalf(x[1], y[0]))
		return [2]half{realPart, imaginaryPart}
	}))
}
