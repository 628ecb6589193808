package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/topology"
)

// Topologies owns the calls about grids and graphs. A topology is kept in its communicator.
type Topologies struct {
	calls *Calls
}

// arrange is collective. It gives a communicator a topology, and a channel for the neighbour collectives.
func (c *communicator) arrange(t *topology.Topology) (err error) {
	c.topology = t
	c.channel, err = c.Dup()
	return err
}

// arranged splits a communicator, and gives each part the topology that describe makes for it.
func (a *checker) arranged(color int, newcomm abi.Ptr[abi.Comm], describe func(rank int) *topology.Topology) error {
	c, err := a.split(color, 0, newcomm.Ref())
	if c == nil {
		return err
	}
	return c.arrange(describe(c.rank))
}

// among is the color, or the new rank, with which only the first ranks take part.
func (a *checker) among(first, value int) int {
	if a.comm.rank < first {
		return value
	}
	return abi.Undefined
}

var topologyMakers = map[int]string{abi.Cart: "ryk_cart_create", abi.Graph: "ryk_graph_create", abi.DistGraph: "ryk_dist_graph_create_adjacent"}

func (a *checker) topology(kind int) *topology.Topology {
	if t := a.comm.topology; t != nil && t.Kind == kind {
		return t
	}
	a.fail(fault.New(abi.ErrTopology, "%s does not have the topology that this call is for", a.comm.title()).
		Fix("pass the communicator that %s gave", topologyMakers[kind]))
	return &topology.Topology{}
}

func (ts *Topologies) TopoTest(comm abi.Comm, kind abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	if t := a.comm.topology; t != nil {
		return give(nil, kind, int32(t.Kind))
	}
	return give(a.err, kind, abi.Undefined)
}

func (ts *Topologies) DimsCreate(ranks, ndims int, dims abi.Ptr[int32]) error {
	a := ts.calls.checker()
	if sizes := array(&a, "dims", dims, "ndims", ndims); a.err == nil {
		return topology.FillDims(ranks, sizes)
	}
	return a.err
}

func (a *checker) grid(ndims int, dims, periods abi.Ptr[int32]) topology.Grid {
	sizes, periodic := array(a, "dims", dims, "ndims", ndims), array(a, "periods", periods, "ndims", ndims)
	if a.err != nil {
		return topology.Grid{}
	}
	grid, err := topology.NewGrid(sizes, periodic, a.comm.size)
	a.note(err)
	return grid
}

func onGrid(grid topology.Grid) func(rank int) *topology.Topology {
	return func(rank int) *topology.Topology {
		edges := topology.Edges{Ranks: grid.Neighbors(rank)}
		return &topology.Topology{Kind: abi.Cart, Grid: grid, In: edges, Out: edges}
	}
}

func (ts *Topologies) CartCreate(comm abi.Comm, ndims int, dims, periods abi.Ptr[int32], _ int, newcomm abi.Ptr[abi.Comm]) error {
	a := ts.calls.check(comm)
	grid := a.grid(ndims, dims, periods)
	return a.arranged(a.among(grid.Size(), 0), newcomm, onGrid(grid))
}

func (ts *Topologies) CartMap(comm abi.Comm, ndims int, dims, periods, rank abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.grid(ndims, dims, periods)
	return give(a.err, rank, int32(a.among(grid.Size(), a.comm.rank)))
}

func (ts *Topologies) CartSub(comm abi.Comm, remain abi.Ptr[int32], newcomm abi.Ptr[abi.Comm]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	kept := array(&a, "remain_dims", remain, "", len(grid.Dims))
	if a.err != nil {
		return a.err
	}
	sub, color := grid.Sub(kept, a.comm.rank)
	return a.arranged(color, newcomm, onGrid(sub))
}

func (ts *Topologies) CartdimGet(comm abi.Comm, ndims abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	return give(a.err, ndims, int32(len(grid.Dims)))
}

func (ts *Topologies) CartGet(comm abi.Comm, room int, dims, periods, coords abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	var periodic []int32
	for _, p := range grid.Periodic {
		periodic = append(periodic, abi.Flag(p))
	}
	fill(&a, "dims", dims, room, grid.Dims)
	fill(&a, "periods", periods, room, periodic)
	fill(&a, "coords", coords, room, grid.Coords(a.comm.rank))
	return a.err
}

func (ts *Topologies) CartRank(comm abi.Comm, coords, rank abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	place := array(&a, "coords", coords, "", len(grid.Dims))
	if a.err != nil {
		return a.err
	}
	found, err := grid.Rank(place)
	return give(err, rank, int32(found))
}

func (ts *Topologies) CartCoords(comm abi.Comm, rank, room int, coords abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	a.member("rank", rank)
	fill(&a, "coords", coords, room, grid.Coords(rank))
	return a.err
}

func (ts *Topologies) CartShift(comm abi.Comm, direction, steps int, source, dest abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	if direction < 0 || direction >= len(grid.Dims) {
		a.fail(fault.New(abi.ErrDims, "direction is %d, and the grid has %s", direction, fault.Count(len(grid.Dims), "dimension")).
			Fix("count dimensions from 0, in Fortran too"))
	}
	if a.err == nil {
		source.Set(grid.Shift(a.comm.rank, direction, -steps))
		dest.Set(grid.Shift(a.comm.rank, direction, steps))
	}
	return a.err
}
