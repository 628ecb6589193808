package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/topology"
)

func (a *checker) members(name string, list abi.Ptr[int32], countName string, count int) []int32 {
	ranks := array(a, name, list, countName, count)
	for _, rank := range ranks {
		a.member("an entry of "+name, int(rank))
	}
	return slices.Clone(ranks)
}

func (a *checker) graph(nodes int, index, edges abi.Ptr[int32]) topology.Graph {
	g := topology.Graph{Index: slices.Clone(array(a, "index", index, "nnodes", nodes))}
	count, err := topology.EdgeCount(g.Index)
	a.note(err)
	if g.Edges = a.members("edges", edges, "", count); nodes > a.comm.size || len(g.Edges) > 0 && int(slices.Max(g.Edges)) >= nodes {
		a.fail(fault.New(abi.ErrArg, "nnodes is %d, which is more than the %s or leaves out the end of an edge", nodes, fault.Count(a.comm.size, "rank")).
			Fix("number the nodes from 0, and have no more of them than ranks"))
	}
	return g
}

func (ts *Topologies) GraphCreate(comm abi.Comm, nodes int, index, edges abi.Ptr[int32], _ int, newcomm abi.Ptr[abi.Comm]) error {
	a := ts.calls.check(comm)
	g := a.graph(nodes, index, edges)
	return a.arranged(a.among(nodes, 0), newcomm, func(rank int) *topology.Topology {
		edges := topology.Edges{Ranks: g.Neighbors(rank)}
		return &topology.Topology{Kind: abi.Graph, Graph: g, In: edges, Out: edges}
	})
}

func (ts *Topologies) GraphMap(comm abi.Comm, nodes int, index, edges, rank abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	a.graph(nodes, index, edges)
	return give(a.err, rank, int32(a.among(nodes, a.comm.rank)))
}

func (ts *Topologies) GraphdimsGet(comm abi.Comm, nodes, edges abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	g := a.topology(abi.Graph).Graph
	return give(give(a.err, nodes, int32(len(g.Index))), edges, int32(len(g.Edges)))
}

func (ts *Topologies) GraphGet(comm abi.Comm, indexRoom, edgeRoom int, index, edges abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	g := a.topology(abi.Graph).Graph
	fill(&a, "index", index, indexRoom, g.Index)
	fill(&a, "edges", edges, edgeRoom, g.Edges)
	return a.err
}

func (a *checker) neighborsOf(rank int) []int32 {
	g := a.topology(abi.Graph).Graph
	if a.member("rank", rank); a.err != nil {
		return nil
	}
	return g.Neighbors(rank)
}

func (ts *Topologies) GraphNeighborsCount(comm abi.Comm, rank int, count abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	neighbors := a.neighborsOf(rank)
	return give(a.err, count, int32(len(neighbors)))
}

func (ts *Topologies) GraphNeighbors(comm abi.Comm, rank, room int, neighbors abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	fill(&a, "neighbors", neighbors, room, a.neighborsOf(rank))
	return a.err
}

func weighted(weights abi.Ptr[int32]) bool { return abi.Addr(weights) != abi.Unweighted }

func (a *checker) weights(name string, weights abi.Ptr[int32], count int) []int32 {
	if !weighted(weights) {
		return slices.Repeat([]int32{1}, count)
	}
	return slices.Clone(array(a, name, weights, "", count))
}

func (a *checker) edges(name string, ranks, weights abi.Ptr[int32], countName string, count int) topology.Edges {
	e := topology.Edges{Ranks: a.members(name, ranks, countName, count)}
	e.Weights = a.weights("the weights of "+name, weights, len(e.Ranks))
	return e
}

func (ts *Topologies) DistGraphCreateAdjacent(comm abi.Comm, indegree int, sources, sourceWeights abi.Ptr[int32],
	outdegree int, destinations, destWeights abi.Ptr[int32], info abi.Info, _ int, newcomm abi.Ptr[abi.Comm],
) error {
	a := ts.calls.check(comm)
	a.hints(info)
	t := &topology.Topology{
		Kind: abi.DistGraph, Weighted: weighted(sourceWeights) && weighted(destWeights),
		In:  a.edges("sources", sources, sourceWeights, "indegree", indegree),
		Out: a.edges("destinations", destinations, destWeights, "outdegree", outdegree),
	}
	return a.arranged(0, newcomm, func(int) *topology.Topology { return t })
}

func (ts *Topologies) DistGraphCreate(comm abi.Comm, n int, sources, degrees, destinations, weights abi.Ptr[int32],
	info abi.Info, _ int, newcomm abi.Ptr[abi.Comm],
) error {
	a := ts.calls.check(comm)
	a.hints(info)
	from, counts, total := a.members("sources", sources, "n", n), a.lengths("degrees", degrees, "n", n), 0
	for _, count := range counts {
		total += int(count)
	}
	to := a.edges("destinations", destinations, weights, "", total)
	if a.err != nil {
		return a.err
	}
	// Each edge goes to both of its ends.
	type end struct {
		other, weight int32
		outgoing      bool
	}
	out, edge := make([][]end, a.comm.size), 0
	for i, source := range from {
		for range counts[i] {
			dest, weight := to.Ranks[edge], to.Weights[edge]
			out[source] = append(out[source], end{dest, weight, true})
			out[dest] = append(out[dest], end{source, weight, false})
			edge++
		}
	}
	in, err := engine.Trade(a.comm, out)
	a.note(err)
	t := &topology.Topology{Kind: abi.DistGraph, Weighted: weighted(weights)}
	for _, e := range slices.Concat(in...) {
		if e.outgoing {
			t.Out.Add(e.other, e.weight)
		} else {
			t.In.Add(e.other, e.weight)
		}
	}
	return a.arranged(0, newcomm, func(int) *topology.Topology { return t })
}

func (ts *Topologies) DistGraphNeighborsCount(comm abi.Comm, indegree, outdegree, weighted abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	if t := a.topology(abi.DistGraph); a.err == nil {
		indegree.Set(int32(len(t.In.Ranks)))
		outdegree.Set(int32(len(t.Out.Ranks)))
		weighted.Set(abi.Flag(t.Weighted))
	}
	return a.err
}

func (ts *Topologies) DistGraphNeighbors(comm abi.Comm, inRoom int, sources, sourceWeights abi.Ptr[int32], outRoom int, destinations, destWeights abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	t := a.topology(abi.DistGraph)
	fill(&a, "sources", sources, inRoom, t.In.Ranks)
	fill(&a, "destinations", destinations, outRoom, t.Out.Ranks)
	if t.Weighted && weighted(sourceWeights) {
		fill(&a, "sourceweights", sourceWeights, inRoom, t.In.Weights)
	}
	if t.Weighted && weighted(destWeights) {
		fill(&a, "destweights", destWeights, outRoom, t.Out.Weights)
	}
	return a.err
}

// CountPeers tells the Fortran layer how long a call's arrays are. The call itself reports a bad communicator.
func (ts *Topologies) CountPeers(comm abi.Comm, counts abi.Ptr[int32]) error {
	c := ts.calls.check(comm).comm
	if counts.Set(int32(c.size)); c.topology != nil {
		counts.At(1).Set(int32(len(c.topology.In.Ranks)))
		counts.At(2).Set(int32(len(c.topology.Out.Ranks)))
	}
	return nil
}
