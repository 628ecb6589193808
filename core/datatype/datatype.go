// Package datatype describes the elements of a message and the memory that holds them.
package datatype

import "rankyoke/core/abi"

// Family is how an element's bits are read in a reduction.
type Family uint8

// The families. Within one, Type.Size picks the precision.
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

// Type is a datatype.
type Type struct {
	Handle abi.Datatype
	// Size is the bytes that an element takes in memory and in a message. A pair's padding travels with it.
	Size   int
	Family Family
}

// Predefined types have handles in [first, first+256).
const first = abi.TypeNull

var predefined [256]Type

func init() {
	define := func(family Family, size int, handles ...abi.Datatype) {
		for _, handle := range handles {
			predefined[handle-first] = Type{handle, size, family}
		}
	}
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
	define(FloatInt, 8, abi.TypeFloatInt)
	define(DoubleInt, 16, abi.TypeDoubleInt)
	define(LongInt, 16, abi.TypeLongInt)
	define(IntInt, 8, abi.Type2int, abi.Type2integer)
	define(ShortInt, 8, abi.TypeShortInt)
	define(LongDoubleInt, 32, abi.TypeLongDoubleInt)
	define(RealReal, 8, abi.Type2real)
	define(RealReal, 16, abi.Type2doublePrecision)
}

// Byte is RYK_BYTE.
var Byte = &predefined[abi.TypeByte-first]

// Lookup finds a type, or returns nil.
func Lookup(handle abi.Datatype) *Type {
	if index := handle - first; index < abi.Datatype(len(predefined)) && predefined[index].Size > 0 {
		return &predefined[index]
	}
	return nil
}
