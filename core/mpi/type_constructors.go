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
		newtype.Set(a.calls.Types.handleFor(t, false))
	}
	return err
}

// from checks what most constructors have: an old type, a count and a block length.
func (ts *Types) from(oldtype abi.Datatype, count, length int) (*checker, *datatype.Type) {
	a := ts.calls.checker()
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

func (ts *Types) TypeContiguous(count int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, count, 0)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Contiguous(count, old) })
}

func (ts *Types) TypeVector(count, length, stride int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, count, length)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Vector(count, length, stride, old) })
}

func (ts *Types) TypeCreateHvector(count, length, stride int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, count, length)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Hvector(count, length, stride, old) })
}

func (ts *Types) TypeIndexed(count int, lengths, places abi.Ptr[int32], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, count, 0)
	blocks, at := a.lengths(lengthsName, lengths, "count", count), array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Indexed(blocks, at, old) })
}

func (ts *Types) TypeCreateHindexed(count int, lengths abi.Ptr[int32], places abi.Ptr[int], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, count, 0)
	blocks, at := a.lengths(lengthsName, lengths, "count", count), array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Hindexed(blocks, at, old) })
}

func (ts *Types) TypeCreateIndexedBlock(count, length int, places abi.Ptr[int32], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, count, length)
	at := array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.IndexedBlock(length, at, old) })
}

func (ts *Types) TypeCreateHindexedBlock(count, length int, places abi.Ptr[int], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, count, length)
	at := array(a, placesName, places, "count", count)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.HindexedBlock(length, at, old) })
}

func (ts *Types) TypeCreateStruct(count int, lengths abi.Ptr[int32], places abi.Ptr[int], handles, newtype abi.Ptr[abi.Datatype]) error {
	a := ts.calls.checker()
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

func (ts *Types) TypeCreateSubarray(ndims int, sizes, subsizes, starts abi.Ptr[int32], order int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, 0, 0)
	d := a.perDimension(ndims, sizes, subsizes, starts)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Subarray(d[0], d[1], d[2], order, old) })
}

func (ts *Types) TypeCreateDarray(ranks, rank, ndims int, sizes, distributions, arguments, grid abi.Ptr[int32], order int,
	oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	a, old := ts.from(oldtype, 0, 0)
	d := a.perDimension(ndims, sizes, distributions, arguments, grid)
	return a.construct(newtype, func() (*datatype.Type, error) {
		return datatype.Darray(ranks, rank, d[0], d[1], d[2], d[3], order, old)
	})
}

func (ts *Types) TypeCreateResized(oldtype abi.Datatype, lower, extent int, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, 0, 0)
	return a.construct(newtype, func() (*datatype.Type, error) { return datatype.Resized(old, lower, extent) })
}

func (ts *Types) TypeDup(oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	a, old := ts.from(oldtype, 0, 0)
	if err := a.construct(newtype, func() (*datatype.Type, error) { return datatype.Dup(old) }); err != nil {
		return err
	}
	original := ts.derived.get(oldtype)
	ts.derived.get(*newtype.Ref()).committed = original == nil || original.committed
	from := ts.objects[oldtype]
	if from == nil {
		return nil
	}
	to, _ := ts.object(*newtype.Ref())
	err := ts.calls.Attributes.copyAll(to, from)
	if err != nil {
		_ = ts.TypeFree(newtype)
	}
	return err
}

func (ts *Types) TypeOfKind(combiner, precision, exponentRange int, newtype abi.Ptr[abi.Datatype]) error {
	key, arguments := [3]int{combiner, precision, exponentRange}, []int{precision, exponentRange}
	if combiner == abi.CombinerF90Integer {
		arguments = arguments[1:]
	}
	if ts.kinds[key] == 0 {
		base := datatype.Selected(combiner, precision, exponentRange)
		if base == nil {
			return fault.New(abi.ErrArg, "no kind has the precision and range %v", arguments).Fix("ask for less")
		}
		t, _ := datatype.Named(base, combiner, arguments...)
		ts.kinds[key] = ts.handleFor(t, true)
	}
	return give(nil, newtype, ts.kinds[key])
}

func (ts *Types) TypeMatchSize(class, size int, handle abi.Ptr[abi.Datatype]) error {
	t := datatype.OfSize(class, size)
	if t == nil {
		return fault.New(abi.ErrArg, "no type of class %d has %d bytes", class, size).Fix("pass a class such as RYK_TYPECLASS_REAL, and a size from MPI_Sizeof")
	}
	return give(nil, handle, t.Handle)
}

// TypeOfSection leaves newtype alone if it cannot serve, and the call that has the section then reports it.
func (ts *Types) TypeOfSection(count int, element abi.Datatype, itemSize, rank int, dimensions abi.Ptr[int], newtype abi.Ptr[abi.Datatype]) error {
	a := ts.calls.checker()
	if t := a.committed("datatype", element); a.err == nil && count >= 0 && t.Plain {
		if section := datatype.Section(count, t, itemSize, abi.Ptr[datatype.Dimension](dimensions).Slice(rank)); section != nil {
			newtype.Set(ts.handleFor(section, true))
		}
	}
	return nil
}
