package datatype

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// The constructors take counts that have been checked. They keep copies of their arguments.

// Integer is an entry of a constructor's array, which has 64 bits in the large-count forms.
type Integer interface{ int32 | int }

// widened is a copy of an array with entries of 64 bits.
func widened[N Integer](values []N) []int {
	wide := make([]int, len(values))
	for i, value := range values {
		wide[i] = int(value)
	}
	return wide
}

// derive makes a type from its shape and its terms.
func derive(s shape, recipe Recipe, terms ...term) (*Type, error) {
	if s.tooLarge {
		return nil, fault.New(abi.ErrValueTooLarge, "the type would hold or span more than %d bytes", MaxBytes).
			Fix("check the counts, and that byte displacements have the width of an address")
	}
	t := &Type{Recipe: recipe}
	t.setShape(s)
	t.setTerms(slices.DeleteFunc(terms, func(part term) bool { return part.bytes() == 0 }))
	t.Base = commonBase(t.terms)
	if t.Size == 0 && len(recipe.Types) == 1 {
		t.Base = recipe.Types[0].Base
	}
	return t, nil
}

// commonBase is the Base that all the terms have, or nil.
func commonBase(terms []term) *Type {
	if len(terms) == 0 || slices.ContainsFunc(terms, func(part term) bool { return part.Base != terms[0].Base }) {
		return nil
	}
	return terms[0].Base
}

// deriveFrom makes a type whose data is whole elements of one other. arrange lays out the elements of any type.
func deriveFrom(old *Type, recipe Recipe, arrange func(old *Type) shape) (*Type, error) {
	recipe.Types = []*Type{old}
	recipe.repeat = func(types []*Type) (*Type, error) { return deriveFrom(types[0], Recipe{}, arrange) }
	s := arrange(old)
	return derive(s, recipe, term{count: s.size / max(old.Size, 1), Type: old})
}

// block is the shape of so many elements in a row.
func (t *Type) block(length int) shape { return t.shape.times(length, t.Extent) }

// Dup is another name for the same type map.
func Dup(old *Type) (*Type, error) {
	return deriveFrom(old, Recipe{Combiner: abi.CombinerDup}, func(old *Type) shape { return old.shape })
}

// Named is a predefined type under the recipe of a Fortran kind.
func Named(old *Type, combiner int, integers ...int) (*Type, error) {
	recipe := Recipe{Combiner: combiner, Integers: slices.Clone(integers)}
	return derive(old.shape, recipe, term{count: 1, Type: old})
}

// Contiguous is count elements in a row.
func Contiguous(count int, old *Type) (*Type, error) {
	recipe := Recipe{Combiner: abi.CombinerContiguous, Integers: []int{count}}
	return deriveFrom(old, recipe, func(old *Type) shape { return old.block(count) })
}

// Vector is count blocks, stride elements apart.
func Vector(count, length, stride int, old *Type) (*Type, error) {
	recipe := Recipe{Combiner: abi.CombinerVector, Integers: []int{count, length, stride}}
	return deriveFrom(old, recipe, func(old *Type) shape {
		block := old.block(length)
		bytes := block.product(stride, old.Extent)
		return block.times(count, bytes)
	})
}

// Hvector is count blocks, stride bytes apart.
func Hvector(count, length, stride int, old *Type) (*Type, error) {
	recipe := Recipe{Combiner: abi.CombinerHvector, Integers: []int{count, length}, Addresses: []int{stride}}
	return deriveFrom(old, recipe, func(old *Type) shape { return old.block(length).times(count, stride) })
}

// Indexed is blocks at displacements in elements.
func Indexed[N Integer](lengths, displacements []N, old *Type) (*Type, error) {
	n := len(lengths)
	integers := slices.Concat([]int{n}, widened(lengths), widened(displacements))
	sizes, places := integers[1:1+n], integers[1+n:]
	return deriveFrom(old, Recipe{Combiner: abi.CombinerIndexed, Integers: integers}, func(old *Type) shape {
		return joined(n, func(i int) shape { return old.block(sizes[i]).shifted(places[i], old.Extent) })
	})
}

// Hindexed is blocks at displacements in bytes.
func Hindexed[N Integer](lengths []N, displacements []int, old *Type) (*Type, error) {
	integers := slices.Concat([]int{len(lengths)}, widened(lengths))
	sizes, places := integers[1:], slices.Clone(displacements)
	recipe := Recipe{Combiner: abi.CombinerHindexed, Integers: integers, Addresses: places}
	return deriveFrom(old, recipe, func(old *Type) shape {
		return joined(len(sizes), func(i int) shape { return old.block(sizes[i]).shifted(places[i], 1) })
	})
}

// IndexedBlock is Indexed with one length.
func IndexedBlock[N Integer](length int, displacements []N, old *Type) (*Type, error) {
	integers := slices.Concat([]int{len(displacements), length}, widened(displacements))
	places := integers[2:]
	return deriveFrom(old, Recipe{Combiner: abi.CombinerIndexedBlock, Integers: integers}, func(old *Type) shape {
		block := old.block(length)
		return joined(len(places), func(i int) shape { return block.shifted(places[i], old.Extent) })
	})
}

// HindexedBlock is Hindexed with one length.
func HindexedBlock(length int, displacements []int, old *Type) (*Type, error) {
	places := slices.Clone(displacements)
	recipe := Recipe{Combiner: abi.CombinerHindexedBlock, Integers: []int{len(places), length}, Addresses: places}
	return deriveFrom(old, recipe, func(old *Type) shape {
		block := old.block(length)
		return joined(len(places), func(i int) shape { return block.shifted(places[i], 1) })
	})
}

// Struct is blocks of different types.
func Struct[N Integer](lengths []N, displacements []int, types []*Type) (*Type, error) {
	integers := slices.Concat([]int{len(types)}, widened(lengths))
	sizes, places := integers[1:], slices.Clone(displacements)
	recipe := Recipe{Combiner: abi.CombinerStruct, Integers: integers, Addresses: places, Types: types}
	recipe.repeat = func(types []*Type) (*Type, error) { return Struct(sizes, places, types) }
	terms := make([]term, len(types))
	for i, t := range types {
		terms[i] = term{count: sizes[i], Type: t}
	}
	s := joined(len(types), func(i int) shape { return types[i].block(sizes[i]).shifted(places[i], 1) })
	return derive(s.padded(), recipe, terms...)
}

// Resized has the same data and other bounds.
func Resized(old *Type, lower, extent int) (*Type, error) {
	recipe := Recipe{Combiner: abi.CombinerResized, Addresses: []int{lower, extent}}
	return deriveFrom(old, recipe, func(old *Type) shape { return old.shape.resized(lower, extent) })
}

// Dimension is one dimension of a Fortran array section, with its stride in bytes.
type Dimension struct{ Lower, Extent, Stride int }

// Section is count elements of a plain type, held in the first bytes of an array section.
// It is nil if they do not fit.
func Section(count int, element *Type, itemSize int, dimensions []Dimension) *Type {
	s := basicShape(itemSize, 1)
	for _, d := range dimensions {
		s = s.times(d.Extent, d.Stride)
	}
	size, fits := boundedProduct(count, element.Size)
	if !fits || size > s.size {
		return nil
	}
	s.layout = s.first(size)
	t, _ := derive(s, Recipe{Combiner: abi.CombinerHvector}, term{count: count, Type: element})
	return t
}
