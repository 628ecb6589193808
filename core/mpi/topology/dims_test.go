package topology

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDimsAreAsEvenAsAnyFactors(t *testing.T) {
	for n := 1; n <= 2000; n++ {
		best := n
		for _, a := range divisorsOf(n) {
			for _, b := range divisorsOf(n / a) {
				best = min(best, max(a, b, n/a/b)-min(a, b, n/a/b))
			}
		}
		dims := []int32{0, 5, 0, 0}
		require.NoError(t, FillDims(5*n, dims))
		require.Equal(t, 5*n, Grid{Dims: dims}.Size())
		require.True(t, dims[0] >= dims[2] && dims[2] >= dims[3] && int(dims[0]-dims[3]) == best, "%v for %d", dims, n)
	}
}

func TestDimsOfTheNumberWithMostDivisors(t *testing.T) {
	for _, count := range []int{2, 5, 9, 100} {
		dims := make([]int32, count)
		require.NoError(t, FillDims(2095133040, dims))
		require.Equal(t, 2095133040, Grid{Dims: dims}.Size())
		slices.Reverse(dims)
		require.True(t, slices.IsSorted(dims))
	}
}
