package engine

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

// The model has, for each byte, the base of the region that holds it, or zero.
func TestRegionsAgreeWithAMapOfBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var regions Regions
	var holder [80]abi.Addr
	attached := func(base abi.Addr) bool { return base != 0 }
	for range 20000 {
		r := Region{Base: abi.Addr(1 + random.IntN(64)), Size: 1 + random.IntN(8)}
		bytes := holder[r.Base:r.End()]

		covered, _ := regions.Cover(r.Base, r.End())
		require.Equal(t, !slices.Contains(bytes, 0), covered)
		_, overlaps := regions.Overlapping(r)
		require.Equal(t, slices.ContainsFunc(bytes, attached), overlaps)
		if !overlaps {
			regions = regions.With(r)
			copy(bytes, slices.Repeat([]abi.Addr{r.Base}, r.Size))
			continue
		}

		var removed bool
		regions, removed = regions.Without(r.Base)
		require.Equal(t, holder[r.Base] == r.Base, removed)
		for i := r.Base; holder[i] == r.Base; i++ {
			holder[i] = 0
		}
	}
}
