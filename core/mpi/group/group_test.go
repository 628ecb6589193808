package group

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

const worldSize = 24

func drawGroup(random *rand.Rand) Group {
	var g Group
	for _, member := range random.Perm(worldSize)[:random.IntN(worldSize+1)] {
		g = append(g, int32(member))
	}
	return g
}

func TestSetOperationsKeepTheOrderThatMPIGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		g := drawGroup(random)
		h := drawGroup(random)
		var both, onlyFirst Group
		for _, member := range g {
			if slices.Contains(h, member) {
				both = append(both, member)
			} else {
				onlyFirst = append(onlyFirst, member)
			}
		}
		either := slices.Clone(g)
		for _, member := range h {
			if !slices.Contains(g, member) {
				either = append(either, member)
			}
		}
		require.Equal(t, abi.Ident, both.Compare(g.Intersection(h)), "%v and %v", g, h)
		require.Equal(t, abi.Ident, onlyFirst.Compare(g.Difference(h)), "%v and %v", g, h)
		require.Equal(t, abi.Ident, either.Compare(g.Union(h)), "%v and %v", g, h)
	}
}

func TestCompareTellsOrderFromMembership(t *testing.T) {
	g := Group{3, 1, 2}
	assert.Equal(t, abi.Similar, g.Compare(Group{1, 2, 3}))
	assert.Equal(t, abi.Unequal, g.Compare(Group{1, 2, 4}))
	assert.Equal(t, abi.Unequal, g.Compare(Group{3, 1, 2, 0}))
}

func TestTranslateFindsTheSameMembers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		from := drawGroup(random)
		to := drawGroup(random)
		ranks := []int32{abi.ProcNull}
		wanted := []int32{abi.ProcNull}
		for rank, member := range from {
			place := slices.Index(to, member)
			if place < 0 {
				place = abi.Undefined
			}
			ranks = append(ranks, int32(rank))
			wanted = append(wanted, int32(place))
		}
		got := make([]int32, len(ranks))
		require.NoError(t, from.Translate(ranks, to, got))
		require.Equal(t, wanted, got)
	}
}

func TestRangesPickWhatTheyStepOn(t *testing.T) {
	picked, err := Group{10, 11, 12, 13, 14, 15}.PickRanges([][3]int32{{5, 0, -2}, {0, 3, 2}})
	require.NoError(t, err)
	assert.Equal(t, Group{15, 13, 11, 10, 12}, picked)
}

func TestBadRangesAreRefused(t *testing.T) {
	for bad, class := range map[[3]int32]int{
		{0, 1, 0}:             abi.ErrArg,
		{1, 0, 1}:             abi.ErrArg,
		{-1, 1, 1}:            abi.ErrRank,
		{2, 2, 1}:             abi.ErrRank,
		{0, math.MaxInt32, 1}: abi.ErrRank,
	} {
		_, err := Group{10, 11, 12}.PickRanges([][3]int32{{2, 2, 1}, bad})
		require.Error(t, err, "%v", bad)
		assert.Equal(t, class, fault.Class(err), "%v", bad)
	}
}
