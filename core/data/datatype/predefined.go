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
	// These are pairs of a value and an index, for MINLOC and MAXLOC.
	FloatInt
	DoubleInt
	LongInt
	IntInt
	ShortInt
	LongDoubleInt
	RealReal
	// Families is how many there are.
	Families
)

// IsComplex tells whether an element is two real numbers.
func (f Family) IsComplex() bool { return f == Complex || f == LongDoubleComplex }

// Predefined types have handles from firstHandle up.
const firstHandle = abi.TypeNull

var predefined [256]*Type

// Byte is RYK_BYTE for the library's own data, which matches any type.
var Byte *Type

// Lookup finds a predefined type, or returns nil.
func Lookup(handle abi.Datatype) *Type {
	if index := handle - firstHandle; index < abi.Datatype(len(predefined)) {
		return predefined[index]
	}
	return nil
}

// Pair finds the predefined type that holds a value and an index of these types, or returns nil.
func Pair(value, index *Type) *Type {
	for _, t := range predefined {
		if t != nil && len(t.terms) == 2 && t.terms[0].Type == value && t.terms[1].Type == index {
			return t
		}
	}
	return nil
}

// numberSize is the size of one number of a basic type: half an element if that is complex.
func (t *Type) numberSize() int {
	if t.Family.IsComplex() {
		return t.Size / 2
	}
	return t.Size
}

func newPredefined(handle abi.Datatype, family Family, s shape) *Type {
	t := &Type{Handle: handle, Family: family, Recipe: Recipe{Combiner: abi.CombinerNamed}, basics: min(s.size, 1)}
	t.Base = t
	t.image = t
	t.setShape(s)
	t.setSignature()
	return t
}

func define(handle abi.Datatype, family Family, s shape) {
	predefined[handle-firstHandle] = newPredefined(handle, family, s)
}

func defineBasic(family Family, size int, handles ...abi.Datatype) {
	alignment := size
	if family.IsComplex() {
		alignment /= 2
	}
	for _, handle := range handles {
		define(handle, family, basicShape(size, alignment))
	}
}

// definePair lays out a value and an index as a C struct.
func definePair(handle abi.Datatype, family Family, value, index abi.Datatype) {
	terms := []term{{count: 1, Type: Lookup(value)}, {count: 1, Type: Lookup(index)}}
	distance := max(terms[0].Size, terms[1].Size)
	members := joined(len(terms), func(i int) shape { return terms[i].shape.shifted(i, distance) })
	define(handle, family, members.padded())
	t := Lookup(handle)
	t.setTerms(terms)
	if !t.Plain {
		t.image = Packed(t.Extent, t)
		t.image.Handle = handle
		t.image.Family = family
	}
}

func init() {
	defineBasic(Opaque, 1, abi.TypePacked, abi.TypeCharacter)
	defineBasic(Opaque, 4, abi.TypeWchar)
	defineBasic(Bits, 1, abi.TypeByte)
	defineBasic(Logical, 1, abi.TypeCBool, abi.TypeCxxBool, abi.TypeLogical1)
	defineBasic(Logical, 2, abi.TypeLogical2)
	defineBasic(Logical, 4, abi.TypeLogical, abi.TypeLogical4)
	defineBasic(Logical, 8, abi.TypeLogical8)
	defineBasic(Logical, 16, abi.TypeLogical16)
	defineBasic(Signed, 1, abi.TypeChar, abi.TypeSignedChar, abi.TypeInt8T, abi.TypeInteger1)
	defineBasic(Signed, 2, abi.TypeShort, abi.TypeInt16T, abi.TypeInteger2)
	defineBasic(Signed, 4, abi.TypeInt, abi.TypeInt32T, abi.TypeInteger, abi.TypeInteger4)
	defineBasic(Signed, 8, abi.TypeLong, abi.TypeLongLong, abi.TypeInt64T, abi.TypeInteger8)
	defineBasic(Signed, 8, abi.TypeAint, abi.TypeCount, abi.TypeOffset)
	defineBasic(Signed, 16, abi.TypeInteger16)
	defineBasic(Unsigned, 1, abi.TypeUnsignedChar, abi.TypeUint8T)
	defineBasic(Unsigned, 2, abi.TypeUnsignedShort, abi.TypeUint16T)
	defineBasic(Unsigned, 4, abi.TypeUnsigned, abi.TypeUint32T)
	defineBasic(Unsigned, 8, abi.TypeUnsignedLong, abi.TypeUnsignedLongLong, abi.TypeUint64T)
	defineBasic(Real, 2, abi.TypeReal2)
	defineBasic(Real, 4, abi.TypeFloat, abi.TypeReal, abi.TypeReal4)
	defineBasic(Real, 8, abi.TypeDouble, abi.TypeDoublePrecision, abi.TypeReal8)
	defineBasic(Real, 16, abi.TypeReal16)
	defineBasic(Complex, 4, abi.TypeComplex4)
	defineBasic(Complex, 8, abi.TypeCFloatComplex, abi.TypeCxxFloatComplex, abi.TypeComplex, abi.TypeComplex8)
	defineBasic(Complex, 16, abi.TypeCDoubleComplex, abi.TypeCxxDoubleComplex, abi.TypeDoubleComplex, abi.TypeComplex16)
	defineBasic(Complex, 32, abi.TypeComplex32)
	defineBasic(LongDouble, 16, abi.TypeLongDouble)
	defineBasic(LongDoubleComplex, 32, abi.TypeCLongDoubleComplex, abi.TypeCxxLongDoubleComplex)

	definePair(abi.TypeFloatInt, FloatInt, abi.TypeFloat, abi.TypeInt)
	definePair(abi.TypeDoubleInt, DoubleInt, abi.TypeDouble, abi.TypeInt)
	definePair(abi.TypeLongInt, LongInt, abi.TypeLong, abi.TypeInt)
	definePair(abi.TypeShortInt, ShortInt, abi.TypeShort, abi.TypeInt)
	definePair(abi.TypeLongDoubleInt, LongDoubleInt, abi.TypeLongDouble, abi.TypeInt)
	definePair(abi.Type2int, IntInt, abi.TypeInt, abi.TypeInt)
	definePair(abi.Type2integer, IntInt, abi.TypeInteger, abi.TypeInteger)
	definePair(abi.Type2real, RealReal, abi.TypeReal, abi.TypeReal)
	definePair(abi.Type2doublePrecision, RealReal, abi.TypeDoublePrecision, abi.TypeDoublePrecision)

	define(abi.TypeLb, Opaque, shape{lower: markedBound(0), upper: naturalBound(0)})
	define(abi.TypeUb, Opaque, shape{lower: naturalBound(0), upper: markedBound(0)})

	Byte = new(*Lookup(abi.TypeByte))
	Byte.Code = Untyped
	Byte.sequence.code = Untyped
}
