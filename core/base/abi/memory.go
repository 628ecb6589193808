// Package abi is the Go view of what C and Fortran callers pass: handles, constants, structs and addresses.
package abi

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Addr is an address in the caller's memory. It stays an integer until it is used, because the Go runtime
// dies on finding a small value such as InPlace in a pointer.
type Addr uintptr

const (
	// InPlace is RYK_IN_PLACE.
	InPlace Addr = 1
	// BufferAutomatic is RYK_BUFFER_AUTOMATIC.
	BufferAutomatic Addr = 2
	// SectionWithGaps is what the Fortran module passes for an array section that it cannot lend to a request.
	SectionWithGaps Addr = 3
	// Unweighted is RYK_UNWEIGHTED.
	Unweighted Addr = 10
	// FirstValid is the lowest address at which a buffer can lie.
	FirstValid Addr = 4096
)

// AddrOf gives the address of memory that will not move: the heap's, not a goroutine's stack.
func AddrOf[T any](values []T) Addr { return Addr(unsafe.Pointer(unsafe.SliceData(values))) }

// AddressOf is AddrOf for one value.
func AddressOf[T any](value *T) Addr { return Addr(unsafe.Pointer(value)) }

// Bytes views n bytes at a.
func (a Addr) Bytes(n int) []byte { return Ptr[byte](a).Slice(n) }

// Ptr is a caller's pointer to one or more T.
type Ptr[T any] uintptr

// Ref dereferences p.
func (p Ptr[T]) Ref() *T { return (*T)(unsafe.Add(nil, uintptr(p))) }

// Slice views n values at p, which may be anything if n is 0.
func (p Ptr[T]) Slice(n int) []T {
	if n == 0 {
		return nil
	}
	return unsafe.Slice(p.Ref(), n)
}

// At points to the value that is i further on. NULL stays NULL.
func (p Ptr[T]) At(i int) Ptr[T] {
	if p == 0 {
		return 0
	}
	return p + Ptr[T](uintptr(i)*unsafe.Sizeof(*p.Ref()))
}

// Set stores a result, unless p is NULL.
func (p Ptr[T]) Set(value T) {
	if p != 0 {
		*p.Ref() = value
	}
}

// Function is a function of the program's.
type Function uintptr

// Text is a C string.
type Text uintptr

func (t Text) String() string { return unix.BytePtrToString(Ptr[byte](t).Ref()) }

// Put fills a caller's text that has room for so many bytes, and returns the length stored.
func (t Text) Put(s string, room int) int32 { return int32(PutText(Addr(t).Bytes(room), s)) }

// PutText stores as much of s as fits, and a NUL. It returns the length stored.
func PutText(into []byte, s string) int {
	n := copy(into[:len(into)-1], s)
	into[n] = 0
	return n
}

// Bytes is the size of the message that a status describes.
func (s *Status) Bytes() int { return int(uint32(s.Internal[0])) | int(s.Internal[1])<<32 }

// SetBytes records the size of the message.
func (s *Status) SetBytes(n int) {
	s.Internal[0] = int32(n)
	s.Internal[1] = int32(n >> 32)
}

// Cancelled tells whether the request was withdrawn.
func (s *Status) Cancelled() bool { return s.Internal[2] != 0 }

// SetCancelled records it.
func (s *Status) SetCancelled(cancelled bool) { s.Internal[2] = Flag(cancelled) }

// BlockOfNineteen is how the layer of another ABI asks darray for that block length, since 19 is DistributeDfltDarg.
const BlockOfNineteen = -1<<31 + 19

// Name shows a handle as the user would write it, or as a number.
func Name[H ~uintptr](handle H) string {
	if name := predefinedName(uintptr(handle)); name != "" {
		return name
	}
	return fmt.Sprintf("%#x", uintptr(handle))
}

// Flag is a C truth value.
func Flag(value bool) int32 {
	if value {
		return 1
	}
	return 0
}
