package topology

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// FillDims replaces the zeros with factors in falling order, whose largest and smallest are as near as they can be.
// Between equals it takes the one whose smaller factors are larger, as MPICH does.
func FillDims(ranks int, dims []int32) error {
	rest := ranks
	zeros := 0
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
	factors := s.best
	for i := range dims {
		switch {
		case dims[i] != 0:
		case len(factors) == 0:
			dims[i] = 1
		default:
			dims[i] = int32(factors[0])
			factors = factors[1:]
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

// search looks through the ways to write a number as a product of falling factors.
type search struct {
	divisors []int
	// best leaves out factors of 1.
	best []int
	// spread is the difference between its largest factor and its smallest.
	spread int
}

// extend tries every way to make rest from at most so many more factors, smaller ones first.
func (s *search) extend(factors []int, rest, more int) {
	if rest == 1 {
		s.consider(factors, more)
		return
	}
	for _, d := range s.divisors[1:] {
		if len(factors) > 0 && d > factors[len(factors)-1] {
			return
		}
		if rest%d != 0 || !reaches(d, more, rest) {
			continue
		}
		next := append(factors, d) //nolint:gocritic // siblings may share the array, because best is cloned
		// The smallest factor must be at least this for the spread to be as good.
		floor := next[0] - s.spread
		if floor <= 1 || d >= floor && !reaches(floor, more-1, rest/d+1) {
			s.extend(next, rest/d, more-1)
		}
	}
}

// consider keeps a product if it is the best so far. So many ones follow its factors.
func (s *search) consider(factors []int, ones int) {
	if len(factors) == 0 {
		return
	}
	smallest := factors[len(factors)-1]
	if ones > 0 {
		smallest = 1
	}
	spread := factors[0] - smallest
	if spread < s.spread || spread == s.spread && s.endsHigher(factors) {
		s.best = slices.Clone(factors)
		s.spread = spread
	}
}

// endsHigher tells whether some factors beat the best, compared from the smallest up.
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
