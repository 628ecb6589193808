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
	// objects exist only for the types that have been asked about.
	objects map[abi.Datatype]*object
	// kinds holds the types of Fortran kinds, which are made once and never freed.
	kinds map[[3]int]abi.Datatype
}

func (ts *Types) init(m *Calls) {
	ts.calls = m
	ts.derived.skip = typeGeneration
	ts.objects = map[abi.Datatype]*object{}
	ts.kinds = map[[3]int]abi.Datatype{}
}

type derivedType struct {
	*datatype.Type
	committed bool
}

func (a *checker) datatype(name string, handle abi.Datatype) *datatype.Type {
	if t := datatype.Lookup(handle); t != nil {
		return t
	}
	if d := a.calls.Types.derived.get(handle); d != nil {
		return d.Type
	}
	a.fail(fault.New(abi.ErrType, "%s is %s, which is not a datatype", name, abi.Name(handle)).
		Fix("pass a datatype such as RYK_DOUBLE or RYK_INTEGER, or one that has not been freed, and check the order of the arguments"))
	return datatype.Byte
}

func (a *checker) committed(name string, handle abi.Datatype) *datatype.Type {
	if d := a.calls.Types.derived.get(handle); d != nil && !d.committed {
		a.fail(fault.New(abi.ErrType, "%s has not been committed", name).Fix("call ryk_type_commit after making the type"))
	}
	return a.datatype(name, handle)
}

// handleFor gives the program a handle of its own, unless the type is one that is never freed.
func (ts *Types) handleFor(t *datatype.Type, committed bool) abi.Datatype {
	if t.Handle != 0 && permanent(t) {
		return t.Handle
	}
	handle, entry := ts.derived.add("datatypes")
	own := *t
	own.Handle, *entry = handle, derivedType{&own, committed}
	return handle
}

func permanent(t *datatype.Type) bool {
	return t.Predefined() || t.Recipe.Combiner >= abi.CombinerF90Real && t.Recipe.Combiner <= abi.CombinerF90Integer
}

// Of two names for one type, these are the ones that MPI gives back.
var synonyms = map[abi.Datatype]string{abi.TypeLongLong: "MPI_LONG_LONG_INT", abi.TypeCComplex: "MPI_C_COMPLEX"}

func (ts *Types) object(handle abi.Datatype) (*object, error) {
	a := ts.calls.checker()
	t := a.datatype("datatype", handle)
	if a.err == nil && ts.objects[handle] == nil {
		ts.objects[handle] = &object{guard: guard{handle: uintptr(handle)}}
		if t.Predefined() {
			ts.objects[handle].name = cmp.Or(synonyms[handle], "MPI"+strings.TrimPrefix(t.Name(), "RYK"))
		}
	}
	return ts.objects[handle], a.err
}

func (ts *Types) TypeCommit(handle abi.Ptr[abi.Datatype]) error {
	a := ts.calls.checker()
	a.datatype("datatype", *handle.Ref())
	if d := ts.derived.get(*handle.Ref()); d != nil {
		d.committed = true
	}
	return a.err
}

func (ts *Types) TypeFree(pointer abi.Ptr[abi.Datatype]) error {
	a, handle := ts.calls.checker(), *pointer.Ref()
	if t := a.datatype("datatype", handle); permanent(t) {
		a.fail(fault.New(abi.ErrType, "datatype is predefined, and cannot be freed").Fix("free only the types that the program has constructed"))
	}
	if l := ts.objects[handle]; a.err == nil && l != nil {
		a.note(ts.calls.Attributes.deleteAll(l))
	}
	if a.err == nil {
		delete(ts.objects, handle)
		ts.derived.remove(handle)
	}
	return give(a.err, pointer, abi.TypeNull)
}

// narrow gives RYK_UNDEFINED for what an int cannot hold.
func narrow(n int) int32 {
	if n > math.MaxInt32 {
		return abi.Undefined
	}
	return int32(n)
}

func ask[T any](m *Calls, handle abi.Datatype, answer abi.Ptr[T], question func(*datatype.Type) T) error {
	a := m.checker()
	t := a.datatype("datatype", handle)
	return give(a.err, answer, question(t))
}

func (ts *Types) TypeSize(handle abi.Datatype, size abi.Ptr[int32]) error {
	return ask(ts.calls, handle, size, func(t *datatype.Type) int32 { return narrow(t.Size) })
}

func (ts *Types) TypeSizeX(handle abi.Datatype, size abi.Ptr[int]) error {
	return ask(ts.calls, handle, size, func(t *datatype.Type) int { return t.Size })
}

func (ts *Types) TypeLb(handle abi.Datatype, lower abi.Ptr[int]) error {
	return ask(ts.calls, handle, lower, (*datatype.Type).LowerBound)
}

func (ts *Types) TypeUb(handle abi.Datatype, upper abi.Ptr[int]) error {
	return ask(ts.calls, handle, upper, func(t *datatype.Type) int { return t.LowerBound() + t.Extent })
}

func (ts *Types) TypeExtent(handle abi.Datatype, extent abi.Ptr[int]) error {
	return ask(ts.calls, handle, extent, func(t *datatype.Type) int { return t.Extent })
}

func (ts *Types) TypeGetExtent(handle abi.Datatype, lower, extent abi.Ptr[int]) error {
	if err := ts.TypeLb(handle, lower); err != nil {
		return err
	}
	return ts.TypeExtent(handle, extent)
}

func (ts *Types) TypeGetTrueExtent(handle abi.Datatype, lower, extent abi.Ptr[int]) error {
	a := ts.calls.checker()
	from, span := a.datatype("datatype", handle).TrueBounds()
	return give(give(a.err, lower, from), extent, span)
}

func (ts *Types) TypeGetEnvelope(handle abi.Datatype, integers, addresses, types, combiner abi.Ptr[int32]) error {
	a := ts.calls.checker()
	if r := a.datatype("datatype", handle).Recipe; a.err == nil {
		integers.Set(int32(len(r.Integers)))
		addresses.Set(int32(len(r.Addresses)))
		types.Set(int32(len(r.Types)))
		combiner.Set(int32(r.Combiner))
	}
	return a.err
}

func (ts *Types) TypeGetContents(handle abi.Datatype, integerRoom, addressRoom, typeRoom int,
	integers abi.Ptr[int32], addresses abi.Ptr[int], types abi.Ptr[abi.Datatype],
) error {
	a := ts.calls.checker()
	t := a.datatype("datatype", handle)
	r := t.Recipe
	if t.Predefined() || integerRoom < len(r.Integers) || addressRoom < len(r.Addresses) || typeRoom < len(r.Types) {
		a.fail(fault.New(abi.ErrType, "%s is predefined, or has more contents than the arrays hold", t.Name()).Fix("ask ryk_type_get_envelope first"))
	}
	fill(&a, "array_of_integers", integers, integerRoom, r.Integers)
	fill(&a, "array_of_addresses", addresses, addressRoom, r.Addresses)
	if out := array(&a, "array_of_datatypes", types, "", len(r.Types)); a.err == nil {
		for i, part := range r.Types {
			out[i] = ts.handleFor(part, true)
		}
	}
	return a.err
}

func (ts *Types) GetAddress(location abi.Addr, address abi.Ptr[int]) error {
	return give(nil, address, int(location))
}
