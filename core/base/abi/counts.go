package abi

import "math"

// wideMark is set in the address of 64-bit counts by a large-count call's front, in ryk_mark_wide.
// No address of a program's has this bit. NULL is never marked.
const wideMark = 1 << 63

// Counts is a caller's array of counts or displacements. They have 32 bits, or 64 in a large-count call.
type Counts uintptr

// WideCounts views an array of 64-bit values as Counts.
func WideCounts(values Ptr[int]) Counts {
	if values == 0 {
		return 0
	}
	return Counts(values) | wideMark
}

// Wide tells whether the values have 64 bits.
func (c Counts) Wide() bool { return c&wideMark != 0 }

// Addr is where the array lies.
func (c Counts) Addr() Addr { return Addr(c &^ wideMark) }

// At reads one value.
func (c Counts) At(i int) int {
	if c.Wide() {
		return *Ptr[int](c.Addr()).At(i).Ref()
	}
	return int(*Ptr[int32](c).At(i).Ref())
}

// AppendTo appends the first n values to a slice.
func (c Counts) AppendTo(values []int, n int) []int {
	if c.Wide() {
		return append(values, Ptr[int](c.Addr()).Slice(n)...)
	}
	for _, value := range Ptr[int32](c).Slice(n) {
		values = append(values, int(value))
	}
	return values
}

// CountRef is a caller's variable for a count. It has 32 bits, or 64 in a large-count call.
type CountRef uintptr

// Get reads the variable.
func (r CountRef) Get() int { return Counts(r).At(0) }

// Fits tells whether the variable can hold a value.
func (r CountRef) Fits(value int) bool {
	return Counts(r).Wide() || math.MinInt32 <= value && value <= math.MaxInt32
}

// Set stores a value or, as MPI asks, Undefined if it does not fit. It does nothing if r is NULL.
func (r CountRef) Set(value int) {
	switch {
	case Counts(r).Wide():
		Ptr[int](Counts(r).Addr()).Set(value)
	case r.Fits(value):
		Ptr[int32](r).Set(int32(value))
	default:
		Ptr[int32](r).Set(Undefined)
	}
}
