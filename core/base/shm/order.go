package shm

import (
	"unsafe"

	"rankyoke/core/base/abi"
)

// Fence keeps every earlier read and write before every later one. On AArch64 no operation of sync/atomic does that
// for the program's plain ones.
func Fence()

// Relax tells the core that the caller is spinning.
func Relax()

// Fetch starts to read some cache lines, so that the misses overlap. It is a hint, and changes no result.
//
//go:noescape
func Fetch(at unsafe.Pointer, bytes int)

// Claim takes some cache lines from their last readers, so that a later store need not wait. It is a hint too.
//
//go:noescape
func Claim(at unsafe.Pointer, bytes int)

// Demote pushes some cache lines that this core has written out to the cache that all share, where their reader finds
// them sooner. It is a hint that older processors ignore, and takes the writer about 10 ns a line.
//
//go:noescape
func Demote(at unsafe.Pointer, bytes int)

// FetchEach is Fetch for one or more runs, stride bytes apart.
func FetchEach(first abi.Addr, bytes, stride, runs int)
