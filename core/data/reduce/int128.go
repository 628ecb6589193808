package reduce

import (
	"math/bits"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// int128 is Fortran's INTEGER16 and LOGICAL16.
type int128 struct{ low, high uint64 }

func (x int128) less(y int128) bool {
	return int64(x.high) < int64(y.high) || x.high == y.high && x.low < y.low
}

func defineInt128() {
	k := kernelsOf(datatype.Signed, 16)
	k.set(abi.OpSum, elementwise(func(x, y int128) int128 {
		low, carry := bits.Add64(x.low, y.low, 0)
		return int128{low: low, high: x.high + y.high + carry}
	}))
	k.set(abi.OpProd, elementwise(func(x, y int128) int128 {
		high, low := bits.Mul64(x.low, y.low)
		return int128{low: low, high: high + x.low*y.high + x.high*y.low}
	}))
	k.set(abi.OpMin, elementwise(func(x, y int128) int128 { return pick(x.less(y), x, y) }))
	k.set(abi.OpMax, elementwise(func(x, y int128) int128 { return pick(y.less(x), x, y) }))
	defineBitwise[uint64](k)
	defineTruth(k, int128{low: 1})
	defineTruth(kernelsOf(datatype.Logical, 16), int128{low: 1})
}
