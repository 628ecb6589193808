package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// arithmetic is what decides how an element is accumulated.
type arithmetic struct {
	family datatype.Family
	size   int
}

var (
	signedTypes   = map[int]abi.Datatype{1: abi.TypeInt8T, 2: abi.TypeInt16T, 4: abi.TypeInt32T, 8: abi.TypeInt64T}
	unsignedTypes = map[int]abi.Datatype{1: abi.TypeUint8T, 2: abi.TypeUint16T, 4: abi.TypeUint32T, 8: abi.TypeUint64T}
	otherTypes    = map[arithmetic]abi.Datatype{
		{family: datatype.Real, size: 4}:     abi.TypeFloat,
		{family: datatype.Real, size: 8}:     abi.TypeDouble,
		{family: datatype.Complex, size: 8}:  abi.TypeCFloatComplex,
		{family: datatype.Complex, size: 16}: abi.TypeCDoubleComplex,
		{family: datatype.IntInt, size: 8}:   abi.Type2int,
	}
)

// elementType gives the site's type for a predefined one.
// It prefers a C type, which an MPI built without Fortran has too.
func (e *Engine) elementType(base *datatype.Type) (int, error) {
	if base == nil {
		return e.byteType, nil
	}
	var handle abi.Datatype
	switch base.Family {
	case datatype.Signed, datatype.Logical:
		handle = signedTypes[base.Size]
	case datatype.Unsigned, datatype.Bits, datatype.Opaque:
		handle = unsignedTypes[base.Size]
	default:
		handle = otherTypes[arithmetic{family: base.Family, size: base.Size}]
	}
	if handle == 0 {
		handle = base.Handle
	}
	if element := theirs(e.Library, handle); element != 0 {
		return element, nil
	}
	return 0, fault.New(abi.ErrType, "%s has no type like %s, and so cannot accumulate it", e.Path, base.Name()).
		Fix("accumulate another type, or get, combine and put under an exclusive lock")
}

// block is so many of one of the site's types, at a place in bytes.
type block struct{ inner, length, at int }

// ofElements describes a buffer in terms of the site's type for its elements. The result lasts until b is released.
func (b *builder) ofElements(buf datatype.Buffer, element int) (count, t int) {
	if buf.Count == 0 || buf.Size() == 0 {
		return 0, element
	}
	base := buf.Type.Base
	if base == nil {
		return b.engine.describe(buf)
	}
	count = buf.Size() / base.Size
	isArray := buf.Type == base || buf.Type.Plain && base.Plain
	if isArray && count <= b.engine.countLimit {
		return count, element
	}
	var blocks []block
	if base.Plain {
		buf.Type.Walk(0, buf.Size(), func(s datatype.Strip) { blocks = b.appendStrip(blocks, s, element, base.Size) })
	} else {
		// The padding in a pair type cuts the runs, so each element is found by its first byte.
		for i := range count {
			buf.Type.Walk(i*base.Size, 1, func(s datatype.Strip) {
				blocks = append(blocks, block{inner: element, length: 1, at: s.At})
			})
		}
	}
	t = b.List(len(blocks), func(i int) (int, int, int) { return blocks[i].inner, blocks[i].length, blocks[i].at })
	b.engine.change(typeCommit, t)
	return 1, t
}

func (b *builder) appendStrip(blocks []block, s datatype.Strip, element, elementSize int) []block {
	limit := b.engine.countLimit
	length := s.Size / elementSize
	if s.Count > 1 && s.Count <= limit && length <= limit {
		return append(blocks, block{inner: b.Repeat(element, length, s.Count, s.Stride), length: 1, at: s.At})
	}
	for run := range s.Count {
		for done := 0; done < length; done += limit {
			at := s.At + run*s.Stride + done*elementSize
			blocks = append(blocks, block{inner: element, length: min(limit, length-done), at: at})
		}
	}
	return blocks
}
