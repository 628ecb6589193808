package shm

import "unsafe"

// Go's own copy is used until others can be measured on this architecture.
const hasOwnLoops = false

func copyForward(to, from *byte, n int) { copy(unsafe.Slice(to, n), unsafe.Slice(from, n)) }
func streamLines(to, from *byte, n int) { copyForward(to, from, n) }
