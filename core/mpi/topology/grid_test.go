package topology

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

func drawGrid(random *rand.Rand) Grid {
	var g Grid
	for range 1 + random.IntN(4) {
		g.Dims = append(g.Dims, 1+random.Int32N(4))
		g.Periodic = append(g.Periodic, random.IntN(2) == 0)
	}
	return g
}

func TestAShiftIsAChangeOfOneCoordinate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		g := drawGrid(random)
		rank := random.IntN(g.Size())
		dimension := random.IntN(len(g.Dims))
		steps := random.IntN(19) - 9
		coords := g.Coords(rank)
		coords[dimension] += int32(steps)
		wanted, err := g.Rank(coords)
		if err != nil {
			require.False(t, g.Periodic[dimension])
			wanted = abi.ProcNull
		}
		require.EqualValues(t, wanted, g.Shift(rank, dimension, steps), "%d steps from %d in %v", steps, rank, g)
	}
}

func TestSubgridsAreEqualPartsOfTheGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		g := drawGrid(random)
		remain := make([]int32, len(g.Dims))
		for i := range remain {
			remain[i] = random.Int32N(2)
		}
		members := map[int]int{}
		for rank := range g.Size() {
			_, color := g.Sub(remain, rank)
			members[color]++
		}
		sub, _ := g.Sub(remain, 0)
		for _, count := range members {
			require.Equal(t, sub.Size(), count, "%v of %v", remain, g)
		}
	}
}
