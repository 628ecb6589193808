package shm

import "golang.org/x/sys/cpu"

var hasOwnLoops = cpu.X86.HasAVX2

// copyForward needs at least a cache line.
//
//go:noescape
func copyForward(to, from *byte, n int)

// streamLines needs one or more whole lines at to.
//
//go:noescape
func streamLines(to, from *byte, n int)
