package datatype

import (
	"unsafe"

	"rankyoke/core/base/abi"
)

// Strip is Count runs of Size bytes, Stride apart, from At. It is the unit in which data is copied.
type Strip struct{ At, Size, Stride, Count int }

// Bytes is how much of the stream a strip holds.
func (s Strip) Bytes() int { return s.Size * s.Count }

// LastRun is where the strip's last run begins.
func (s Strip) LastRun() int { return s.At + (s.Count-1)*s.Stride }

// Gather copies a strip that lies at base to consecutive bytes.
func (s Strip) Gather(dst []byte, base abi.Addr) {
	s.move(unsafe.Pointer(&dst[:s.Bytes()][0]), s.Size, s.in(base), s.Stride)
}

// Scatter copies consecutive bytes to a strip that lies at base.
func (s Strip) Scatter(base abi.Addr, src []byte) {
	s.move(s.in(base), s.Stride, unsafe.Pointer(&src[:s.Bytes()][0]), s.Size)
}

func (s Strip) in(base abi.Addr) unsafe.Pointer { return unsafe.Add(nil, int(base)+s.At) }

// move has loops of its own for the runs that are too short to pay for a call.
func (s Strip) move(to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride int) {
	switch s.Size {
	case 4:
		moveEach[uint32](s.Count, to, toStride, from, fromStride)
	case 8:
		moveEach[uint64](s.Count, to, toStride, from, fromStride)
	case 16:
		moveEach[[2]uint64](s.Count, to, toStride, from, fromStride)
	default:
		for i := range s.Count {
			dst := unsafe.Slice((*byte)(unsafe.Add(to, i*toStride)), s.Size)
			src := unsafe.Slice((*byte)(unsafe.Add(from, i*fromStride)), s.Size)
			copy(dst, src)
		}
	}
}

func moveEach[T any](count int, to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride int) {
	for i := range count {
		*(*T)(unsafe.Add(to, i*toStride)) = *(*T)(unsafe.Add(from, i*fromStride))
	}
}
