package datatype

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Spare is temporary memory, aligned for any type. Its address is good until it is released.
type Spare struct {
	Bytes []byte
	// cleanup unmaps a large one that is never released.
	cleanup runtime.Cleanup
}

const (
	smallestSpare = 64
	// Spares of largeSpare bytes and more are mapped. Go's heap is allowed garbage in proportion to what it holds.
	largeSpareBits = 20
	largeSpare     = 1 << largeSpareBits
	// idleLimit is how much mapped memory is kept for reuse. The rest goes back to the system when it is released.
	idleLimit = 64 << 20
)

// smallSpares has a pool for each power of two.
var smallSpares [largeSpareBits]sync.Pool

// largeSpares holds the idle ones, with the latest last.
var largeSpares struct {
	sync.Mutex
	idle  []*Spare
	bytes int
}

// sizeClass is the power of two to which a size is rounded up. The excess is never touched, so it takes no memory.
func sizeClass(size int) int { return bits.Len(uint(max(size, smallestSpare) - 1)) }

// NewSpare gives size bytes with any contents.
func NewSpare(size int) *Spare {
	class := sizeClass(size)
	var s *Spare
	if class < largeSpareBits {
		s = takeSmall(class)
	} else {
		s = takeLarge(1 << class)
	}
	s.Bytes = s.Bytes[:size]
	return s
}

func takeSmall(class int) *Spare {
	s, found := smallSpares[class].Get().(*Spare)
	if found {
		return s
	}
	return &Spare{Bytes: make([]byte, 1<<class)}
}

func takeLarge(size int) *Spare {
	largeSpares.Lock()
	defer largeSpares.Unlock()
	for i, s := range slices.Backward(largeSpares.idle) {
		if cap(s.Bytes) == size {
			largeSpares.idle = slices.Delete(largeSpares.idle, i, i+1)
			largeSpares.bytes -= size
			return s
		}
	}
	const private = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, private)
	if err != nil {
		fault.Raise(fault.New(abi.ErrNoMem, "the call needs up to %d MiB of temporary memory: %v", size>>20, err).
			Fix("pass the data in smaller parts, or raise ulimit -v"))
	}
	s := &Spare{Bytes: memory}
	s.cleanup = runtime.AddCleanup(s, unmap, memory)
	return s
}

func unmap(memory []byte) { _ = unix.Munmap(memory[:cap(memory)]) }

// Snapshot is a packed copy of a buffer.
func Snapshot(b Buffer) *Spare {
	s := NewSpare(b.Size())
	b.Pack(s.Bytes, 0)
	return s
}

// Release lets the memory be used again. It accepts nil.
func (s *Spare) Release() {
	if s == nil {
		return
	}
	if cap(s.Bytes) < largeSpare {
		smallSpares[sizeClass(cap(s.Bytes))].Put(s)
		return
	}
	s.releaseLarge()
}

// releaseLarge keeps the spare, and unmaps the oldest idle ones until they are within the limit.
func (s *Spare) releaseLarge() {
	largeSpares.Lock()
	defer largeSpares.Unlock()
	largeSpares.idle = append(largeSpares.idle, s)
	largeSpares.bytes += cap(s.Bytes)
	for largeSpares.bytes > idleLimit {
		oldest := largeSpares.idle[0]
		largeSpares.idle = slices.Delete(largeSpares.idle, 0, 1)
		largeSpares.bytes -= cap(oldest.Bytes)
		oldest.cleanup.Stop()
		unmap(oldest.Bytes)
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
