package reduce

import (
	"math/rand/v2"
	"testing"
	"unsafe"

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
	const ranks = 9
	random := rand.NewChaCha8([32]byte{})
	compared := 0
	eachKernel(func(element *datatype.Type, op abi.Op) {
		size := element.Extent
		bound, _ := Lookup(op, element, size)
		if bound.Across == nil {
			return
		}
		for range 200 {
			all := randomBytes(random, ranks*size)
			avoidNaNs(op, all)
			got := make([]byte, size)
			bound.Across(unsafe.Pointer(&got[0]), unsafe.Pointer(&all[0]), ranks, size)
			for rank := 1; rank < ranks; rank++ {
				bound.Combine(all[:size], all, all[rank*size:])
			}
			require.Equal(t, all[:size], got, "%s across %s", abi.Name(op), element.Name())
			compared++
		}
	})
	require.Greater(t, compared, 1000)
}
