package mpi

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// In the constructors, large says that the program has called the large-count form. The type's recipe records that.

const (
	lengthsName = "array_of_blocklengths"
	placesName  = "array_of_displacements"
	// mostBlocks limits the arrays of a constructor, which are copied.
	mostBlocks = 1 << 32
)

// construction checks one constructor's arguments.
type construction struct {
	checker
	large bool
}

func (ts *Types) begin(large bool) *construction {
	return &construction{checker: ts.calls.checker(), large: large}
}

// from checks what most constructors have: an old type, a count and a block length.
func (c *construction) from(oldtype abi.Datatype, count, length int) *datatype.Type {
	if count < 0 {
		c.fail(badCount("count", count))
	}
	c.note(notNegative("blocklength", length))
	return c.datatype("oldtype", oldtype)
}

// numbers copies an array whose entries have 32 or 64 bits. It is empty if any argument so far is bad.
func (c *construction) numbers(name string, values abi.Counts, count int) []int {
	if count < 0 || count > mostBlocks {
		c.fail(badCount("count", count))
	}
	if count > 0 && values.Addr() < abi.FirstValid {
		c.note(NullArgument(name))
	}
	if c.err != nil {
		return nil
	}
	return values.AppendTo(nil, count)
}

func (c *construction) blockLengths(values abi.Counts, count int) []int {
	lengths := c.numbers(lengthsName, values, count)
	for i, length := range lengths {
		if length < 0 {
			c.fail(badCount(fmt.Sprintf("%s[%d]", lengthsName, i), length))
			return nil
		}
	}
	return lengths
}

func (c *construction) bytePlaces(values abi.Ptr[int], count int) []int {
	return c.numbers(placesName, abi.WideCounts(values), count)
}

func (c *construction) dimensions(ndims int) {
	if ndims < 1 {
		c.fail(fault.New(abi.ErrDims, "ndims is %d", ndims).Fix("pass 1 or more"))
	}
}

// finish runs a constructor, if its arguments have passed.
func (c *construction) finish(newtype abi.Ptr[abi.Datatype], construct func() (*datatype.Type, error)) error {
	if c.err != nil {
		return c.err
	}
	t, err := construct()
	if err != nil {
		return err
	}
	if c.large {
		t.Recipe = t.Recipe.WithLargeCounts()
	}
	handle := c.calls.Types.handleFor(t, false)
	newtype.Set(handle)
	return nil
}

// TypeContiguous makes a type of elements in a row.
func (ts *Types) TypeContiguous(large bool, count int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	c := ts.begin(large)
	old := c.from(oldtype, count, 0)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.Contiguous(count, old) })
}

// TypeVector makes a type of evenly spaced blocks.
func (ts *Types) TypeVector(
	large bool, count, length, stride int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.from(oldtype, count, length)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.Vector(count, length, stride, old) })
}

// TypeCreateHvector is TypeVector with a stride in bytes.
func (ts *Types) TypeCreateHvector(
	large bool, count, length, stride int, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.from(oldtype, count, length)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.Hvector(count, length, stride, old) })
}

// TypeIndexed makes a type of blocks at given places.
func (ts *Types) TypeIndexed(
	large bool, count int, lengths, places abi.Counts, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.from(oldtype, count, 0)
	blocks := c.blockLengths(lengths, count)
	at := c.numbers(placesName, places, count)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.Indexed(blocks, at, old) })
}

// TypeCreateHindexed is TypeIndexed with places in bytes.
func (ts *Types) TypeCreateHindexed(
	large bool, count int, lengths abi.Counts, places abi.Ptr[int], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.from(oldtype, count, 0)
	blocks := c.blockLengths(lengths, count)
	at := c.bytePlaces(places, count)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.Hindexed(blocks, at, old) })
}

// TypeCreateIndexedBlock is TypeIndexed with one block length.
func (ts *Types) TypeCreateIndexedBlock(
	large bool, count, length int, places abi.Counts, oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.from(oldtype, count, length)
	at := c.numbers(placesName, places, count)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.IndexedBlock(length, at, old) })
}

// TypeCreateHindexedBlock is TypeCreateHindexed with one block length.
func (ts *Types) TypeCreateHindexedBlock(
	large bool, count, length int, places abi.Ptr[int], oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.from(oldtype, count, length)
	at := c.bytePlaces(places, count)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.HindexedBlock(length, at, old) })
}

// TypeCreateStruct makes a type of blocks of different types. An empty block may have RYK_DATATYPE_NULL.
func (ts *Types) TypeCreateStruct(
	large bool, count int, lengths abi.Counts, places abi.Ptr[int], handles, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	blocks := c.blockLengths(lengths, count)
	at := c.bytePlaces(places, count)
	parts := make([]*datatype.Type, len(blocks))
	for i, handle := range array(&c.checker, "array_of_types", handles, "count", len(blocks)) {
		if blocks[i] == 0 && handle == abi.TypeNull {
			handle = abi.TypeByte
		}
		parts[i] = c.datatype("an entry of array_of_types", handle)
	}
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.Struct(blocks, at, parts) })
}

