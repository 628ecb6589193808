package datatype

import (
	"cmp"

	"rankyoke/core/base/abi"
)

// shortenedTypes gives the sizes in external32 that differ from those in memory.
var shortenedTypes = map[abi.Datatype]int{abi.TypeLong: 4, abi.TypeUnsignedLong: 4, abi.TypeWchar: 2}

// External is the type as it lies in external32: the same constructors, applied to basic types that have the
// standard's sizes and no alignment. Displacements in elements shrink with the elements, and those in bytes stay.
func (t *Type) External() *Type {
	if t.external == nil {
		t.external = t.makeExternal()
	}
	return t.external
}

func (t *Type) makeExternal() *Type {
	if t.Recipe.repeat != nil {
		types := make([]*Type, len(t.Recipe.Types))
		for i, old := range t.Recipe.Types {
			types[i] = old.External()
		}
		// This cannot fail, because no type grows.
		external, _ := t.Recipe.repeat(types)
		return external
	}
	if t.Size == 0 {
		return t
	}
	if t.terms == nil {
		size := cmp.Or(shortenedTypes[t.Handle], t.Size)
		return newPredefined(t.Handle, t.Family, basicShape(size, 1))
	}
	// A pair, a Fortran kind or an array section has its terms end to end.
	var lengths, places []int
	var types []*Type
	end := 0
	for _, part := range t.terms {
		lengths = append(lengths, part.count)
		places = append(places, end)
		types = append(types, part.External())
		end += part.count * part.External().Extent
	}
	external, _ := Struct(lengths, places, types)
	return external
}

// NativeBytes is the size in memory of the whole basic elements in so many bytes of the type's external stream.
func (t *Type) NativeBytes(externalBytes int) int {
	basics, _ := t.External().Basics(externalBytes)
	return t.Bytes(basics)
}

// External is a buffer whose stream is this one's in external32. Pack and Unpack convert, and nothing else can reach
// the data, so it must not be given to an engine. Unpack must start at a basic element, as PieceLength sees to.
func (b Buffer) External() Buffer {
	return Buffer{Count: b.Count, Type: b.Type.External(), Device: &Device{Memory: converter{native: b}}}
}

// PieceLength is how much to move at offset, for a caller that moves up to limit bytes of the stream at a time.
// It is less than limit only where a piece of an external stream would end inside a basic element.
func (b Buffer) PieceLength(offset, limit int) int {
	if b.Device == nil {
		return limit
	}
	if _, converts := b.Device.Memory.(converter); !converts {
		return limit
	}
	basics, _ := b.Type.Basics(offset + limit)
	return b.Type.Bytes(basics) - offset
}

// converter is the Memory of an external buffer.
type converter struct{ native Buffer }

// convertedAtOnce is the number of basic elements that are converted at a time. It bounds the temporary memory.
const convertedAtOnce = 1 << 15

// batch is a range of basic elements, and where it lies in the native and in the external stream.
type batch struct {
	first, count               int
	nativeOffset, nativeLength int
	offset, length             int
}

// batches visits the basic elements from first to end.
func (c converter) batches(first, end int, visit func(b batch, native []byte)) {
	t, external := c.native.Type, c.native.Type.External()
	for ; first < end; first += convertedAtOnce {
		b := batch{first: first, count: min(end-first, convertedAtOnce)}
		b.nativeOffset = t.Bytes(first)
		b.nativeLength = t.Bytes(first+b.count) - b.nativeOffset
		b.offset = external.Bytes(first)
		b.length = external.Bytes(first+b.count) - b.offset
		native := NewSpare(b.nativeLength)
		visit(b, native.Bytes)
		native.Release()
	}
}

// Pack may start and end inside a basic element.
func (c converter) Pack(buf Buffer, dst []byte, offset int) {
	first, _ := buf.Type.Basics(offset)
	end, whole := buf.Type.Basics(offset + len(dst))
	if !whole {
		end++
	}
	c.batches(first, end, func(b batch, native []byte) {
		external := NewSpare(b.length)
		defer external.Release()
		c.native.Pack(native, b.nativeOffset)
		c.convert(b, native, external.Bytes, encode)
		copy(dst[max(b.offset-offset, 0):], external.Bytes[max(offset-b.offset, 0):])
	})
}

// Unpack ignores an incomplete basic element at the end, as a file that ends too soon gives.
func (c converter) Unpack(buf Buffer, src []byte, offset int) {
	first, _ := buf.Type.Basics(offset)
	end, _ := buf.Type.Basics(offset + len(src))
	c.batches(first, end, func(b batch, native []byte) {
		c.convert(b, native, src[b.offset-offset:], decode)
		c.native.Unpack(native, b.nativeOffset)
	})
}

// Stream changes nothing, since a converter keeps no data between calls.
func (converter) Stream(buf Buffer) *Device { return buf.Device }

// End has nothing to finish.
func (converter) End() {}

// convert applies encode or decode to each run of one basic type in a batch.
func (c converter) convert(b batch, native, external []byte, run func(basic *Type, native, external []byte)) {
	c.native.Type.eachBasicRun(b.first, b.count, func(basic *Type, count int) {
		nativeLength := count * basic.Size
		externalLength := count * basic.External().Size
		run(basic, native[:nativeLength], external[:externalLength])
		native = native[nativeLength:]
		external = external[externalLength:]
	})
}

// eachBasicRun visits count basic elements of a stream, after its first skip, in runs of one type.
func (t *Type) eachBasicRun(skip, count int, visit func(basic *Type, count int)) {
	if t.Base != nil && t.Base.terms == nil {
		visit(t.Base, count)
		return
	}
	skip %= t.basics
	for count > 0 {
		for _, part := range t.terms {
			taken := min(count, part.basicCount()-skip)
			if taken > 0 {
				part.eachBasicRun(skip, taken, visit)
				count -= taken
			}
			skip = max(skip-part.basicCount(), 0)
		}
	}
}
