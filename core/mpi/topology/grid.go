package topology

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Grid numbers its ranks in row-major order.
type Grid struct {
	Dims     []int32
	Periodic []bool
}

// NewGrid checks that a grid fits in so many ranks.
func NewGrid(dims, periods []int32, ranks int) (Grid, error) {
	g := Grid{Dims: slices.Clone(dims)}
	size := 1
	for i, n := range dims {
		size *= int(n)
		if n < 1 || size > ranks {
			return g, fault.New(abi.ErrDims, "dims is %v, and the communicator has %s",
				dims, fault.Count(ranks, "rank")).
				Fix("give positive sizes whose product is at most %d; ryk_dims_create finds some", ranks)
		}
		g.Periodic = append(g.Periodic, periods[i] != 0)
	}
	return g, nil
}

// Size is the number of ranks.
func (g Grid) Size() int {
	size := 1
	for _, n := range g.Dims {
		size *= int(n)
	}
	return size
}

// Coords locates a rank.
func (g Grid) Coords(rank int) []int32 {
	coords := make([]int32, len(g.Dims))
	for i, n := range slices.Backward(g.Dims) {
		coords[i] = int32(rank % int(n))
		rank /= int(n)
	}
	return coords
}

// wrap reports false beyond the edge of a dimension that is not periodic.
func (g Grid) wrap(dimension, coord int) (int, bool) {
	n := int(g.Dims[dimension])
	return (coord%n + n) % n, g.Periodic[dimension] || coord >= 0 && coord < n
}

// Rank is the reverse of Coords.
func (g Grid) Rank(coords []int32) (rank int, err error) {
	for i, n := range g.Dims {
		coord, inside := g.wrap(i, int(coords[i]))
		if !inside {
			return 0, fault.New(abi.ErrArg, "coords is %v, which is outside a grid of %v that is not periodic there",
				coords, g.Dims).
				Fix("count coordinates from 0; ryk_cart_shift gives RYK_PROC_NULL at an edge")
		}
		rank = rank*int(n) + coord
	}
	return rank, nil
}

// Shift is the rank some steps along a dimension, or abi.ProcNull.
func (g Grid) Shift(rank, dimension, steps int) int32 {
	stride := Grid{Dims: g.Dims[dimension+1:]}.Size()
	from := rank / stride % int(g.Dims[dimension])
	to, inside := g.wrap(dimension, from+steps)
	if !inside {
		return abi.ProcNull
	}
	return int32(rank + (to-from)*stride)
}

// Neighbors lists, for each dimension, the rank below and the rank above.
func (g Grid) Neighbors(rank int) (neighbors []int32) {
	for i := range g.Dims {
		neighbors = append(neighbors, g.Shift(rank, i, -1), g.Shift(rank, i, 1))
	}
	return neighbors
}

// At is the topology of one rank of the grid.
func (g Grid) At(rank int) *Topology {
	edges := Edges{Ranks: g.Neighbors(rank)}
	return &Topology{Kind: abi.Cart, Grid: g, In: edges, Out: edges}
}

// Sub is the grid of the dimensions that remain, and which of those grids holds a rank.
func (g Grid) Sub(remain []int32, rank int) (sub Grid, color int) {
	for i, coord := range g.Coords(rank) {
		if remain[i] != 0 {
			sub.Dims = append(sub.Dims, g.Dims[i])
			sub.Periodic = append(sub.Periodic, g.Periodic[i])
		} else {
			color = color*int(g.Dims[i]) + int(coord)
		}
	}
	return sub, color
}
