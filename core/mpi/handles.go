package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// table gives out handles that fit a Fortran integer. A handle is an index and a generation,
// so one that was freed, or never given out, is recognised and not mistaken for its slot's next tenant.
type table[H ~uintptr, T any] struct {
	entries []*entry[T]
	// free holds the indices of the slots that are not live.
	free []uint32
	// skip is the generation after which a new slot starts.
	skip uint32
}

type entry[T any] struct {
	handle uint32
	live   bool
	value  T
}

const (
	indexBits = 24
	// maxHandles is how many objects of one kind can be alive at once.
	maxHandles = 1 << indexBits
	// Generations run from 1, which keeps handles above the predefined ones, to 127, which keeps them positive.
	lastGeneration = 127
)

// Each kind's handles start at another generation, so that an argument in the wrong place is seldom a valid handle.
const (
	sessionGeneration = 8
	typeGeneration    = 16
	groupGeneration   = 32
	opGeneration      = 48
	infoGeneration    = 64
	handlerGeneration = 80
	windowGeneration  = 88
	messageGeneration = 96
	keyvalGeneration  = 104
	fileGeneration    = 112
)

// add gives a new handle and its zero value. objects names the kind, for the report that ends the job if it is full.
func (t *table[H, T]) add(objects string) (H, *T) {
	if len(t.free) == 0 {
		t.grow(objects)
	}
	last := len(t.free) - 1
	e := t.entries[t.free[last]]
	t.free = t.free[:last]
	e.handle = nextGeneration(e.handle)
	// A stale object file is recognised by MPICH's constants, so no handle of ours may look like one.
	for abi.IsMPICHConstant(uintptr(e.handle)) {
		e.handle = nextGeneration(e.handle)
	}
	e.live = true
	return H(e.handle), &e.value
}

func nextGeneration(handle uint32) uint32 {
	generation := (handle>>indexBits)%lastGeneration + 1
	return generation<<indexBits | handle%maxHandles
}

func (t *table[H, T]) grow(objects string) {
	index := uint32(len(t.entries))
	if index == maxHandles {
		fault.Raise(fault.New(abi.ErrNoMem, "this rank has %d %s, which is the limit", maxHandles, objects).
			Fix("complete or free those that are finished"))
	}
	t.entries = append(t.entries, &entry[T]{handle: t.skip<<indexBits | index})
	t.free = append(t.free, index)
}

// get is nil unless the handle is live.
func (t *table[H, T]) get(handle H) *T {
	if index := int(handle % maxHandles); index < len(t.entries) {
		if e := t.entries[index]; e.live && H(e.handle) == handle {
			return &e.value
		}
	}
	return nil
}

// remove takes a live handle.
func (t *table[H, T]) remove(handle H) {
	index := uint32(handle % maxHandles)
	e := t.entries[index]
	var zero T
	e.live = false
	e.value = zero
	t.free = append(t.free, index)
}

// all lists the live values.
func (t *table[H, T]) all() (values []*T) {
	for _, e := range t.entries {
		if e.live {
			values = append(values, &e.value)
		}
	}
	return values
}
