package onesided

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Each rank keeps its list of regions in the window's shared memory, where an origin can check an address against it.

// regions is valid while the rank's mutex is held.
func (w *window) regions(rank int) engine.Regions {
	first := (*engine.Region)(unsafe.Add(w.memory, w.layout.regions+rank*regionsSize))
	return unsafe.Slice(first, engine.MaxRegions)[:w.slots[rank].regionCount]
}

// Attach implements engine.Window.
func (w *window) Attach(memory datatype.Buffer) error {
	region := engine.Region{Base: memory.Addr, Size: memory.Count, OnDevice: memory.Device != nil}
	if region.OnDevice {
		w.useAgent()
	}
	own := &w.slots[w.rank]
	own.updating.lock()
	defer own.updating.unlock()
	own.regionCount = uint32(len(w.regions(w.rank).With(region)))
	return nil
}

// Detach implements engine.Window.
func (w *window) Detach(base abi.Addr) error {
	own := &w.slots[w.rank]
	own.updating.lock()
	defer own.updating.unlock()
	left, _ := w.regions(w.rank).Without(base)
	own.regionCount = uint32(len(left))
	return nil
}

// checkAttached refuses a target of which any byte is not attached, and tells whether any is in GPU memory.
func (w *window) checkAttached(rank int, target datatype.Buffer) (onDevice bool, err error) {
	w.slots[rank].updating.lock()
	defer w.slots[rank].updating.unlock()
	return w.regions(rank).Check(rank, target)
}
