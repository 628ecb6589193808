package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// requestTable gives out the handles of requests, as table does for other objects. It is apart from table because
// every nonblocking message uses it twice, so its methods must be small enough to inline.
type requestTable struct {
	// slots[0] is never given out. So a free slot can have the handle 0, and none is MPICH's MPI_REQUEST_NULL.
	slots []*request
	// free is the first of the free slots, which are linked.
	free *request
}

// slot is a request's place in the table.
type slot struct {
	// handle is 0 while the slot is free, and upcoming is the one that its next request gets.
	handle, upcoming uint32
	nextFree         *request
}

// grow makes a slot free, or ends the job if the table is full.
func (t *requestTable) grow() {
	if t.slots == nil {
		const neverAsked = 1
		t.slots = append(t.slots, &request{slot: slot{handle: neverAsked}})
	}
	index := uint32(len(t.slots))
	if index == maxHandles {
		fault.Raise(fault.New(abi.ErrNoMem, "this rank has %d requests, which is the limit", maxHandles-1).
			Fix("complete or free those that are finished"))
	}
	t.free = &request{slot: slot{upcoming: 1<<indexBits | index}}
	t.slots = append(t.slots, t.free)
}

// take gives a handle to the first free slot, which there must be. Only persistent is sure to be nil in it.
func (t *requestTable) take() *request {
	r := t.free
	t.free = r.nextFree
	r.handle = r.upcoming
	return r
}

// get is nil unless the handle is live.
func (t *requestTable) get(handle abi.Request) *request {
	if index := int(handle % maxHandles); index < len(t.slots) {
		if r := t.slots[index]; abi.Request(r.handle) == handle {
			return r
		}
	}
	return nil
}

// remove frees the slot of a request that is not persistent.
func (t *requestTable) remove(r *request) {
	const generations = lastGeneration << indexBits
	if r.upcoming >= generations {
		r.upcoming -= generations
	}
	r.upcoming += 1 << indexBits
	r.handle = 0
	r.Request = nil
	r.nextFree = t.free
	t.free = r
}

// all lists the live requests.
func (t *requestTable) all() (live []*request) {
	for index, r := range t.slots {
		if index > 0 && r.handle != 0 {
			live = append(live, r)
		}
	}
	return live
}
