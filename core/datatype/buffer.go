package datatype

import (
	"runtime"
	"unsafe"

	"rankyoke/core/abi"
)

// Buffer is Count elements in the caller's memory. Engines see it as a stream of Size bytes, and reach it only
// through these methods, so they need not know how it is laid out or where it lives.
type Buffer struct {
	Addr  abi.Addr
	Count int
	Type  *Type
}

// Borrow lends the library's own values to an engine as bytes, until pin is unpinned.
func Borrow[T any](pin *runtime.Pinner, values []T) Buffer {
	if len(values) == 0 {
		return Buffer{Type: Byte}
	}
	pin.Pin(&values[0])
	return Buffer{abi.AddrOf(values), len(values) * int(unsafe.Sizeof(values[0])), Byte}
}

// Size is the length of the stream.
func (b Buffer) Size() int { return b.Count * b.Type.Size }

// InPlace tells whether the caller passed RYK_IN_PLACE.
func (b Buffer) InPlace() bool { return b.Addr == abi.InPlace }

// Pack fills dst from the stream, starting at offset.
func (b Buffer) Pack(dst []byte, offset int) { copy(dst, b.Run(offset, len(dst))) }

// Unpack stores src in the stream, starting at offset.
func (b Buffer) Unpack(src []byte, offset int) { copy(b.Run(offset, len(src)), src) }

// Run views n bytes of the stream where they lie, for reductions and single copies.
func (b Buffer) Run(offset, n int) []byte { return (b.Addr + abi.Addr(offset)).Bytes(n) }

// Blocks is a buffer cut into one block for each rank.
type Blocks struct {
	// Buffer is the first block, if Counts is nil and they are all alike.
	Buffer
	Counts []int32
	// Displs places each block, in elements from Addr.
	Displs []int32
}

// Uniform tells whether the blocks are all alike and follow each other.
func (b *Blocks) Uniform() bool { return b.Counts == nil }

// Block is one rank's part.
func (b *Blocks) Block(rank int) Buffer {
	count, displacement := b.Count, b.Count*rank
	if !b.Uniform() {
		count, displacement = int(b.Counts[rank]), int(b.Displs[rank])
	}
	return Buffer{b.Addr + abi.Addr(displacement*b.Type.Size), count, b.Type}
}

// Largest is the size in bytes of the largest block.
func (b *Blocks) Largest() int {
	count := b.Count
	for _, c := range b.Counts {
		count = max(count, int(c))
	}
	return count * b.Type.Size
}
