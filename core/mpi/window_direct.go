package mpi

import (
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// Most transfers move an array of one predefined type, under a fence or a lock, to a part that loads and stores reach.
// Put, Get and Accumulate recognise those in a few comparisons. All others, mistakes included, take the full checks.

func (w *window) findMappedParts() {
	w.mapped = w.Mapped()
	if w.mapped == nil {
		return
	}
	for rank := range w.parts {
		w.parts[rank].mapped, _ = w.Part(rank)
	}
}

// directTarget gives the bytes that such a transfer touches, or nil if it is of another kind.
// The caller has seen that the origin and the target have the same count and type.
func (ws *Windows) directTarget(w *window, addr abi.Addr, count int, t *datatype.Type, rank, disp int) []byte {
	if t == nil || !t.Plain || addr < abi.FirstValid || uint(rank) >= uint(len(w.parts)) {
		return nil
	}
	part := &w.parts[rank]
	if part.mapped == 0 || count <= 0 || uint(count|disp|part.unit) > math.MaxInt32 {
		return nil
	}
	offset := disp * part.unit
	bytes := count * t.Size
	inEpoch := w.fenced || w.isLocked(rank)
	if !inEpoch || offset+bytes > part.size || !ws.calls.host.GPUBuffers.Absent() {
		return nil
	}
	return (part.mapped + abi.Addr(offset)).Bytes(bytes)
}

// accumulateDirectly reports false, and has done nothing, if the transfer is of another kind.
func (ws *Windows) accumulateDirectly(
	w *window, addr abi.Addr, count int, t *datatype.Type, rank, disp int, op abi.Op,
) bool {
	target := ws.directTarget(w, addr, count, t, rank, disp)
	if target == nil {
		return false
	}
	kernel, defined := reduce.Lookup(op, t, len(target))
	if !defined {
		return false
	}
	w.mapped.Update(rank, target, addr.Bytes(len(target)), kernel.Combine)
	w.transferred = true
	return true
}
