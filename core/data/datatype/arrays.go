package datatype

import (
	"math"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// rowChooser gives the part of one dimension that a type has. Its rows have a shape, and are stride bytes apart.
type rowChooser func(dimension int, row shape, stride int) shape

// deriveArray builds a part of an array, from the dimension that varies fastest outwards.
func deriveArray(old *Type, recipe Recipe, sizes []int, order int, choose rowChooser) (*Type, error) {
	if order != abi.OrderC && order != abi.OrderFortran {
		return nil, fault.New(abi.ErrArg, "order is %d", order).Fix("pass RYK_ORDER_C or RYK_ORDER_FORTRAN")
	}
	return deriveFrom(old, recipe, func(old *Type) shape {
		s := old.shape
		stride := old.Extent
		for dimension := range sizes {
			if order == abi.OrderC {
				dimension = len(sizes) - 1 - dimension
			}
			s = choose(dimension, s, stride)
			stride = s.product(stride, sizes[dimension])
		}
		return s.resized(0, stride)
	})
}

// Subarray is a box within an array.
func Subarray[N Integer](sizes, subsizes, starts []N, order int, old *Type) (*Type, error) {
	whole, box, corner := widened(sizes), widened(subsizes), widened(starts)
	for i, size := range whole {
		if size < 0 || box[i] < 0 || corner[i] < 0 || box[i] > size-corner[i] {
			const cause = "in dimension %d of %d, a subsize of %d that starts at %d does not fit in the size of %d"
			return nil, fault.New(abi.ErrArg, cause, i+1, len(whole), box[i], corner[i], size).
				Fix("count the starts from 0, in Fortran too")
		}
	}
	integers := slices.Concat([]int{len(whole)}, whole, box, corner, []int{order})
	recipe := Recipe{Combiner: abi.CombinerSubarray, Integers: integers}
	return deriveArray(old, recipe, whole, order, func(i int, row shape, stride int) shape {
		return row.times(box[i], stride).shifted(corner[i], stride)
	})
}

// distribution is how one dimension of an array is dealt out: in blocks, to a number of ranks in turn.
type distribution struct {
	size, block, ranks int
	// turn is this rank's place among them.
	turn int
}

// share is this rank's rows: its whole blocks, and what it gets of the last, incomplete round.
func (d distribution) share(row shape, stride int) shape {
	start := d.turn * d.block
	period := d.ranks * d.block
	rest := max(d.size-start, 0)
	step := row.product(period, stride)
	pieces := [2]shape{
		row.times(d.block, stride).times(rest/period, step),
		row.times(min(rest%period, d.block), stride).shifted(rest/period, step),
	}
	return joined(len(pieces), func(i int) shape { return pieces[i] }).shifted(start, stride)
}

// Darray is one rank's share of an array that is dealt out in blocks over a grid of ranks.
func Darray[N Integer](ranks, rank int, sizes []N, ways, arguments, grid []int32, order int, old *Type) (*Type, error) {
	whole := widened(sizes)
	dimensions := make([]distribution, len(whole))
	cells := 1
	for i, size := range slices.Backward(whole) {
		d := distribution{size: size, ranks: int(grid[i])}
		d.block = blockLength(size, int(ways[i]), int(arguments[i]), d.ranks)
		if d.block == 0 {
			const cause = "dimension %d has size %d, distribution %d with argument %d, and %s"
			return nil, fault.New(abi.ErrArg, cause, i+1, size, ways[i], arguments[i], fault.Count(d.ranks, "rank")).
				Fix("use RYK_DISTRIBUTE_BLOCK with blocks that cover the size, RYK_DISTRIBUTE_CYCLIC, " +
					"or RYK_DISTRIBUTE_NONE on one rank")
		}
		d.turn = rank / cells % d.ranks
		dimensions[i] = d
		// No communicator is larger than this, and the limit keeps the product from overflowing.
		cells = min(cells*d.ranks, math.MaxInt32+1)
	}
	if cells != ranks || rank < 0 || rank >= ranks {
		return nil, fault.New(abi.ErrArg, "size is %d and rank is %d, but the grid is %v", ranks, rank, grid).
			Fix("make the product of array_of_psizes equal to size, and rank less than it")
	}
	integers := slices.Concat(
		[]int{ranks, rank, len(whole)}, whole, widened(ways), widened(arguments), widened(grid), []int{order})
	recipe := Recipe{Combiner: abi.CombinerDarray, Integers: integers}
	return deriveArray(old, recipe, whole, order, func(i int, row shape, stride int) shape {
		return dimensions[i].share(row, stride)
	})
}

// blockLength is the number of rows that a rank gets at a time, or 0 if the arguments make no distribution.
func blockLength(size, way, argument, ranks int) int {
	if size < 1 || size > MaxBytes || ranks < 1 {
		return 0
	}
	byDefault := argument == abi.DistributeDfltDarg
	if argument == abi.BlockOfNineteen {
		argument = 19
	}
	switch {
	case way == abi.DistributeNone && ranks == 1:
		return size
	case way == abi.DistributeBlock && byDefault:
		return (size + ranks - 1) / ranks
	case way == abi.DistributeBlock && argument*ranks >= size:
		return argument
	case way == abi.DistributeCyclic && byDefault:
		return 1
	case way == abi.DistributeCyclic && argument > 0:
		return argument
	}
	return 0
}
