package datatype

// LowerBound is MPI's lb.
func (t *Type) LowerBound() int { return t.shape.lower.at }

// TrueBounds says where an element's data begins and how far it reaches, whatever resizing has said.
func (t *Type) TrueBounds() (lower, extent int) {
	if t.Size == 0 {
		return 0, 0
	}
	return t.shape.data.from, t.shape.data.to - t.shape.data.from
}

// Span gives the first byte that count elements touch, and the byte after their last, relative to their address.
// Both are 0 if there is no data. A span beyond MaxBytes is cut there, so that adding to it cannot overflow.
func (t *Type) Span(count int) (from, to int) {
	if count <= 0 || t.Size == 0 {
		return 0, 0
	}
	distance, fits := boundedProduct(count-1, max(t.Extent, -t.Extent))
	if !fits {
		distance = MaxBytes
	}
	if t.Extent < 0 {
		return t.shape.data.from - distance, t.shape.data.to
	}
	return t.shape.data.from, t.shape.data.to + distance
}
