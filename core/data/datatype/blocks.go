package datatype

import "slices"

// Blocks is a buffer cut into one block for each rank.
type Blocks struct {
	// Buffer is the first block, if they are all alike and follow each other.
	Buffer
	// Counts and Displs, in elements from Addr, describe blocks of one type.
	Counts, Displs []int
	// List describes blocks that have nothing in common.
	List []Buffer
}

// Uniform tells whether the blocks are all alike and follow each other.
func (b *Blocks) Uniform() bool { return b.Counts == nil && b.List == nil }

// Block is one rank's part.
func (b *Blocks) Block(rank int) Buffer {
	switch {
	case b.Counts != nil:
		return b.Part(b.Displs[rank], b.Counts[rank])
	case b.List != nil:
		return b.List[rank]
	}
	return b.Part(b.Count*rank, b.Count)
}

// Largest is the size in bytes of the largest block.
func (b *Blocks) Largest() (size int) {
	if b.Uniform() {
		return b.Size()
	}
	for rank := range len(b.Counts) + len(b.List) {
		size = max(size, b.Block(rank).Size())
	}
	return size
}

// OnDevice tells whether any block is in a device's memory.
func (b *Blocks) OnDevice() bool {
	if b.Device != nil {
		return true
	}
	return b.List != nil && slices.ContainsFunc(b.List, func(block Buffer) bool { return block.Device != nil })
}
