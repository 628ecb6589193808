package reduce

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// eachKernel visits every predefined type with each of its operations.
func eachKernel(visit func(element *datatype.Type, op abi.Op)) {
	for handle := abi.TypeNull; handle < abi.TypeNull+256; handle++ {
		element := datatype.Lookup(handle)
		if element == nil {
			continue
		}
		for _, op := range For(element) {
			visit(element, op)
		}
	}
}

// randomBytes include NaNs, infinities and subnormals.
func randomBytes(random *rand.ChaCha8, size int) []byte {
	bytes := make([]byte, size)
	_, _ = random.Read(bytes)
	return bytes
}

// avoidNaNs is for sums and products, because the payload of one of two NaNs depends on the instruction.
func avoidNaNs(op abi.Op, bytes []byte) {
	if op != abi.OpSum && op != abi.OpProd {
		return
	}
	for i := 3; i < len(bytes); i += 4 {
		bytes[i] &^= 0x40
	}
}

// hasPadding tells whether an element has bytes that a kernel may leave with any value.
func hasPadding(element *datatype.Type) bool {
	return !element.Plain || element.Family == datatype.LongDouble || element.Family == datatype.LongDoubleComplex
}

func TestVectorKernelsGiveThePortableBits(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	compared := 0
	eachKernel(func(element *datatype.Type, op abi.Op) {
		if hasPadding(element) {
			return
		}
		short, _ := Lookup(op, element, 0)
		long, _ := Lookup(op, element, vectorBytes)
		for _, size := range []int{0, 32, 128, 4096 + 96} {
			a, b := randomBytes(random, size), randomBytes(random, size)
			avoidNaNs(op, b)
			wanted := make([]byte, size)
			short.Combine(wanted, a, b)
			long.Combine(a, a, b)
			require.Equal(t, wanted, a, "%s of %s", abi.Name(op), element.Name())
			compared++
		}
	})
	require.Greater(t, compared, 1000)
}

func TestAcrossGivesWhatTheKernelWould(t *testing.T) {
	const offset = 48
	random := rand.NewChaCha8([32]byte{})
	compared := 0
	eachKernel(func(element *datatype.Type, op abi.Op) {
		for count := 1; count < 100; count++ {
			size := count * element.Extent
			bound, _ := Lookup(op, element, size)
			if bound.Across == nil {
				continue
			}
			stride := offset + size
			ranks := 2 + count%7
			all := randomBytes(random, ranks*stride+4)
			avoidNaNs(op, all)
			wanted := slices.Clone(all[offset:stride])
			inputs := []abi.Addr{abi.AddrOf(all)}
			for rank := 1; rank < ranks; rank++ {
				inputs = append(inputs, abi.AddrOf(all[rank*stride:]))
				bound.Combine(wanted, wanted, all[rank*stride+offset:])
			}
			// The result replaces the last input, and must not reach the bytes after it.
			wanted = append(wanted, all[ranks*stride:]...)
			last := all[ranks*stride-size:]
			bound.Across(last[:size], inputs, offset)
			require.Equal(t, wanted, last, "%s across %d of %s", abi.Name(op), count, element.Name())
			compared++
		}
	})
	require.Greater(t, compared, 1000)
}
