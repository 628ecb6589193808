package mpi

import (
	"cmp"
	"math"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// Types owns the datatypes.
type Types struct {
	calls   *Calls
	derived table[abi.Datatype, derivedType]
	usual   usualTypes
	// objects exist only for the types that have been asked about.
	objects map[abi.Datatype]*object
	// kinds holds the types of Fortran kinds, which are made once and never freed.
	kinds map[fortranKind]abi.Datatype
}

func (ts *Types) init(m *Calls) {
	ts.calls = m
	ts.derived.skip = typeGeneration
	ts.objects = map[abi.Datatype]*object{}
	ts.kinds = map[fortranKind]abi.Datatype{}
}

type derivedType struct {
	*datatype.Type
	committed bool
}

// usualTypes holds, by the index in their handles, the derived types whose buffers need no more checks than those of
// predefined types: they are committed, of modest size, and have no data before the buffer's address.
type usualTypes []*datatype.Type

// find gives a predefined type or one of these, or else nil.
func (u usualTypes) find(handle abi.Datatype) *datatype.Type {
	index := int(handle % maxHandles)
	if handle >= maxHandles && index < len(u) && u[index] != nil && u[index].Handle == handle {
		return u[index]
	}
	return datatype.Lookup(handle)
}

// consider adds a committed type if it is usual.
func (u *usualTypes) consider(t *datatype.Type) {
	lower, _ := t.TrueBounds()
	if lower < 0 || t.Size > datatype.MaxBytes/math.MaxInt32 {
		return
	}
	index := int(t.Handle % maxHandles)
	for len(*u) <= index {
		*u = append(*u, nil)
	}
	(*u)[index] = t
}

func (u usualTypes) forget(handle abi.Datatype) {
	if index := int(handle % maxHandles); index < len(u) {
		u[index] = nil
	}
}

// datatype finds a type. After a fault it gives bytes, so that later checks need not ask.
func (a *checker) datatype(name string, handle abi.Datatype) *datatype.Type {
	if t := datatype.Lookup(handle); t != nil {
		return t
	}
	if d := a.calls.Types.derived.get(handle); d != nil {
		return d.Type
	}
	err := fault.New(abi.ErrType, "%s is %s, which is not a datatype", name, abi.Name(handle)).
		Fix("pass a datatype such as RYK_DOUBLE or RYK_INTEGER, or one that has not been freed, " +
			"and check the order of the arguments")
	a.fail(orRecompile(err, handle))
	return datatype.Byte
}

// committed finds a type that may be used to move data.
func (a *checker) committed(name string, handle abi.Datatype) *datatype.Type {
	if d := a.calls.Types.derived.get(handle); d != nil && !d.committed {
		a.fail(fault.New(abi.ErrType, "%s has not been committed", name).
			Fix("call ryk_type_commit after making the type"))
	}
	return a.datatype(name, handle)
}

// find is for a call whose only argument to check is named datatype.
func (ts *Types) find(handle abi.Datatype) (*datatype.Type, error) {
	a := ts.calls.checker()
	t := a.datatype("datatype", handle)
	return t, a.err
}

// handleFor gives the program a handle of its own, unless the type is one that is never freed.
func (ts *Types) handleFor(t *datatype.Type, committed bool) abi.Datatype {
	if t.Handle != 0 && t.Permanent() {
		return t.Handle
	}
	handle, entry := ts.derived.add("datatypes")
	own := *t
	own.Handle = handle
	*entry = derivedType{Type: &own, committed: committed}
	return handle
}

// Of two names for one type, these are the ones that MPI gives back.
var preferredNames = map[abi.Datatype]string{abi.TypeLongLong: "MPI_LONG_LONG_INT", abi.TypeCComplex: "MPI_C_COMPLEX"}

func (ts *Types) object(handle abi.Datatype) (*object, error) {
	t, err := ts.find(handle)
	if err != nil {
		return nil, err
	}
	if ts.objects[handle] == nil {
		o := &object{guard: guard{handle: uintptr(handle)}}
		if t.Predefined() {
			o.name = cmp.Or(preferredNames[handle], "MPI"+strings.TrimPrefix(t.Name(), "RYK"))
		}
		ts.objects[handle] = o
	}
	return ts.objects[handle], nil
}

// TypeCommit makes a type ready for use.
func (ts *Types) TypeCommit(pointer abi.Ptr[abi.Datatype]) error {
	handle := *pointer.Ref()
	if d := ts.derived.get(handle); d != nil {
		d.committed = true
		ts.usual.consider(d.Type)
	}
	_, err := ts.find(handle)
	return err
}

// TypeFree frees a handle. What was made or started with the type goes on working.
func (ts *Types) TypeFree(pointer abi.Ptr[abi.Datatype]) error {
	handle := *pointer.Ref()
	t, err := ts.find(handle)
	if err != nil {
		return err
	}
	if t.Permanent() {
		return fault.New(abi.ErrType, "datatype is predefined, and cannot be freed").
			Fix("free only the types that the program has constructed")
	}
	if o := ts.objects[handle]; o != nil {
		err = ts.calls.Attributes.deleteAll(o)
		if err != nil {
			return err
		}
	}
	delete(ts.objects, handle)
	ts.usual.forget(handle)
	ts.derived.remove(handle)
	pointer.Set(abi.TypeNull)
	return nil
}

// TypeSize gives the bytes of data in an element.
func (ts *Types) TypeSize(handle abi.Datatype, size abi.CountRef) error {
	t, err := ts.find(handle)
	if err == nil {
		size.Set(t.Size)
	}
	return err
}

// TypeGetExtent gives a type's bounds. The calls of MPI-1 ask for only one, and pass NULL for the other.
func (ts *Types) TypeGetExtent(handle abi.Datatype, lower, extent abi.Ptr[int]) error {
	t, err := ts.find(handle)
	if err == nil {
		lower.Set(t.LowerBound())
		extent.Set(t.Extent)
	}
	return err
}

// TypeUb gives a type's upper bound.
func (ts *Types) TypeUb(handle abi.Datatype, upper abi.Ptr[int]) error {
	t, err := ts.find(handle)
	return give(err, upper, t.LowerBound()+t.Extent)
}

// TypeGetTrueExtent gives the bounds of a type's data.
func (ts *Types) TypeGetTrueExtent(handle abi.Datatype, lower, extent abi.Ptr[int]) error {
	t, err := ts.find(handle)
	if err == nil {
		from, length := t.TrueBounds()
		lower.Set(from)
		extent.Set(length)
	}
	return err
}

// refuseLargeCounts is for the forms of the two calls below that cannot give large counts.
func refuseLargeCounts(t *datatype.Type) error {
	if len(t.Recipe.Counts) == 0 {
		return nil
	}
	return fault.New(abi.ErrType, "datatype was made by a large-count constructor").
		Fix("use ryk_type_get_envelope_c and ryk_type_get_contents_c")
}

// TypeGetEnvelope tells which constructor made a type, and how many arguments of each sort it had.
// counts is NULL in the form that has no large counts.
func (ts *Types) TypeGetEnvelope(
	handle abi.Datatype, integers, addresses, counts, types abi.CountRef, combiner abi.Ptr[int32],
) error {
	t, err := ts.find(handle)
	if err == nil && counts == 0 {
		err = refuseLargeCounts(t)
	}
	if err != nil {
		return err
	}
	integers.Set(len(t.Recipe.Integers))
	addresses.Set(len(t.Recipe.Addresses))
	counts.Set(len(t.Recipe.Counts))
	types.Set(len(t.Recipe.Types))
	combiner.Set(int32(t.Recipe.Combiner))
	return nil
}

// TypeGetContents gives the arguments of the constructor that made a type.
func (ts *Types) TypeGetContents(
	handle abi.Datatype, integerRoom, addressRoom, typeRoom int,
	integers abi.Ptr[int32], addresses abi.Ptr[int], types abi.Ptr[abi.Datatype],
) error {
	t, err := ts.find(handle)
	err = cmp.Or(err, refuseLargeCounts(t))
	if err != nil {
		return err
	}
	return ts.TypeGetContentsC(handle, integerRoom, addressRoom, 0, typeRoom, integers, addresses, 0, types)
}

// TypeGetContentsC is TypeGetContents with an array for large counts.
func (ts *Types) TypeGetContentsC(
	handle abi.Datatype, integerRoom, addressRoom, countRoom, typeRoom int,
	integers abi.Ptr[int32], addresses, counts abi.Ptr[int], types abi.Ptr[abi.Datatype],
) error {
	a := ts.calls.checker()
	t := a.datatype("datatype", handle)
	r := t.Recipe
	fits := integerRoom >= len(r.Integers) && addressRoom >= len(r.Addresses) &&
		countRoom >= len(r.Counts) && typeRoom >= len(r.Types)
	if t.Predefined() || !fits {
		a.fail(fault.New(abi.ErrType, "%s is predefined, or has more contents than the arrays hold", t.Name()).
			Fix("ask ryk_type_get_envelope first"))
	}
	outIntegers := array(&a, "array_of_integers", integers, "", len(r.Integers))
	outAddresses := array(&a, "array_of_addresses", addresses, "", len(r.Addresses))
	outCounts := array(&a, "array_of_large_counts", counts, "", len(r.Counts))
	outTypes := array(&a, "array_of_datatypes", types, "", len(r.Types))
	if a.err != nil {
		return a.err
	}
	for i, integer := range r.Integers {
		outIntegers[i] = int32(integer)
	}
	copy(outAddresses, r.Addresses)
	copy(outCounts, r.Counts)
	for i, part := range r.Types {
		outTypes[i] = ts.handleFor(part, true)
	}
	return nil
}

// TypeGetValueIndex gives the predefined pair of a value and an index, or RYK_DATATYPE_NULL if there is none.
func (ts *Types) TypeGetValueIndex(valueType, indexType abi.Datatype, pairType abi.Ptr[abi.Datatype]) error {
	a := ts.calls.checker()
	value := a.datatype("value_type", valueType)
	index := a.datatype("index_type", indexType)
	handle := abi.TypeNull
	if pair := datatype.Pair(value, index); pair != nil {
		handle = pair.Handle
	}
	return give(a.err, pairType, handle)
}

// TypeMatchSize gives the predefined type of a class and a size.
func (ts *Types) TypeMatchSize(class, size int, handle abi.Ptr[abi.Datatype]) error {
	t := datatype.OfSize(class, size)
	if t == nil {
		return fault.New(abi.ErrArg, "no type of class %d has %d bytes", class, size).
			Fix("pass a class such as RYK_TYPECLASS_REAL, and a size from MPI_Sizeof")
	}
	handle.Set(t.Handle)
	return nil
}

// GetAddress gives an address as a number.
func (ts *Types) GetAddress(location abi.Addr, address abi.Ptr[int]) error {
	address.Set(int(location))
	return nil
}
