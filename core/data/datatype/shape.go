package datatype

import "math/bits"

// MaxBytes limits the size and the displacements of a type, so that sums of them cannot overflow.
const MaxBytes = 1 << 60

// shape is a type map without its basic types: where the bytes are, and MPI's bounds.
type shape struct {
	layout
	lower, upper bound
	// data is where the bytes begin and end, if there are any.
	data      struct{ from, to int }
	alignment int
	// tooLarge says that some step has gone beyond MaxBytes, after which the rest means nothing.
	tooLarge bool
}

// bound is a lower or an upper bound. The zero value is that of a type with no entries.
type bound struct {
	at      int
	present bool
	// marked bounds come from resizing, or from RYK_LB and RYK_UB. They hide the others, wherever those lie.
	marked bool
}

func naturalBound(at int) bound { return bound{at: at, present: true} }

func markedBound(at int) bound { return bound{at: at, present: true, marked: true} }

// outer is the bound of two shapes together. further is true if the other's lies further out.
func (b bound) outer(other bound, further bool) bound {
	switch {
	case !other.present, b.marked && !other.marked:
		return b
	case !b.present, other.marked && !b.marked, further:
		return other
	}
	return b
}

func basicShape(size, alignment int) shape {
	s := shape{layout: layout{size: size}, lower: naturalBound(0), upper: naturalBound(size), alignment: alignment}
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

// product multiplies, and marks the shape if the result is too large.
func (s *shape) product(a, b int) int {
	product, fits := boundedProduct(a, b)
	s.tooLarge = s.tooLarge || !fits
	return product
}

// checked returns a number, and marks the shape if it is too large.
func (s *shape) checked(n int) int { return s.product(n, 1) }

// moveEnds adds one distance to the lower ends and another to the upper ends.
func (s *shape) moveEnds(lower, upper int) {
	s.lower.at = s.checked(s.lower.at + lower)
	s.upper.at = s.checked(s.upper.at + upper)
	s.data.from = s.checked(s.data.from + lower)
	s.data.to = s.checked(s.data.to + upper)
}

// times is count copies, stride bytes apart.
func (s shape) times(count, stride int) shape {
	span := s.product(max(count-1, 0), stride)
	_, sizeFits := boundedProduct(count, s.size)
	if s.tooLarge || !sizeFits {
		return shape{tooLarge: true}
	}
	if count == 0 || !s.lower.present {
		return shape{}
	}
	s.layout = s.repeated(count, stride)
	s.moveEnds(min(span, 0), max(span, 0))
	return s
}

// shifted is the shape moved by count times unit bytes.
func (s shape) shifted(count, unit int) shape {
	if s.lower.present {
		distance := s.product(count, unit)
		s.at += distance
		s.moveEnds(distance, distance)
	}
	return s
}

func (s shape) resized(lower, extent int) shape {
	lower = s.checked(lower)
	extent = s.checked(extent)
	s.lower = markedBound(lower)
	s.upper = markedBound(lower + extent)
	return s
}

// joined is n shapes, one after another in the stream.
func joined(n int, nth func(i int) shape) (all shape) {
	for i := range n {
		next := nth(i)
		if next.tooLarge || all.size+next.size > MaxBytes {
			return shape{tooLarge: true}
		}
		all.alignment = max(all.alignment, next.alignment)
		all.lower = all.lower.outer(next.lower, next.lower.at < all.lower.at)
		all.upper = all.upper.outer(next.upper, next.upper.at > all.upper.at)
		if next.size == 0 {
			continue
		}
		if all.size == 0 {
			all.data = next.data
		}
		all.data.from = min(all.data.from, next.data.from)
		all.data.to = max(all.data.to, next.data.to)
		all.extend(next.layout)
	}
	all.layout = all.ended()
	return all
}

// padded rounds the extent up as a C compiler rounds a struct's size.
func (s shape) padded() shape {
	if !s.upper.marked && s.alignment > 1 && s.extent() > 0 {
		s.upper.at += (s.alignment - s.extent()%s.alignment) % s.alignment
	}
	return s
}
