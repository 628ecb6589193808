package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/topology"
)

// members checks and copies a list of the communicator's ranks.
func (a *checker) members(name string, list abi.Ptr[int32], countName string, count int) []int32 {
	ranks := array(a, name, list, countName, count)
	for _, rank := range ranks {
		a.member("an entry of "+name, int(rank))
	}
	return slices.Clone(ranks)
}

func (a *checker) graph(nodes int, index, edges abi.Ptr[int32]) topology.Graph {
	totals := array(a, "index", index, "nnodes", nodes)
	count, err := topology.EdgeCount(totals)
	a.note(err)
	ends := a.members("edges", edges, "", count)
	if nodes > a.comm.size || len(ends) > 0 && int(slices.Max(ends)) >= nodes {
		a.fail(fault.New(abi.ErrArg, "nnodes is %d, which is more than the %s or leaves out the end of an edge",
			nodes, fault.Count(a.comm.size, "rank")).
			Fix("number the nodes from 0, and have no more of them than ranks"))
	}
	return topology.Graph{Index: slices.Clone(totals), Edges: ends}
}

// GraphCreate lays the first ranks out as a graph that every rank gives whole.
func (ts *Topologies) GraphCreate(comm abi.Comm, nodes int, index, edges abi.Ptr[int32], _ int,
	newcomm abi.Ptr[abi.Comm],
) error {
	a := ts.checkConstructor(comm)
	g := a.graph(nodes, index, edges)
	return a.splitAndArrange(a.ifAmongFirst(nodes, 0), newcomm, g.At)
}

// GraphMap gives the rank that GraphCreate would.
func (ts *Topologies) GraphMap(comm abi.Comm, nodes int, index, edges, rank abi.Ptr[int32]) error {
	a := ts.calls.checkIntra(comm)
	a.graph(nodes, index, edges)
	return give(a.err, rank, int32(a.ifAmongFirst(nodes, a.comm.rank)))
}

// GraphdimsGet gives a graph's size.
func (ts *Topologies) GraphdimsGet(comm abi.Comm, nodes, edges abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	g := a.topology(abi.Graph).Graph
	if a.err == nil {
		nodes.Set(int32(len(g.Index)))
		edges.Set(int32(len(g.Edges)))
	}
	return a.err
}

// GraphGet gives a graph.
func (ts *Topologies) GraphGet(comm abi.Comm, indexRoom, edgeRoom int, index, edges abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	g := a.topology(abi.Graph).Graph
	fill(&a, "index", index, indexRoom, g.Index)
	fill(&a, "edges", edges, edgeRoom, g.Edges)
	return a.err
}

func (a *checker) neighborsOf(rank int) []int32 {
	g := a.topology(abi.Graph).Graph
	a.member("rank", rank)
	if a.err != nil {
		return nil
	}
	return g.Neighbors(rank)
}

// GraphNeighborsCount counts a rank's neighbours in a graph.
func (ts *Topologies) GraphNeighborsCount(comm abi.Comm, rank int, count abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	neighbors := a.neighborsOf(rank)
	return give(a.err, count, int32(len(neighbors)))
}

// GraphNeighbors lists a rank's neighbours in a graph.
func (ts *Topologies) GraphNeighbors(comm abi.Comm, rank, room int, out abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	neighbors := a.neighborsOf(rank)
	fill(&a, "neighbors", out, room, neighbors)
	return a.err
}
