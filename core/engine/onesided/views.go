package onesided

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
)

// Large blocks from ryk_alloc_mem lie in the job's memory. A window that is created on them is mapped by every rank,
// and is then as fast as an allocated one.

// mostViews leaves most of the kernel's usual limit on mappings to the uses that cannot do without.
const mostViews = 4096

// view gives the address in this process of another rank's part, or false if it must be reached in some other way.
func (w *window) view(o offer) (abi.Addr, bool) {
	if !o.isPlaced || w.viewCount == mostViews {
		return 0, false
	}
	if w.views == nil {
		if !shm.HasAddressSpace() {
			return 0, false
		}
		w.views = shm.NewViews(w.job)
	}
	before := w.views.Count()
	address, reached := w.views.Reach(o.place)
	w.viewCount += w.views.Count() - before
	return address, reached
}

func (w *window) closeViews() {
	if w.views != nil {
		w.viewCount -= w.views.Count()
		w.views.Close()
	}
}
