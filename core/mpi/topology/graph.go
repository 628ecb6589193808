package topology

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Graph is known whole to every rank. Index holds the running total of the ranks' edges.
type Graph struct{ Index, Edges []int32 }

// EdgeCount checks an index, and tells how many edges go with it.
func EdgeCount(index []int32) (int, error) {
	if len(index) == 0 {
		return 0, nil
	}
	if index[0] < 0 || !slices.IsSorted(index) {
		return 0, fault.New(abi.ErrArg, "index falls somewhere").Fix("give the running total of the nodes' degrees")
	}
	return int(index[len(index)-1]), nil
}

// Neighbors lists a rank's edges.
func (g Graph) Neighbors(rank int) []int32 {
	if rank == 0 {
		return g.Edges[:g.Index[0]]
	}
	return g.Edges[g.Index[rank-1]:g.Index[rank]]
}

// Edges is one rank's edges in one direction.
type Edges struct{ Ranks, Weights []int32 }

// Add appends one.
func (e *Edges) Add(rank, weight int32) {
	e.Ranks, e.Weights = append(e.Ranks, rank), append(e.Weights, weight)
}

// Topology is what a communicator keeps. Kind is abi.Cart, abi.Graph or abi.DistGraph.
type Topology struct {
	Kind     int
	Grid     Grid
	Graph    Graph
	In, Out  Edges
	Weighted bool
}

// ReceiveOrder is which incoming block the i-th message fills. On a periodic dimension of one or two ranks both neighbours
// are the same rank, and what it sends down first is what comes from above.
func (t *Topology) ReceiveOrder(i int) int {
	if t.Kind == abi.Cart {
		return i ^ 1
	}
	return i
}
