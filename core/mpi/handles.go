package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// table gives out handles that fit a Fortran integer. A handle is an index and a generation,
// so one that was freed, or never given out, is recognised and not mistaken for its slot's next tenant.
type table[H ~uintptr, T any] struct {
	entries []*entry[T]
	free    []uint32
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

// add ends the job if the table is full.
func (t *table[H, T]) add(objects string) (H, *T) {
	var index uint32
	if last := len(t.free) - 1; last >= 0 {
		index, t.free = t.free[last], t.free[:last]
	} else if index = uint32(len(t.entries)); index < maxHandles {
		t.entries = append(t.entries, &entry[T]{handle: t.skip << indexBits})
	} else {
		fault.Raise(fault.New(abi.ErrNoMem, "this rank has %d %s, which is the limit", maxHandles, objects).Fix("complete or free those that are finished"))
	}
	e := t.entries[index]
	e.handle, e.live = (e.handle>>indexBits%lastGeneration+1)<<indexBits|index, true
	return H(e.handle), &e.value
}

func (t *table[H, T]) get(handle H) *T {
	if index := int(handle % maxHandles); index < len(t.entries) {
		if e := t.entries[index]; e.live && H(e.handle) == handle {
			return &e.value
		}
	}
	return nil
}

func (t *table[H, T]) remove(handle H) {
	index := uint32(handle % maxHandles)
	var zero T
	t.entries[index].live, t.entries[index].value = false, zero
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

// Each kind's handles start at another generation, so that an argument in the wrong place is seldom a valid handle.
const (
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
