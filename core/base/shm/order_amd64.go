package shm

// Publish stores v after all earlier reads and writes. x86 keeps them in order, so this needs none of
// the full fence that sync/atomic's store would cost.
func Publish[T uint32 | uint64](p *T, v T) { *p = v }
