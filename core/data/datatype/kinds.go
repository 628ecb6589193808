package datatype

import "rankyoke/core/base/abi"

// kind is a Fortran kind, as gfortran and flang have it.
type kind struct {
	precision, exponentRange int
	real, complex            abi.Datatype
}

var realKinds = []kind{
	{6, 37, abi.TypeReal4, abi.TypeComplex8}, {15, 307, abi.TypeReal8, abi.TypeComplex16},
	{18, 4931, abi.TypeLongDouble, abi.TypeCLongDoubleComplex}, {33, 4931, abi.TypeReal16, abi.TypeComplex32},
}

var integerKinds = []struct {
	digits int
	handle abi.Datatype
}{{2, abi.TypeInteger1}, {4, abi.TypeInteger2}, {9, abi.TypeInteger4}, {18, abi.TypeInteger8}, {38, abi.TypeInteger16}}

// Selected is Fortran's selected_real_kind or selected_int_kind. It returns nil if there is no such kind.
func Selected(combiner, precision, exponentRange int) *Type {
	if combiner == abi.CombinerF90Integer {
		for _, k := range integerKinds {
			if exponentRange <= k.digits {
				return Lookup(k.handle)
			}
		}
		return nil
	}
	for _, k := range realKinds {
		switch {
		case precision > k.precision || exponentRange > k.exponentRange:
		case combiner == abi.CombinerF90Real:
			return Lookup(k.real)
		default:
			return Lookup(k.complex)
		}
	}
	return nil
}

var sized = map[int][]abi.Datatype{
	abi.TypeclassInteger: {abi.TypeInteger1, abi.TypeInteger2, abi.TypeInteger4, abi.TypeInteger8, abi.TypeInteger16},
	abi.TypeclassReal:    {abi.TypeReal2, abi.TypeReal4, abi.TypeReal8, abi.TypeReal16},
	abi.TypeclassComplex: {abi.TypeComplex4, abi.TypeComplex8, abi.TypeComplex16, abi.TypeComplex32},
}

// OfSize finds the type of a class that has a size, or returns nil.
func OfSize(class, size int) *Type {
	for _, handle := range sized[class] {
		if t := Lookup(handle); t.Size == size {
			return t
		}
	}
	return nil
}
