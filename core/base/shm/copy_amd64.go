package shm

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var canCopyForward = cpu.X86.HasAVX2

// copyForward needs at least a cache line.
//
//go:noescape
func copyForward(to, from unsafe.Pointer, n int)
