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

// At is the topology of one rank of the graph.
func (g Graph) At(rank int) *Topology {
	edges := Edges{Ranks: g.Neighbors(rank)}
	return &Topology{Kind: abi.Graph, Graph: g, In: edges, Out: edges}
}
