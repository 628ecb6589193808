package reduce

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// Random bits include NaNs, infinities and subnormals. Only a sum or product of two NaNs may differ, in its payload.
func TestVectorKernelsGiveThePortableBits(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	compared := 0
	for handle := abi.TypeNull; handle < abi.TypeNull+256; handle++ {
		element := datatype.Lookup(handle)
		if element == nil {
			continue
		}
		for _, op := range For(element) {
			short, _ := Lookup(op, element, 0)
			long, _ := Lookup(op, element, vectorBytes)
			if one, _ := Lookup(op, element, element.Extent); one.Across != nil {
				size := element.Extent
				all, got := make([]byte, 9*size), make([]byte, size)
				for range 200 {
					_, _ = random.Read(all)
					for i := 3; i < len(all) && op == abi.OpSum; i += 4 {
						all[i] &^= 0x40
					}
					one.Across(unsafe.Pointer(&got[0]), unsafe.Pointer(&all[0]), 9, size)
					for i := 1; i < 9; i++ {
						short.Combine(all[:size], all, all[i*size:])
					}
					require.Equal(t, all[:size], got, "%s across %s", abi.Name(op), abi.Name(handle))
				}
			}
			for _, size := range []int{0, 32, 128, 4096 + 96} {
				a, b, wanted := make([]byte, size), make([]byte, size), make([]byte, size)
				_, _ = random.Read(a)
				_, _ = random.Read(b)
				for i := 3; i < size && (op == abi.OpSum || op == abi.OpProd); i += 4 {
					b[i] &^= 0x40
				}
				short.Combine(wanted, a, b)
				long.Combine(a, a, b)
				if padded := element.Family >= datatype.LongDouble; !padded {
					require.Equal(t, wanted, a, "%s of %s", abi.Name(op), abi.Name(handle))
					compared++
				}
			}
		}
	}
	require.Greater(t, compared, 1000)
}
