package reduce

import (
	"golang.org/x/sys/cpu"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

type vectorKernel func(dst, a, b *byte, n int)

// defineVector puts AVX2 in front of the portable kernels, which keep the last few elements.
func defineVector() {
	if !cpu.X86.HasAVX2 {
		return
	}
	for _, row := range []struct {
		family              datatype.Family
		size                int
		sum, prod, min, max vectorKernel
	}{
		{datatype.Real, 4, addF32, mulF32, minF32, maxF32},
		{datatype.Real, 8, addF64, mulF64, minF64, maxF64},
		{datatype.Complex, 8, addF32, nil, nil, nil},
		{datatype.Complex, 16, addF64, nil, nil, nil},
		{datatype.Signed, 1, add8, nil, minI8, maxI8},
		{datatype.Signed, 2, add16, mul16, minI16, maxI16},
		{datatype.Signed, 4, add32, mul32, minI32, maxI32},
		{datatype.Signed, 8, add64, nil, nil, nil},
		{datatype.Unsigned, 1, add8, nil, minU8, maxU8},
		{datatype.Unsigned, 2, add16, mul16, minU16, maxU16},
		{datatype.Unsigned, 4, add32, mul32, minU32, maxU32},
		{datatype.Unsigned, 8, add64, nil, nil, nil},
		{datatype.Bits, 1, nil, nil, nil, nil},
	} {
		k := kernelsOf(row.family, row.size)
		k.accelerate(abi.OpSum, row.sum)
		k.accelerate(abi.OpProd, row.prod)
		k.accelerate(abi.OpMin, row.min)
		k.accelerate(abi.OpMax, row.max)
		k.accelerate(abi.OpBand, andBits)
		k.accelerate(abi.OpBor, orBits)
		k.accelerate(abi.OpBxor, xorBits)
	}
}

func (k *kernels) accelerate(op abi.Op, vector vectorKernel) {
	portable := k[op-firstOp].short
	if portable == nil || vector == nil {
		return
	}
	k[op-firstOp].long = func(dst, a, b []byte) {
		n := len(dst) &^ (vectorBytes - 1)
		if n > 0 {
			vector(&dst[0], &a[:n][0], &b[:n][0], n)
		}
		if n < len(dst) {
			portable(dst[n:], a[n:], b[n:])
		}
	}
}

func addF32(dst, a, b *byte, n int)
func addF64(dst, a, b *byte, n int)
func mulF32(dst, a, b *byte, n int)
func mulF64(dst, a, b *byte, n int)
func minF32(dst, a, b *byte, n int)
func minF64(dst, a, b *byte, n int)
func maxF32(dst, a, b *byte, n int)
func maxF64(dst, a, b *byte, n int)
func add8(dst, a, b *byte, n int)
func add16(dst, a, b *byte, n int)
func add32(dst, a, b *byte, n int)
func add64(dst, a, b *byte, n int)
func mul16(dst, a, b *byte, n int)
func mul32(dst, a, b *byte, n int)
func minI8(dst, a, b *byte, n int)
func minI16(dst, a, b *byte, n int)
func minI32(dst, a, b *byte, n int)
func maxI8(dst, a, b *byte, n int)
func maxI16(dst, a, b *byte, n int)
func maxI32(dst, a, b *byte, n int)
func minU8(dst, a, b *byte, n int)
func minU16(dst, a, b *byte, n int)
func minU32(dst, a, b *byte, n int)
func maxU8(dst, a, b *byte, n int)
func maxU16(dst, a, b *byte, n int)
func maxU32(dst, a, b *byte, n int)
func andBits(dst, a, b *byte, n int)
func orBits(dst, a, b *byte, n int)
func xorBits(dst, a, b *byte, n int)
