// Package topology is the arithmetic of MPI's grids and graphs.
//
//	topology.go  what a communicator keeps: its shape, and one rank's edges
//	grid.go      Cartesian grids
//	dims.go      the search for a grid's most even sizes
//	graph.go     graphs that every rank knows whole
package topology

import "rankyoke/core/base/abi"

// Topology is what a communicator keeps.
type Topology struct {
	// Kind is abi.Cart, abi.Graph or abi.DistGraph.
	Kind  int
	Grid  Grid
	Graph Graph
	// In and Out are this rank's edges, in the order of the blocks of a neighbour collective.
	In, Out  Edges
	Weighted bool
}

// Edges is one rank's edges in one direction.
type Edges struct{ Ranks, Weights []int32 }

// Add appends an edge.
func (e *Edges) Add(rank, weight int32) {
	e.Ranks = append(e.Ranks, rank)
	e.Weights = append(e.Weights, weight)
}

// ReceiveOrder is which incoming block the i-th message fills. On a periodic dimension of one or two ranks both
// neighbours are the same rank, and what it sends down first is what comes from above.
func (t *Topology) ReceiveOrder(i int) int {
	if t.Kind == abi.Cart {
		return i ^ 1
	}
	return i
}
