package shm

import "unsafe"

// Publish stores v after all earlier reads and writes. x86 keeps them in order, so this needs none of
// the full fence that sync/atomic's store would cost.
func Publish[T uint32 | uint64](p *T, v T) { *p = v }

// Relax tells the core that the caller is spinning.
func Relax()

// These are hints about cache lines, which change no result.

// Fetch starts to read them, so that the misses overlap.
//
//go:noescape
func Fetch(at unsafe.Pointer, bytes int)

// Claim takes them from their last readers, so that a later store need not wait.
//
//go:noescape
func Claim(at unsafe.Pointer, bytes int)
