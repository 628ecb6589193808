package mpi

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// construct runs a constructor, if its arguments have passed.
func (a *checker) construct(newtype abi.Ptr[abi.Datatype], constructor func() (*datatype.Type, error)) error {
	if a.err != nil {
		return a.err
	}
	t, err := constructor()
	if err == nil {
		newtype.Set(a.calls.handleFor(t, false))
	}
	return err
}

// from checks what most constructors have: an old type, a count and a block length.
func (m *Calls) from(oldtype abi.Datatype, count, length int) (*checker, *datatype.Type) {
	a := m.checker()
	if count < 0 {
		a.fail(badCount("count", count))
	}
	a.note(notNegative("blocklength", length))
	return &a, a.datatype("oldtype", oldtype)
}

const (
	lengthsName = "array_of_blocklengths"
	placesName  = "array_of_displacements"
)

func (m *Calls) TypeContiguous(count int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, count, 0)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Contiguous(count, old) })
}

func (m *Calls) TypeVector(count, length, stride int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, count, length)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Vector(count, length, stride, old) })
}

func (m *Calls) TypeCreateHvector(count, length, stride int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, count, length)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Hvector(count, length, stride, old) })
}

func (m *Calls) TypeIndexed(count int, lengths, places abi.Ptr[int32], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, count, 0)
	blocks, at := a.lengths(lengthsName, lengths, "count", count), array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Indexed(blocks, at, old) })
}

func (m *Calls) TypeCreateHindexed(count int, lengths abi.Ptr[int32], places abi.Ptr[int], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, count, 0)
	blocks, at := a.lengths(lengthsName, lengths, "count", count), array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Hindexed(blocks, at, old) })
}

func (m *Calls) TypeCreateIndexedBlock(count, length int, places abi.Ptr[int32], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, count, length)
	at := array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.IndexedBlock(length, at, old) })
}

func (m *Calls) TypeCreateHindexedBlock(count, length int, places abi.Ptr[int], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, count, length)
	at := array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.HindexedBlock(length, at, old) })
}

func (m *Calls) TypeCreateStruct(count int, lengths abi.Ptr[int32], places abi.Ptr[int], handles, newtype abi.Ptr[abi.Datatype]) error {
	a := m.checker()
	blocks, at := a.lengths(lengthsName, lengths, "count", count), array(&a, placesName, places, "count", count)
	var parts []*datatype.Type
	for i, handle := range array(&a, "array_of_types", handles, "count", len(blocks)) {
		if blocks[i] == 0 && handle == abi.TypeNull {
			handle = abi.TypeByte
		}
		parts = append(parts, a.datatype("an entry of array_of_types", handle))
	}
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Struct(blocks, at, parts) })
}

// perDimension checks arrays that have an entry for each dimension.
func (a *checker) perDimension(ndims int, arrays ...abi.Ptr[int32]) (checked [4][]int32) {
	if ndims < 1 {
		a.fail(fault.New(abi.ErrDims, "ndims is %d", ndims).Fix("pass 1 or more"))
	}
	for i, p := range arrays {
		checked[i] = array(a, fmt.Sprintf("array %d after ndims", i+1), p, "ndims", ndims)
	}
	return checked
}

func (m *Calls) TypeCreateSubarray(ndims int, sizes, subsizes, starts abi.Ptr[int32], order int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, 0, 0)
	d := a.perDimension(ndims, sizes, subsizes, starts)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Subarray(d[0], d[1], d[2], order, old) })
}

func (m *Calls) TypeCreateDarray(ranks, rank, ndims int, sizes, distributions, arguments, grid abi.Ptr[int32], order int,
	oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	a, old := m.from(oldtype, 0, 0)
	d := a.perDimension(ndims, sizes, distributions, arguments, grid)
	return a.construct(newtype, func() (*datatype.Type, error) {
		return datatype.Darray(ranks, rank, d[0], d[1], d[2], d[3], order, old)
	})
}

func (m *Calls) TypeCreateResized(oldtype abi.Datatype, lower, extent int, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, 0, 0)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Resized(old, lower, extent) })
}

func (m *Calls) TypeDup(oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := m.from(oldtype, 0, 0)
	if err := a.construct(newtype, func() (*datatype.Type, error) { return datatype.Dup(old) }); err != nil {
		return err
	}
	original := m.types.derived.get(oldtype)
	m.types.derived.get(*newtype.Ref()).committed = original == nil || original.committed
	from := m.types.labels[oldtype]
	if from == nil {
		return nil
	}
	to, _ := m.typeLabels(*newtype.Ref())
	err := m.copyAll(to, from, uintptr(oldtype))
	if err != nil {
		_ = m.TypeFree(newtype)
	}
	return err
}

func (m *Calls) TypeOfKind(combiner, precision, exponentRange int, newtype abi.Ptr[abi.Datatype]) error {
	key, arguments := [3]int{combiner, precision, exponentRange}, []int{precision, exponentRange}
	if combiner == abi.CombinerF90Integer {
		arguments = arguments[1:]
	}
	if m.types.kinds[key] == 0 {
		base := datatype.Selected(combiner, precision, exponentRange)
		if base == nil {
			return fault.New(abi.ErrArg, "no kind has the precision and range %v", arguments).Fix("ask for less")
		}
		t, _ := datatype.Named(base, combiner, arguments...)
		m.types.kinds[key] = m.handleFor(t, true)
	}
	return give(nil, newtype, m.types.kinds[key])
}

func (m *Calls) TypeMatchSize(class, size int, handle abi.Ptr[abi.Datatype]) error {
	t := datatype.OfSize(class, size)
	if t == nil {
		return fault.New(abi.ErrArg, "no type of class %d has %d bytes", class, size).Fix("pass a class such as RYK_TYPECLASS_REAL, and a size from MPI_Sizeof")
	}
	return give(nil, handle, t.Handle)
}

// TypeOfSection leaves newtype alone if it cannot serve, and the call that has the section then reports it.
func (m *Calls) TypeOfSection(count int, element abi.Datatype, itemSize, rank int, dimensions abi.Ptr[int], newtype abi.Ptr[abi.Datatype]) error {
	a := m.checker()
	if t := a.committed("datatype", element); a.err == nil && count >= 0 && t.Plain {
		if section := datatype.Section(count, t, itemSize, abi.Ptr[datatype.Dimension](dimensions).Slice(rank)); section != nil {
			newtype.Set(m.handleFor(section, true))
		}
	}
	return nil
}
