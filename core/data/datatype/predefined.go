package datatype

import "rankyoke/core/base/abi"

// Family is how an element's bits are read in a reduction.
type Family uint8

// The families. Within one, Type.Extent picks the precision.
const (
	Opaque Family = iota // can be moved but not combined
	Bits
	Logical
	Signed
	Unsigned
	Real
	Complex
	LongDouble
	LongDoubleComplex
	// Pairs of a value and an index, for MINLOC and MAXLOC.
	FloatInt
	DoubleInt
	LongInt
	IntInt
	ShortInt
	LongDoubleInt
	RealReal
)

// Predefined types have handles in [first, first+256).
const first = abi.TypeNull

var predefined [256]*Type

// Byte is RYK_BYTE for the library's own data, which matches any type.
var Byte *Type

// Lookup finds a predefined type, or returns nil.
func Lookup(handle abi.Datatype) *Type {
	if index := handle - first; index < abi.Datatype(len(predefined)) {
		return predefined[index]
	}
	return nil
}

func name(handle abi.Datatype, family Family, s shape) *Type {
	t := (&Type{Handle: handle, Family: family, Recipe: Recipe{Combiner: abi.CombinerNamed}, basics: min(s.size, 1)}).settle(s)
	t.Base, t.image, predefined[handle-first] = t, t, t
	return t.sign()
}

func define(family Family, size int, handles ...abi.Datatype) {
	alignment := size
	if family == Complex || family == LongDoubleComplex {
		alignment /= 2
	}
	for _, handle := range handles {
		name(handle, family, basicShape(size, alignment))
	}
}

func definePair(handle abi.Datatype, family Family, value, index abi.Datatype) {
	terms := []term{{1, Lookup(value)}, {1, Lookup(index)}}
	gap := max(terms[0].Size, terms[1].Size)
	t := name(handle, family, joined(2, func(i int) shape { return terms[i].shape.shifted(i, gap) }).padded())
	if t.terms, t.basics = terms, 2; !t.sign().Plain {
		t.image = Packed(t.Extent, t)
		t.image.Handle, t.image.Family = handle, family
	}
}

func init() {
	define(Opaque, 1, abi.TypePacked, abi.TypeCharacter)
	define(Opaque, 4, abi.TypeWchar)
	define(Bits, 1, abi.TypeByte)
	define(Logical, 1, abi.TypeCBool, abi.TypeCxxBool, abi.TypeLogical1)
	define(Logical, 2, abi.TypeLogical2)
	define(Logical, 4, abi.TypeLogical, abi.TypeLogical4)
	define(Logical, 8, abi.TypeLogical8)
	define(Logical, 16, abi.TypeLogical16)
	define(Signed, 1, abi.TypeChar, abi.TypeSignedChar, abi.TypeInt8T, abi.TypeInteger1)
	define(Signed, 2, abi.TypeShort, abi.TypeInt16T, abi.TypeInteger2)
	define(Signed, 4, abi.TypeInt, abi.TypeInt32T, abi.TypeInteger, abi.TypeInteger4)
	define(Signed, 8, abi.TypeLong, abi.TypeLongLong, abi.TypeInt64T, abi.TypeInteger8, abi.TypeAint, abi.TypeCount, abi.TypeOffset)
	define(Signed, 16, abi.TypeInteger16)
	define(Unsigned, 1, abi.TypeUnsignedChar, abi.TypeUint8T)
	define(Unsigned, 2, abi.TypeUnsignedShort, abi.TypeUint16T)
	define(Unsigned, 4, abi.TypeUnsigned, abi.TypeUint32T)
	define(Unsigned, 8, abi.TypeUnsignedLong, abi.TypeUnsignedLongLong, abi.TypeUint64T)
	define(Real, 2, abi.TypeReal2)
	define(Real, 4, abi.TypeFloat, abi.TypeReal, abi.TypeReal4)
	define(Real, 8, abi.TypeDouble, abi.TypeDoublePrecision, abi.TypeReal8)
	define(Real, 16, abi.TypeReal16)
	define(Complex, 4, abi.TypeComplex4)
	define(Complex, 8, abi.TypeCFloatComplex, abi.TypeCxxFloatComplex, abi.TypeComplex, abi.TypeComplex8)
	define(Complex, 16, abi.TypeCDoubleComplex, abi.TypeCxxDoubleComplex, abi.TypeDoubleComplex, abi.TypeComplex16)
	define(Complex, 32, abi.TypeComplex32)
	define(LongDouble, 16, abi.TypeLongDouble)
	define(LongDoubleComplex, 32, abi.TypeCLongDoubleComplex, abi.TypeCxxLongDoubleComplex)
	definePair(abi.TypeFloatInt, FloatInt, abi.TypeFloat, abi.TypeInt)
	definePair(abi.TypeDoubleInt, DoubleInt, abi.TypeDouble, abi.TypeInt)
	definePair(abi.TypeLongInt, LongInt, abi.TypeLong, abi.TypeInt)
	definePair(abi.TypeShortInt, ShortInt, abi.TypeShort, abi.TypeInt)
	definePair(abi.TypeLongDoubleInt, LongDoubleInt, abi.TypeLongDouble, abi.TypeInt)
	definePair(abi.Type2int, IntInt, abi.TypeInt, abi.TypeInt)
	definePair(abi.Type2integer, IntInt, abi.TypeInteger, abi.TypeInteger)
	definePair(abi.Type2real, RealReal, abi.TypeReal, abi.TypeReal)
	definePair(abi.Type2doublePrecision, RealReal, abi.TypeDoublePrecision, abi.TypeDoublePrecision)
	name(abi.TypeLb, Opaque, shape{lower: bound{0, marked}, upper: bound{0, natural}})
	name(abi.TypeUb, Opaque, shape{lower: bound{0, natural}, upper: bound{0, marked}})
	Byte = new(*Lookup(abi.TypeByte))
	Byte.Code, Byte.sequence.code = Untyped, Untyped
}
