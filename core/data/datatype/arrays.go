package datatype

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// array builds a part of an array from the fastest dimension outwards. pick selects among a dimension's rows.
func array(sizes []int32, order int, old *Type, pick func(dimension int, row shape, stride int) shape) (shape, error) {
	if order != abi.OrderC && order != abi.OrderFortran {
		return shape{}, fault.New(abi.ErrArg, "order is %d", order).Fix("pass RYK_ORDER_C or RYK_ORDER_FORTRAN")
	}
	s, stride := old.shape, old.Extent
	for i := range sizes {
		if order == abi.OrderC {
			i = len(sizes) - 1 - i
		}
		s = pick(i, s, stride)
		stride = s.product(stride, int(sizes[i]))
	}
	return s.resized(0, stride), nil
}

// Subarray is a box within an array.
func Subarray(sizes, subsizes, starts []int32, order int, old *Type) (*Type, error) {
	for i, size := range sizes {
		if subsizes[i] < 0 || starts[i] < 0 || int(starts[i])+int(subsizes[i]) > int(size) {
			return nil, fault.New(abi.ErrArg, "in dimension %d of %d, a subsize of %d that starts at %d does not fit in the size of %d",
				i+1, len(sizes), subsizes[i], starts[i], size).Fix("count the starts from 0, in Fortran too")
		}
	}
	s, err := array(sizes, order, old, func(i int, row shape, stride int) shape {
		return row.times(int(subsizes[i]), stride).shifted(int(starts[i]), stride)
	})
	if err != nil {
		return nil, err
	}
	return from(old, s, abi.CombinerSubarray, slices.Concat(list(len(sizes)), sizes, subsizes, starts, list(order)))
}

// Darray is one rank's share of an array that is dealt out in blocks over a grid of ranks.
func Darray(ranks, rank int, sizes, distributions, arguments, grid []int32, order int, old *Type) (*Type, error) {
	blocks, places := make([]int, len(sizes)), make([]int, len(sizes))
	cells := 1
	for i := len(sizes) - 1; i >= 0; i-- {
		var err error
		if blocks[i], err = blockLength(i, int(sizes[i]), int(distributions[i]), int(arguments[i]), int(grid[i])); err != nil {
			return nil, err
		}
		places[i], cells = rank/cells%int(grid[i]), min(cells*int(grid[i]), 1<<31)
	}
	if cells != ranks || rank < 0 || rank >= ranks {
		return nil, fault.New(abi.ErrArg, "size is %d and rank is %d, but the grid is %v", ranks, rank, grid).
			Fix("make the product of array_of_psizes equal to size, and rank less than it")
	}
	s, err := array(sizes, order, old, func(i int, row shape, stride int) shape {
		start, period := places[i]*blocks[i], int(grid[i])*blocks[i]
		rest := max(int(sizes[i])-start, 0)
		step := row.product(period, stride)
		pieces := [2]shape{
			row.times(blocks[i], stride).times(rest/period, step),
			row.times(min(rest%period, blocks[i]), stride).shifted(rest/period, step),
		}
		return joined(2, func(i int) shape { return pieces[i] }).shifted(start, stride)
	})
	if err != nil {
		return nil, err
	}
	return from(old, s, abi.CombinerDarray, slices.Concat(list(ranks, rank, len(sizes)), sizes, distributions, arguments, grid, list(order)))
}

func blockLength(dimension, size, distribution, argument, ranks int) (int, error) {
	byDefault := argument == abi.DistributeDfltDarg
	switch {
	case size < 1 || ranks < 1:
	case distribution == abi.DistributeNone && ranks == 1:
		return size, nil
	case distribution == abi.DistributeBlock && byDefault:
		return (size + ranks - 1) / ranks, nil
	case distribution == abi.DistributeCyclic && byDefault:
		return 1, nil
	case distribution == abi.DistributeBlock && argument*ranks >= size, distribution == abi.DistributeCyclic && argument > 0:
		return argument, nil
	}
	return 0, fault.New(abi.ErrArg, "dimension %d has size %d, distribution %d with argument %d, and %s", dimension+1, size, distribution, argument, fault.Count(ranks, "rank")).
		Fix("use RYK_DISTRIBUTE_BLOCK with blocks that cover the size, RYK_DISTRIBUTE_CYCLIC, or RYK_DISTRIBUTE_NONE on one rank")
}
