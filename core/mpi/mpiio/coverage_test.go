package mpiio

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/data/datatype"
)

func TestSpansAreExactlyTheBytesThatPiecesFill(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var pieces []datatype.Strip
		var filled [2000]bool
		for range 1 + random.IntN(5) {
			s := datatype.Strip{
				At: random.IntN(500), Size: 1 + random.IntN(130), Stride: random.IntN(200), Count: 1 + random.IntN(5),
			}
			pieces = append(pieces, s)
			for i := range s.Bytes() {
				filled[s.At+i/s.Size*s.Stride+i%s.Size] = true
			}
		}
		var wanted []span
		for at, isFilled := range filled {
			if isFilled && at > 0 && filled[at-1] {
				wanted[len(wanted)-1].to++
			} else if isFilled {
				wanted = append(wanted, span{from: at, to: at + 1})
			}
		}
		require.Equal(t, wanted, covered(pieces), "seed %d", seed)
	}
}
