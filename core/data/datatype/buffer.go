package datatype

import (
	"runtime"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
)

// Buffer is Count elements in the caller's memory. Engines see it as a stream of Size bytes, and reach it only
// through these methods, so they need not know how it is laid out or where it lives.
type Buffer struct {
	Addr  abi.Addr
	Count int
	Type  *Type
	// Device is nil for host memory.
	Device *Device
}

// Borrow lends the library's own values to an engine as bytes, until pin is unpinned.
func Borrow[T any](pin *runtime.Pinner, values []T) Buffer {
	if len(values) == 0 {
		return Buffer{Type: Byte}
	}
	pin.Pin(&values[0])
	return Buffer{Addr: abi.AddrOf(values), Count: len(values) * int(unsafe.Sizeof(values[0])), Type: Byte}
}

// Size is the length of the stream.
func (b Buffer) Size() int { return b.Count * b.Type.Size }

// InPlace tells whether the caller passed RYK_IN_PLACE.
func (b Buffer) InPlace() bool { return b.Addr == abi.InPlace }

// Pack fills dst from the stream, starting at offset.
func (b Buffer) Pack(dst []byte, offset int) {
	switch {
	case b.Device != nil:
		b.Device.Pack(b, dst, offset)
	case b.Type.Plain:
		shm.Copy(dst, b.Run(offset, len(dst)))
	default:
		copier{memory: b.Addr, packed: dst, packs: true}.copy(b.Type, offset)
	}
}

// Unpack stores src in the stream, starting at offset.
func (b Buffer) Unpack(src []byte, offset int) {
	switch {
	case b.Device != nil:
		b.Device.Unpack(b, src, offset)
	case b.Type.Plain:
		shm.Copy(b.Run(offset, len(src)), src)
	default:
		copier{memory: b.Addr, packed: src}.copy(b.Type, offset)
	}
}

// IsPlainOnHost tells whether Run may be used.
func (b Buffer) IsPlainOnHost() bool { return b.Type.Plain && b.Device == nil }

// Run views n bytes of a plain buffer in host memory, where they lie.
func (b Buffer) Run(offset, n int) []byte { return (b.Addr + abi.Addr(offset)).Bytes(n) }

// Flat is Contiguous for a caller that will use Run, and so reports false for device memory.
func (b Buffer) Flat() (Buffer, bool) {
	flat, inOnePiece := b.Contiguous()
	return flat, inOnePiece && b.Device == nil
}

// Contiguous gives the same stream as a plain buffer, if it lies in one piece.
func (b Buffer) Contiguous() (Buffer, bool) {
	if b.Type.Plain {
		return b, true
	}
	l := b.Type.layout
	inOnePiece := l.isRun() && (b.Count <= 1 || b.Type.Extent == l.size)
	return Buffer{Addr: b.Addr + abi.Addr(l.at), Count: b.Size(), Type: Byte, Device: b.Device}, inOnePiece
}

// Part is count elements, after the first skip.
func (b Buffer) Part(skip, count int) Buffer {
	return Buffer{Addr: b.Addr + abi.Addr(skip*b.Type.Extent), Count: count, Type: b.Type, Device: b.Device}
}

// CopyTo stores the whole stream in another buffer.
func (b Buffer) CopyTo(dst Buffer) {
	if flat, ok := b.Flat(); ok {
		dst.Unpack(flat.Run(0, b.Size()), 0)
		return
	}
	if flat, ok := dst.Flat(); ok {
		b.Pack(flat.Run(0, b.Size()), 0)
		return
	}
	const piece = 1 << 20
	room := NewSpare(min(b.Size(), piece))
	defer room.Release()
	for offset := 0; offset < b.Size(); {
		bytes := room.Bytes[:min(b.Size()-offset, dst.PieceLength(offset, piece))]
		b.Pack(bytes, offset)
		dst.Unpack(bytes, offset)
		offset += len(bytes)
	}
}