// TypeCreateSubarray makes a type for a box within an array.
func (ts *Types) TypeCreateSubarray(
	large bool, ndims int, sizes, subsizes, starts abi.Counts, order int,
	oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.datatype("oldtype", oldtype)
	c.dimensions(ndims)
	whole := c.numbers("array_of_sizes", sizes, ndims)
	box := c.numbers("array_of_subsizes", subsizes, ndims)
	corner := c.numbers("array_of_starts", starts, ndims)
	return c.finish(newtype, func() (*datatype.Type, error) {
		return datatype.Subarray(whole, box, corner, order, old)
	})
}

// TypeCreateDarray makes a type for one rank's share of a distributed array.
func (ts *Types) TypeCreateDarray(
	large bool, ranks, rank, ndims int, gsizes abi.Counts, distribs, dargs, psizes abi.Ptr[int32], order int,
	oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.datatype("oldtype", oldtype)
	c.dimensions(ndims)
	sizes := c.numbers("array_of_gsizes", gsizes, ndims)
	ways := array(&c.checker, "array_of_distribs", distribs, "ndims", ndims)
	arguments := array(&c.checker, "array_of_dargs", dargs, "ndims", ndims)
	grid := array(&c.checker, "array_of_psizes", psizes, "ndims", ndims)
	return c.finish(newtype, func() (*datatype.Type, error) {
		return datatype.Darray(ranks, rank, sizes, ways, arguments, grid, order, old)
	})
}

// TypeCreateResized gives a type other bounds.
func (ts *Types) TypeCreateResized(
	large bool, oldtype abi.Datatype, lower, extent int, newtype abi.Ptr[abi.Datatype],
) error {
	c := ts.begin(large)
	old := c.datatype("oldtype", oldtype)
	return c.finish(newtype, func() (*datatype.Type, error) { return datatype.Resized(old, lower, extent) })
}

// TypeDup copies a type, its attributes, and whether it has been committed.
func (ts *Types) TypeDup(oldtype abi.Datatype, newtype abi.Ptr[abi.Datatype]) error {
	c := ts.begin(false)
	old := c.datatype("oldtype", oldtype)
	err := c.finish(newtype, func() (*datatype.Type, error) { return datatype.Dup(old) })
	if err != nil {
		return err
	}
	handle := *newtype.Ref()
	original := ts.derived.get(oldtype)
	ts.derived.get(handle).committed = original == nil || original.committed
	from := ts.objects[oldtype]
	if from == nil {
		return nil
	}
	to, _ := ts.object(handle)
	err = ts.calls.Attributes.copyAll(to, from)
	if err != nil {
		_ = ts.TypeFree(newtype)
	}
	return err
}

// fortranKind is the arguments of TypeOfKind.
type fortranKind struct{ combiner, precision, exponentRange int }

// TypeOfKind gives the type of a Fortran kind. An integer kind has no precision.
func (ts *Types) TypeOfKind(combiner, precision, exponentRange int, newtype abi.Ptr[abi.Datatype]) error {
	kind := fortranKind{combiner: combiner, precision: precision, exponentRange: exponentRange}
	if ts.kinds[kind] == 0 {
		arguments := []int{precision, exponentRange}
		if combiner == abi.CombinerF90Integer {
			arguments = []int{exponentRange}
		}
		base := datatype.Selected(combiner, precision, exponentRange)
		if base == nil {
			return fault.New(abi.ErrArg, "no kind has the precision and range %v", arguments).Fix("ask for less")
		}
		t, _ := datatype.Named(base, combiner, arguments...)
		ts.kinds[kind] = ts.handleFor(t, true)
	}
	newtype.Set(ts.kinds[kind])
	return nil
}

// TypeOfSection makes a type for a Fortran array section with gaps.
// It leaves newtype alone if it cannot, and the call that has the section then reports that.
func (ts *Types) TypeOfSection(
	count int, element abi.Datatype, itemSize, rank int, dimensions abi.Ptr[int], newtype abi.Ptr[abi.Datatype],
) error {
	a := ts.calls.checker()
	t := a.committed("datatype", element)
	if a.err != nil || count < 0 || !t.Plain {
		return nil
	}
	section := datatype.Section(count, t, itemSize, abi.Ptr[datatype.Dimension](dimensions).Slice(rank))
	if section != nil {
		handle := ts.handleFor(section, true)
		newtype.Set(handle)
	}
	return nil
}
