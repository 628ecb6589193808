package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/topology"
)

// DimsCreate fills the zeros in dims with factors that are as even as possible.
func (ts *Topologies) DimsCreate(ranks, ndims int, dims abi.Ptr[int32]) error {
	a := ts.calls.checker()
	sizes := array(&a, "dims", dims, "ndims", ndims)
	if a.err != nil {
		return a.err
	}
	return topology.FillDims(ranks, sizes)
}

func (a *checker) grid(ndims int, dims, periods abi.Ptr[int32]) topology.Grid {
	sizes := array(a, "dims", dims, "ndims", ndims)
	periodic := array(a, "periods", periods, "ndims", ndims)
	if a.err != nil {
		return topology.Grid{}
	}
	grid, err := topology.NewGrid(sizes, periodic, a.comm.size)
	a.note(err)
	return grid
}

// CartCreate lays the first ranks out as a grid.
func (ts *Topologies) CartCreate(comm abi.Comm, ndims int, dims, periods abi.Ptr[int32], _ int,
	newcomm abi.Ptr[abi.Comm],
) error {
	a := ts.checkConstructor(comm)
	grid := a.grid(ndims, dims, periods)
	return a.splitAndArrange(a.ifAmongFirst(grid.Size(), 0), newcomm, grid.At)
}

// CartMap gives the rank that CartCreate would.
func (ts *Topologies) CartMap(comm abi.Comm, ndims int, dims, periods, rank abi.Ptr[int32]) error {
	a := ts.calls.checkIntra(comm)
	grid := a.grid(ndims, dims, periods)
	return give(a.err, rank, int32(a.ifAmongFirst(grid.Size(), a.comm.rank)))
}

// CartSub cuts a grid into grids of fewer dimensions.
func (ts *Topologies) CartSub(comm abi.Comm, remain abi.Ptr[int32], newcomm abi.Ptr[abi.Comm]) error {
	a := ts.checkConstructor(comm)
	grid := a.topology(abi.Cart).Grid
	kept := array(&a, "remain_dims", remain, "", len(grid.Dims))
	if a.err != nil {
		return a.err
	}
	sub, color := grid.Sub(kept, a.comm.rank)
	return a.splitAndArrange(color, newcomm, sub.At)
}

// CartdimGet gives a grid's number of dimensions.
func (ts *Topologies) CartdimGet(comm abi.Comm, ndims abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	return give(a.err, ndims, int32(len(grid.Dims)))
}

// CartGet describes a grid and the caller's place in it.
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

// CartRank gives the rank at some coordinates.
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

// CartCoords gives a rank's coordinates.
func (ts *Topologies) CartCoords(comm abi.Comm, rank, room int, coords abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	a.member("rank", rank)
	fill(&a, "coords", coords, room, grid.Coords(rank))
	return a.err
}

// CartShift gives the neighbours that are so many steps away along a dimension.
func (ts *Topologies) CartShift(comm abi.Comm, direction, steps int, source, dest abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	grid := a.topology(abi.Cart).Grid
	if dimensions := len(grid.Dims); direction < 0 || direction >= dimensions {
		a.fail(fault.New(abi.ErrDims, "direction is %d, and the grid has %s",
			direction, fault.Count(dimensions, "dimension")).Fix("count dimensions from 0, in Fortran too"))
	}
	if a.err == nil {
		source.Set(grid.Shift(a.comm.rank, direction, -steps))
		dest.Set(grid.Shift(a.comm.rank, direction, steps))
	}
	return a.err
}
