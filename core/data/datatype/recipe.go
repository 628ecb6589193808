package datatype

import (
	"slices"

	"rankyoke/core/base/abi"
)

// Recipe is the constructor call that made a type, as ryk_type_get_contents gives it.
type Recipe struct {
	Combiner int
	// Counts is empty unless the constructor was a large-count one.
	Integers, Addresses, Counts []int
	Types                       []*Type
	// repeat makes the same call with other types in place of Types.
	repeat func(types []*Type) (*Type, error)
}

// WithLargeCounts is the recipe as the constructor's large-count form records it: the arguments that are counts there
// move from Integers and Addresses to Counts.
func (r Recipe) WithLargeCounts() Recipe {
	// The counts are Integers[from:to], followed by all the addresses.
	from, to := 0, len(r.Integers)
	switch r.Combiner {
	case abi.CombinerSubarray:
		// The number of dimensions and the order stay integers.
		from++
		to--
	case abi.CombinerDarray:
		// Only the sizes are counts. They follow the size, the rank and the number of dimensions.
		from = 3
		to = from + r.Integers[2]
	}
	r.Counts = slices.Concat(r.Integers[from:to], r.Addresses)
	r.Integers = slices.Concat(r.Integers[:from], r.Integers[to:])
	r.Addresses = nil
	return r
}

// Permanent tells whether the type is one that a program never frees: a predefined one, or that of a Fortran kind.
func (t *Type) Permanent() bool {
	switch t.Recipe.Combiner {
	case abi.CombinerNamed, abi.CombinerF90Real, abi.CombinerF90Complex, abi.CombinerF90Integer:
		return true
	}
	return false
}
