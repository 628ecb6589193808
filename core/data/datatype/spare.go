package datatype

import (
	"math/bits"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Spare is temporary memory, aligned for any type. Its address is good until it is released.
type Spare struct{ Bytes []byte }

// Sizes are rounded up to a power of two. The excess is never touched, so it takes no memory.
var spares [bits.UintSize]sync.Pool

func spareClass(size int) int { return bits.Len(uint(max(size, 64) - 1)) }

// NewSpare gives size bytes with any contents.
func NewSpare(size int) *Spare {
	s, _ := spares[spareClass(size)].Get().(*Spare)
	if s == nil {
		s = allocate(1 << spareClass(size))
	}
	s.Bytes = s.Bytes[:size]
	return s
}

// allocate keeps large sizes out of Go's heap, which is allowed garbage in proportion to what it holds.
func allocate(size int) *Spare {
	if size < 1<<20 {
		return &Spare{make([]byte, size)}
	}
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		fault.Raise(fault.New(abi.ErrNoMem, "the call needs up to %d MiB of temporary memory: %v", size>>20, err).
			Fix("pass the data in smaller parts, or raise ulimit -v"))
	}
	s := &Spare{memory}
	runtime.AddCleanup(s, func(memory []byte) { _ = unix.Munmap(memory) }, memory)
	return s
}

// Snapshot is a packed copy of a buffer.
func Snapshot(b Buffer) *Spare {
	s := NewSpare(b.Size())
	b.Pack(s.Bytes, 0)
	return s
}

// Release lets the memory be used again. It accepts nil.
func (s *Spare) Release() {
	if s != nil {
		spares[spareClass(cap(s.Bytes))].Put(s)
	}
}

// Buffer is all of it, as bytes.
func (s *Spare) Buffer() Buffer { return s.As(len(s.Bytes), Byte) }

// Like views a Snapshot as elements with the signature of the original's.
func (s *Spare) Like(original Buffer) Buffer { return s.As(original.Count, original.Type.Gapless()) }

// As views it as elements.
func (s *Spare) As(count int, t *Type) Buffer {
	return Buffer{Addr: abi.AddrOf(s.Bytes), Count: count, Type: t}
}
