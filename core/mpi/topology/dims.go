package topology

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// FillDims replaces the zeros with factors in falling order, whose largest and smallest are as near as they can be.
// Between equals it takes the one whose smaller factors are larger, as MPICH does.
func FillDims(ranks int, dims []int32) error {
	rest, zeros := ranks, 0
	for _, n := range dims {
		switch {
		case n == 0:
			zeros++
		case n > 0 && rest%int(n) == 0:
			rest /= int(n)
		default:
			rest = 0
		}
	}
	if rest < 1 || zeros == 0 && rest > 1 {
		return fault.New(abi.ErrDims, "nnodes is %d, which cannot be laid out with dims of %v", ranks, dims).
			Fix("set dims to 0 before the call, except for sizes that must be kept and that divide nnodes")
	}
	s := search{divisors: divisorsOf(rest), spread: rest}
	s.extend(nil, rest, zeros)
	for i := range dims {
		if dims[i] == 0 {
			if dims[i] = 1; len(s.best) > 0 {
				dims[i], s.best = int32(s.best[0]), s.best[1:]
			}
		}
	}
	return nil
}

func divisorsOf(n int) (divisors []int) {
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			divisors = append(divisors, d, n/d)
		}
	}
	slices.Sort(divisors)
	return slices.Compact(divisors)
}

type search struct {
	divisors []int
	// best leaves out factors of 1.
	best   []int
	spread int
}

// extend tries every way to make rest from at most so many more factors, smaller ones first.
func (s *search) extend(factors []int, rest, more int) {
	if rest == 1 {
		if len(factors) > 0 {
			smallest := factors[len(factors)-1]
			if more > 0 {
				smallest = 1
			}
			if spread := factors[0] - smallest; spread < s.spread || spread == s.spread && s.endsHigher(factors) {
				s.best, s.spread = slices.Clone(factors), spread
			}
		}
		return
	}
	for _, d := range s.divisors[1:] {
		if len(factors) > 0 && d > factors[len(factors)-1] {
			return
		}
		if rest%d != 0 || !reaches(d, more, rest) {
			continue
		}
		// The smallest factor must be at least this for the spread to be as good.
		next := append(factors, d) //nolint:gocritic // siblings may share the array, because best is cloned
		if floor := next[0] - s.spread; floor <= 1 || d >= floor && !reaches(floor, more-1, rest/d+1) {
			s.extend(next, rest/d, more-1)
		}
	}
}

func (s *search) endsHigher(factors []int) bool {
	if len(factors) != len(s.best) {
		return len(factors) > len(s.best)
	}
	for i, factor := range slices.Backward(factors) {
		if factor != s.best[i] {
			return factor > s.best[i]
		}
	}
	return false
}

// reaches tells whether base to a power is at least target.
func reaches(base, power, target int) bool {
	product := 1
	for ; power > 0 && product < target; power-- {
		product *= base
	}
	return product >= target
}
