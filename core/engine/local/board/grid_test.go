package board

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

func TestARankWritesWhereItReadInTheOtherLayout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		ranks := 1 + random.IntN(12)
		plain := Grid{row: Row{First: 1 << 30, Stride: rankStride}, piece: 1 + random.IntN(AreaLimit/ranks)}
		transposed := plain
		transposed.transposed = true
		for g, other := range map[Grid]Grid{plain: transposed, transposed: plain} {
			used := map[abi.Addr]bool{}
			for writer := range ranks {
				for reader := range ranks {
					at := g.From(writer).Of(reader)
					require.Equal(t, at, g.To(reader).Of(writer))
					require.Equal(t, at, other.To(writer).Of(reader))
					require.Less(t, int(at-plain.row.First)%rankStride, ranks*g.piece)
					used[at] = true
				}
			}
			require.Len(t, used, ranks*ranks)
		}
	}
}
