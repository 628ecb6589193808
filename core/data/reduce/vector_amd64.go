package reduce

import (
	"golang.org/x/sys/cpu"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// vectorKernel combines n bytes, a positive multiple of vectorBytes.
type vectorKernel func(dst, a, b *byte, n int)

// defineVector puts AVX2 in front of the portable kernels, which keep the last few elements.
func defineVector() {
	if !cpu.X86.HasAVX2 {
		return
	}
	defineVectorAcross()
	for _, row := range []struct {
		family              datatype.Family
		size                int
		sum, prod, min, max vectorKernel
	}{
		{family: datatype.Real, size: 4, sum: addF32, prod: mulF32, min: minF32, max: maxF32},
		{family: datatype.Real, size: 8, sum: addF64, prod: mulF64, min: minF64, max: maxF64},
		{family: datatype.Complex, size: 8, sum: addF32},
		{family: datatype.Complex, size: 16, sum: addF64},
		{family: datatype.Signed, size: 1, sum: add8, min: minI8, max: maxI8},
		{family: datatype.Signed, size: 2, sum: add16, prod: mul16, min: minI16, max: maxI16},
		{family: datatype.Signed, size: 4, sum: add32, prod: mul32, min: minI32, max: maxI32},
		{family: datatype.Signed, size: 8, sum: add64},
		{family: datatype.Unsigned, size: 1, sum: add8, min: minU8, max: maxU8},
		{family: datatype.Unsigned, size: 2, sum: add16, prod: mul16, min: minU16, max: maxU16},
		{family: datatype.Unsigned, size: 4, sum: add32, prod: mul32, min: minU32, max: maxU32},
		{family: datatype.Unsigned, size: 8, sum: add64},
		{family: datatype.Bits, size: 1},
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
	portable := k.of(op).short
	if portable == nil || vector == nil {
		return
	}
	k.of(op).long = func(dst, a, b []byte) {
		n := len(dst) &^ (vectorBytes - 1)
		if n > 0 {
			vector(&dst[0], &a[:n][0], &b[:n][0], n)
		}
		if n < len(dst) {
			portable(dst[n:], a[n:], b[n:])
		}
	}
}

// These are in vector_amd64.s.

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
