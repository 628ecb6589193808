package engine

import (
	"slices"
	"sort"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// MaxRegions is how many regions one rank can have attached to a dynamic window.
const MaxRegions = 1 << 18

// Region is memory that is attached to a dynamic window. It holds no pointer, so it can lie in shared memory.
type Region struct {
	Base     abi.Addr
	Size     int
	OnDevice bool
}

// End is the first address after it.
func (r Region) End() abi.Addr { return r.Base + abi.Addr(r.Size) }

// Regions are sorted by address and do not overlap. An empty one may share its address with others.
type Regions []Region

// after is the index of the first region that ends after an address.
func (regions Regions) after(address abi.Addr) int {
	return sort.Search(len(regions), func(i int) bool { return regions[i].End() > address })
}

// Overlapping finds a region that has bytes in common with r, or that would split it or be split by it.
func (regions Regions) Overlapping(r Region) (Region, bool) {
	i := regions.after(r.Base)
	if i < len(regions) && regions[i].Base < r.End() {
		return regions[i], true
	}
	return Region{}, false
}

// With adds a region that overlaps none. It reuses the slice if that has room.
func (regions Regions) With(r Region) Regions {
	return slices.Insert(regions, regions.after(r.Base), r)
}

// Without removes a region that starts at base, and reports false if none does.
func (regions Regions) Without(base abi.Addr) (Regions, bool) {
	i := sort.Search(len(regions), func(i int) bool { return regions[i].Base >= base })
	if i == len(regions) || regions[i].Base != base {
		return regions, false
	}
	return slices.Delete(regions, i, i+1), true
}

// Cover tells whether every byte in [from, to) is attached, and whether any of them is in GPU memory.
func (regions Regions) Cover(from, to abi.Addr) (covered, onDevice bool) {
	if to < from {
		return false, false
	}
	for _, r := range regions[regions.after(from):] {
		if from >= to || r.Base > from {
			break
		}
		onDevice = onDevice || r.OnDevice
		from = r.End()
	}
	return from >= to, onDevice
}

// Check refuses a target of which any byte is not among a rank's regions, and tells whether any is in GPU memory.
func (regions Regions) Check(rank int, target datatype.Buffer) (onDevice bool, err error) {
	from, to := target.Type.Span(target.Count)
	if covered, onDevice := regions.Cover(target.Addr+abi.Addr(from), target.Addr+abi.Addr(to)); covered {
		return onDevice, nil
	}
	// The gaps in a derived type need not be attached.
	target.Type.Walk(0, target.Size(), func(s datatype.Strip) {
		for i := 0; i < s.Count && err == nil; i++ {
			run := Region{Base: target.Addr + abi.Addr(s.At+i*s.Stride), Size: s.Size}
			covered, runOnDevice := regions.Cover(run.Base, run.End())
			onDevice = onDevice || runOnDevice
			if !covered {
				err = notAttached(rank, run)
			}
		}
	})
	return onDevice, err
}

func notAttached(rank int, run Region) error {
	return fault.New(abi.ErrRmaRange,
		"the access reaches %s at %#x on rank %d, and that rank has not attached all of it",
		fault.Count(run.Size, "byte"), uintptr(run.Base), rank).
		Fix("in a dynamic window, target_disp is the target's own address of attached memory, from ryk_get_address; " +
			"and the target may detach it only after a synchronization has told it that the access is complete")
}
