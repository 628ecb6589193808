package datatype

import "math/bits"

// shape is a type map without its basic types: where the bytes are, and MPI's bounds.
type shape struct {
	layout
	lower, upper bound
	// data is where the bytes begin and end, if there are any.
	data      struct{ from, to int }
	alignment int
	tooLarge  bool
}

// bound is a lower or upper bound. A stronger one hides a weaker one, wherever that lies.
type bound struct {
	at       int
	strength uint8
}

const (
	absent = iota
	natural
	// marked bounds come from resizing, or from RYK_LB and RYK_UB.
	marked
)

// MaxBytes limits the size and the displacements of a type, so that sums of them cannot overflow.
const MaxBytes = 1 << 60

func basicShape(size, alignment int) shape {
	s := shape{layout: layout{size: size}, lower: bound{0, natural}, upper: bound{size, natural}, alignment: alignment}
	s.data.to = size
	return s
}

func (s *shape) extent() int { return s.upper.at - s.lower.at }

// boundedProduct multiplies two numbers, and reports false if the product is beyond MaxBytes on either side of zero.
func boundedProduct(a, b int) (product int, fits bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	if high != 0 || low > MaxBytes {
		return 0, false
	}
	return a * b, true
}

func (s *shape) product(a, b int) int {
	product, fits := boundedProduct(a, b)
	s.tooLarge = s.tooLarge || !fits
	return product
}

// reach moves the lower ends by down and the upper ends by up.
func (s *shape) reach(down, up int) {
	s.lower.at, s.data.from = s.product(s.lower.at+down, 1), s.data.from+down
	s.upper.at, s.data.to = s.product(s.upper.at+up, 1), s.data.to+up
}

func (s shape) times(count, stride int) shape {
	span := s.product(max(count-1, 0), stride)
	if s.product(count, s.size); count == 0 || s.tooLarge || s.lower.strength == absent {
		return shape{tooLarge: s.tooLarge}
	}
	s.layout = s.repeated(count, stride)
	s.reach(min(span, 0), max(span, 0))
	return s
}

func (s shape) shifted(count, unit int) shape {
	if s.lower.strength != absent {
		by := s.product(count, unit)
		s.at += by
		s.reach(by, by)
	}
	return s
}

func (s shape) resized(lower, extent int) shape {
	lower, extent = s.product(lower, 1), s.product(extent, 1)
	s.lower, s.upper = bound{lower, marked}, bound{lower + extent, marked}
	return s
}

// joined is n shapes, one after another in the stream.
func joined(n int, nth func(i int) shape) (all shape) {
	for i := range n {
		next := nth(i)
		all.tooLarge = all.tooLarge || next.tooLarge || all.size+next.size > MaxBytes
		all.alignment = max(all.alignment, next.alignment)
		if b := next.lower; b.strength > all.lower.strength || b.strength == all.lower.strength && b.at < all.lower.at {
			all.lower = b
		}
		if b := next.upper; b.strength > all.upper.strength || b.strength == all.upper.strength && b.at > all.upper.at {
			all.upper = b
		}
		if all.size == 0 && next.size > 0 {
			all.data = next.data
		} else if next.size > 0 {
			all.data.from, all.data.to = min(all.data.from, next.data.from), max(all.data.to, next.data.to)
		}
		all.extend(next.layout)
	}
	all.layout = all.ended()
	return all
}

// padded rounds the extent up as a C compiler rounds a struct's size.
func (s shape) padded() shape {
	if s.upper.strength == natural && s.alignment > 1 && s.extent() > 0 {
		s.upper.at += (s.alignment - s.extent()%s.alignment) % s.alignment
	}
	return s
}
