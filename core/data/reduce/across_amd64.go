package reduce

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// vectorAcross is Across for n bytes, a multiple of acrossBytes.
type vectorAcross func(dst *byte, n int, inputs []abi.Addr, offset int)

// defineVectorAcross puts AVX2 in front of the portable loops of the common types.
func defineVectorAcross() {
	for _, row := range []struct {
		family        datatype.Family
		size          int
		sum, min, max vectorAcross
	}{
		{family: datatype.Real, size: 4, sum: addF32Across, min: minF32Across, max: maxF32Across},
		{family: datatype.Real, size: 8, sum: addF64Across, min: minF64Across, max: maxF64Across},
		{family: datatype.Complex, size: 8, sum: addF32Across},
		{family: datatype.Complex, size: 16, sum: addF64Across},
		{family: datatype.Signed, size: 1, sum: add8Across},
		{family: datatype.Signed, size: 2, sum: add16Across},
		{family: datatype.Signed, size: 4, sum: add32Across, min: minI32Across, max: maxI32Across},
		{family: datatype.Signed, size: 8, sum: add64Across},
		{family: datatype.Unsigned, size: 1, sum: add8Across},
		{family: datatype.Unsigned, size: 2, sum: add16Across},
		{family: datatype.Unsigned, size: 4, sum: add32Across},
		{family: datatype.Unsigned, size: 8, sum: add64Across},
	} {
		k := kernelsOf(row.family, row.size)
		k.accelerateAcross(abi.OpSum, row.sum)
		k.accelerateAcross(abi.OpMin, row.min)
		k.accelerateAcross(abi.OpMax, row.max)
	}
}

func (k *kernels) accelerateAcross(op abi.Op, vector vectorAcross) {
	if vector == nil {
		return
	}
	portable := k.of(op).across
	k.of(op).longAcross = func(dst []byte, inputs []abi.Addr, offset int) {
		n := len(dst) &^ (acrossBytes - 1)
		if n > 0 {
			vector(&dst[0], n, inputs, offset)
		}
		if n < len(dst) {
			portable(dst[n:], inputs, offset+n)
		}
	}
}

// These are in across_amd64.s.

func addF32Across(dst *byte, n int, inputs []abi.Addr, offset int)
func addF64Across(dst *byte, n int, inputs []abi.Addr, offset int)
func minF32Across(dst *byte, n int, inputs []abi.Addr, offset int)
func minF64Across(dst *byte, n int, inputs []abi.Addr, offset int)
func maxF32Across(dst *byte, n int, inputs []abi.Addr, offset int)
func maxF64Across(dst *byte, n int, inputs []abi.Addr, offset int)
func add8Across(dst *byte, n int, inputs []abi.Addr, offset int)
func add16Across(dst *byte, n int, inputs []abi.Addr, offset int)
func add32Across(dst *byte, n int, inputs []abi.Addr, offset int)
func add64Across(dst *byte, n int, inputs []abi.Addr, offset int)
func minI32Across(dst *byte, n int, inputs []abi.Addr, offset int)
func maxI32Across(dst *byte, n int, inputs []abi.Addr, offset int)
