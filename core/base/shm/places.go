package shm

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
)

// Place says where some bytes lie in the job's file, so that another rank can reach them. It holds no pointer.
type Place struct {
	// part is all that their owner has mapped around them, and within is where they start in that.
	part   filePart
	within int
}

type filePart struct {
	offset uint64
	size   int
}

// mapping is one result of Job.MapBuffers.
type mapping struct {
	start abi.Addr
	part  filePart
	file  fileIdentity
}

// mappingTable lists them from the highest address down. The kernel hands addresses out in that order, so a new one
// usually goes at the end.
type mappingTable struct {
	mu  sync.Mutex
	all []mapping
}

var mapped mappingTable

// atOrBelow is the index of the first that does not start above an address.
func (t *mappingTable) atOrBelow(address abi.Addr) (index int, exact bool) {
	return slices.BinarySearchFunc(t.all, address, func(m mapping, a abi.Addr) int { return cmp.Compare(a, m.start) })
}

func (t *mappingTable) add(m mapping) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, _ := t.atOrBelow(m.start)
	t.all = slices.Insert(t.all, i, m)
}

func (t *mappingTable) remove(start abi.Addr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i, exact := t.atOrBelow(start); exact {
		t.all = slices.Delete(t.all, i, i+1)
	}
}

// Locate reports false unless all of size bytes at an address lie in one of this process's mappings of the file.
func (j *Job) Locate(address abi.Addr, size int) (Place, bool) {
	mapped.mu.Lock()
	defer mapped.mu.Unlock()
	i, _ := mapped.atOrBelow(address)
	if i == len(mapped.all) {
		return Place{}, false
	}
	m := &mapped.all[i]
	place := Place{part: m.part, within: int(address - m.start)}
	return place, m.file == j.file.identity && size <= m.part.size-place.within
}

// HasAddressSpace tells whether ulimit -v leaves the process free to map memory that it does not strictly need.
func HasAddressSpace() bool {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_AS, &limit)
	return err == nil && limit.Cur == unix.RLIM_INFINITY
}

// Views keeps the mappings through which a rank has reached other ranks' places, since programs use their buffers
// again. A view never goes stale: it shows a part of the file, whoever owns that now. It keeps no freed page alive.
type Views struct {
	job    *Job
	byPart map[filePart]unsafe.Pointer
}

// NewViews makes an empty set.
func NewViews(job *Job) *Views { return &Views{job: job, byPart: map[filePart]unsafe.Pointer{}} }

// Reach gives the address of a place, which is valid until Trim or Close. It reports false if it cannot map that.
func (v *Views) Reach(place Place) (abi.Addr, bool) {
	memory, known := v.byPart[place.part]
	if !known {
		var err error
		memory, err = v.job.Map(place.part.offset, place.part.size)
		if err != nil {
			return 0, false
		}
		v.byPart[place.part] = memory
	}
	return abi.Addr(memory) + abi.Addr(place.within), true
}

const (
	// viewsPerRank is how many of each rank's buffers stay mapped.
	viewsPerRank = 16
	// mostViews is a small part of the kernel's usual limit on mappings, and enough for one call of any job.
	mostViews = 2 * MaxRanks
)

// Count is how many mappings there are.
func (v *Views) Count() int { return len(v.byPart) }

// Trim starts afresh if there are many. It is called between operations.
func (v *Views) Trim() {
	if len(v.byPart) > min(viewsPerRank*int(v.job.Size), mostViews) {
		v.Close()
	}
}

// Close unmaps them all.
func (v *Views) Close() {
	for part, memory := range v.byPart {
		Unmap(memory, part.size)
	}
	clear(v.byPart)
}
