package datatype

import "rankyoke/core/base/abi"

// realKinds are the kinds of REAL that gfortran and flang have, from the smallest up.
var realKinds = []struct {
	precision, exponentRange int
	real, complex            abi.Datatype
}{
	{precision: 6, exponentRange: 37, real: abi.TypeReal4, complex: abi.TypeComplex8},
	{precision: 15, exponentRange: 307, real: abi.TypeReal8, complex: abi.TypeComplex16},
	{precision: 18, exponentRange: 4931, real: abi.TypeLongDouble, complex: abi.TypeCLongDoubleComplex},
	{precision: 33, exponentRange: 4931, real: abi.TypeReal16, complex: abi.TypeComplex32},
}

// integerKinds are their kinds of INTEGER, from the smallest up.
var integerKinds = []struct {
	digits int
	handle abi.Datatype
}{
	{digits: 2, handle: abi.TypeInteger1},
	{digits: 4, handle: abi.TypeInteger2},
	{digits: 9, handle: abi.TypeInteger4},
	{digits: 18, handle: abi.TypeInteger8},
	{digits: 38, handle: abi.TypeInteger16},
}

// Selected is Fortran's selected_real_kind or selected_int_kind. It returns nil if there is no such kind.
func Selected(combiner, precision, exponentRange int) *Type {
	if combiner == abi.CombinerF90Integer {
		for _, kind := range integerKinds {
			if exponentRange <= kind.digits {
				return Lookup(kind.handle)
			}
		}
		return nil
	}
	for _, kind := range realKinds {
		if precision > kind.precision || exponentRange > kind.exponentRange {
			continue
		}
		if combiner == abi.CombinerF90Real {
			return Lookup(kind.real)
		}
		return Lookup(kind.complex)
	}
	return nil
}

// sizedTypes lists, for each class, the types whose names give their size.
var sizedTypes = map[int][]abi.Datatype{
	abi.TypeclassInteger: {abi.TypeInteger1, abi.TypeInteger2, abi.TypeInteger4, abi.TypeInteger8, abi.TypeInteger16},
	abi.TypeclassReal:    {abi.TypeReal2, abi.TypeReal4, abi.TypeReal8, abi.TypeReal16},
	abi.TypeclassComplex: {abi.TypeComplex4, abi.TypeComplex8, abi.TypeComplex16, abi.TypeComplex32},
}

// OfSize finds the type of a class that has a size, or returns nil.
func OfSize(class, size int) *Type {
	for _, handle := range sizedTypes[class] {
		if t := Lookup(handle); t.Size == size {
			return t
		}
	}
	return nil
}
