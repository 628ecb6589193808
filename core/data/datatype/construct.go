package datatype

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// The constructors take checked counts. They keep copies of their arguments.

func derive(s shape, recipe Recipe, terms ...term) (*Type, error) {
	if s.tooLarge {
		return nil, fault.New(abi.ErrValueTooLarge, "the type would hold or span more than %d bytes", MaxBytes).
			Fix("check the counts, and that byte displacements have the width of an address")
	}
	t := (&Type{Recipe: recipe}).settle(s)
	t.terms = slices.DeleteFunc(terms, func(part term) bool { return part.count == 0 || part.Size == 0 })
	for i, part := range t.terms {
		if t.basics += part.count * part.basics; i == 0 {
			t.Base = part.Base
		} else if part.Base != t.Base {
			t.Base = nil
		}
	}
	if t.Size == 0 && len(recipe.Types) == 1 {
		t.Base = recipe.Types[0].Base
	}
	return t.sign(), nil
}

// from derives a type whose data is whole elements of one other.
func from(old *Type, s shape, combiner int, integers []int32, addresses ...int) (*Type, error) {
	return derive(s, Recipe{combiner, integers, slices.Clone(addresses), []*Type{old}}, term{s.size / max(old.Size, 1), old})
}

func list(values ...int) []int32 {
	narrow := make([]int32, len(values))
	for i, value := range values {
		narrow[i] = int32(value)
	}
	return narrow
}

func (t *Type) block(length int) shape { return t.shape.times(length, t.Extent) }

// Dup is another name for the same type map.
func Dup(old *Type) (*Type, error) { return from(old, old.shape, abi.CombinerDup, nil) }

// Named is a predefined type under the recipe of a Fortran kind.
func Named(old *Type, combiner int, integers ...int) (*Type, error) {
	return derive(old.shape, Recipe{Combiner: combiner, Integers: list(integers...)}, term{1, old})
}

// Contiguous is count elements in a row.
func Contiguous(count int, old *Type) (*Type, error) {
	return from(old, old.block(count), abi.CombinerContiguous, list(count))
}

// Vector is count blocks, stride elements apart.
func Vector(count, length, stride int, old *Type) (*Type, error) {
	block := old.block(length)
	bytes := block.product(stride, old.Extent)
	return from(old, block.times(count, bytes), abi.CombinerVector, list(count, length, stride))
}

// Hvector is count blocks, stride bytes apart.
func Hvector(count, length, stride int, old *Type) (*Type, error) {
	return from(old, old.block(length).times(count, stride), abi.CombinerHvector, list(count, length), stride)
}

// Indexed is blocks at displacements in elements.
func Indexed(lengths, displacements []int32, old *Type) (*Type, error) {
	s := joined(len(lengths), func(i int) shape { return old.block(int(lengths[i])).shifted(int(displacements[i]), old.Extent) })
	return from(old, s, abi.CombinerIndexed, slices.Concat(list(len(lengths)), lengths, displacements))
}

// Hindexed is blocks at displacements in bytes.
func Hindexed(lengths []int32, displacements []int, old *Type) (*Type, error) {
	s := joined(len(lengths), func(i int) shape { return old.block(int(lengths[i])).shifted(displacements[i], 1) })
	return from(old, s, abi.CombinerHindexed, slices.Concat(list(len(lengths)), lengths), displacements...)
}

// IndexedBlock is Indexed with one length.
func IndexedBlock(length int, displacements []int32, old *Type) (*Type, error) {
	block := old.block(length)
	s := joined(len(displacements), func(i int) shape { return block.shifted(int(displacements[i]), old.Extent) })
	return from(old, s, abi.CombinerIndexedBlock, slices.Concat(list(len(displacements), length), displacements))
}

// HindexedBlock is Hindexed with one length.
func HindexedBlock(length int, displacements []int, old *Type) (*Type, error) {
	block := old.block(length)
	s := joined(len(displacements), func(i int) shape { return block.shifted(displacements[i], 1) })
	return from(old, s, abi.CombinerHindexedBlock, list(len(displacements), length), displacements...)
}

// Struct is blocks of different types.
func Struct(lengths []int32, displacements []int, types []*Type) (*Type, error) {
	terms := make([]term, len(types))
	s := joined(len(types), func(i int) shape {
		terms[i] = term{int(lengths[i]), types[i]}
		return types[i].block(int(lengths[i])).shifted(displacements[i], 1)
	})
	return derive(s.padded(), Recipe{abi.CombinerStruct, slices.Concat(list(len(types)), lengths), slices.Clone(displacements), types}, terms...)
}

// Resized has the same data and other bounds.
func Resized(old *Type, lower, extent int) (*Type, error) {
	return from(old, old.shape.resized(lower, extent), abi.CombinerResized, nil, lower, extent)
}

// Dimension is one dimension of a Fortran array section, with its stride in bytes.
type Dimension struct{ Lower, Extent, Stride int }

// Section is count elements of a plain type, held in the first bytes of an array section. It is nil if they do not fit.
func Section(count int, element *Type, itemSize int, dimensions []Dimension) *Type {
	s := basicShape(itemSize, 1)
	for _, d := range dimensions {
		s = s.times(d.Extent, d.Stride)
	}
	if count*element.Size > s.size {
		return nil
	}
	s.layout = s.first(count * element.Size)
	t, _ := derive(s, Recipe{Combiner: abi.CombinerHvector}, term{count, element})
	return t
}
