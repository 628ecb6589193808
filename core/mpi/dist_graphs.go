package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/topology"
)

func isWeighted(weights abi.Ptr[int32]) bool { return abi.Addr(weights) != abi.Unweighted }

// edges checks and copies the far ends of some edges, and their weights. Without weights each has 1.
func (a *checker) edges(name string, ranks, weights abi.Ptr[int32], countName string, count int) topology.Edges {
	ends := a.members(name, ranks, countName, count)
	if !isWeighted(weights) {
		return topology.Edges{Ranks: ends, Weights: slices.Repeat([]int32{1}, len(ends))}
	}
	given := array(a, "the weights of "+name, weights, "", len(ends))
	return topology.Edges{Ranks: ends, Weights: slices.Clone(given)}
}

// DistGraphCreateAdjacent makes a graph of which each rank gives its own edges.
func (ts *Topologies) DistGraphCreateAdjacent(comm abi.Comm, indegree int, sources, sourceWeights abi.Ptr[int32],
	outdegree int, destinations, destWeights abi.Ptr[int32], info abi.Info, _ int, newcomm abi.Ptr[abi.Comm],
) error {
	a := ts.checkConstructor(comm)
	a.hints(info)
	t := &topology.Topology{Kind: abi.DistGraph, Weighted: isWeighted(sourceWeights) && isWeighted(destWeights)}
	t.In = a.edges("sources", sources, sourceWeights, "indegree", indegree)
	t.Out = a.edges("destinations", destinations, destWeights, "outdegree", outdegree)
	return a.splitAndArrange(0, newcomm, func(int) *topology.Topology { return t })
}

// edgeEnd is an edge as one of its two ranks sees it.
type edgeEnd struct {
	other, weight int32
	outgoing      bool
}

// DistGraphCreate makes a graph of which any rank gives any edges.
func (ts *Topologies) DistGraphCreate(comm abi.Comm, n int, sources, degrees, destinations, weights abi.Ptr[int32],
	info abi.Info, _ int, newcomm abi.Ptr[abi.Comm],
) error {
	a := ts.checkConstructor(comm)
	a.hints(info)
	from := a.members("sources", sources, "n", n)
	counts := a.lengths("degrees", degrees, "n", n)
	total := 0
	for _, count := range counts {
		total += int(count)
	}
	to := a.edges("destinations", destinations, weights, "", total)
	leave := a.enterCollective()
	defer leave()
	if a.err != nil {
		return a.err
	}
	own, err := engine.Trade(a.comm.Comm, endsByRank(from, counts, to, a.comm.size))
	if err != nil {
		return err
	}
	t := &topology.Topology{Kind: abi.DistGraph, Weighted: isWeighted(weights)}
	for _, end := range slices.Concat(own...) {
		if end.outgoing {
			t.Out.Add(end.other, end.weight)
		} else {
			t.In.Add(end.other, end.weight)
		}
	}
	return a.splitAndArrange(0, newcomm, func(int) *topology.Topology { return t })
}

// endsByRank gives each edge to both of its ranks. Each source has the next so many of the destinations.
func endsByRank(sources, degrees []int32, destinations topology.Edges, ranks int) [][]edgeEnd {
	ends := make([][]edgeEnd, ranks)
	edge := 0
	for i, source := range sources {
		for range degrees[i] {
			dest := destinations.Ranks[edge]
			weight := destinations.Weights[edge]
			ends[source] = append(ends[source], edgeEnd{other: dest, weight: weight, outgoing: true})
			ends[dest] = append(ends[dest], edgeEnd{other: source, weight: weight})
			edge++
		}
	}
	return ends
}

// DistGraphNeighborsCount counts the caller's edges.
func (ts *Topologies) DistGraphNeighborsCount(comm abi.Comm, indegree, outdegree, weighted abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	t := a.topology(abi.DistGraph)
	if a.err == nil {
		indegree.Set(int32(len(t.In.Ranks)))
		outdegree.Set(int32(len(t.Out.Ranks)))
		weighted.Set(abi.Flag(t.Weighted))
	}
	return a.err
}

// DistGraphNeighbors lists the caller's edges.
func (ts *Topologies) DistGraphNeighbors(comm abi.Comm, inRoom int, sources, sourceWeights abi.Ptr[int32],
	outRoom int, destinations, destWeights abi.Ptr[int32],
) error {
	a := ts.calls.check(comm)
	t := a.topology(abi.DistGraph)
	fill(&a, "sources", sources, inRoom, t.In.Ranks)
	fill(&a, "destinations", destinations, outRoom, t.Out.Ranks)
	if t.Weighted && isWeighted(sourceWeights) {
		fill(&a, "sourceweights", sourceWeights, inRoom, t.In.Weights)
	}
	if t.Weighted && isWeighted(destWeights) {
		fill(&a, "destweights", destWeights, outRoom, t.Out.Weights)
	}
	return a.err
}
