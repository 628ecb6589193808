package mpi

import (
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// Most transfers move an array of one predefined type, under a fence or a lock, to a part that loads and stores reach,
// or the kernel. Put, Get and Accumulate recognise those in a few comparisons. All others take the full checks, and so
// does one that the kernel refuses.

func (w *window) findDirectParts() {
	for rank := range w.parts {
		w.parts[rank].foreign = w.Foreign(rank)
		if mapped := w.Mapped(rank); mapped != nil {
			w.mapped = mapped
			w.parts[rank].mapped, _ = w.Part(rank)
		}
	}
}

// directTarget gives the part and the bytes in it that such a transfer touches, or nil if it is of another kind.
// The caller has seen that the origin and the target have the same count and type.
func (ws *Windows) directTarget(
	w *window, addr abi.Addr, count int, t *datatype.Type, rank, disp int,
) (part *windowPart, offset, bytes int) {
	if t == nil || !t.Plain || addr < abi.FirstValid || uint(rank) >= uint(len(w.parts)) {
		return nil, 0, 0
	}
	part = &w.parts[rank]
	if part.mapped == 0 && part.foreign == nil || count <= 0 || uint(count|disp|part.unit) > math.MaxInt32 {
		return nil, 0, 0
	}
	offset = disp * part.unit
	bytes = count * t.Size
	inEpoch := w.fenced || w.isLocked(rank)
	if !inEpoch || offset+bytes > part.size || !ws.calls.host.GPUBuffers.Absent() {
		return nil, 0, 0
	}
	return part, offset, bytes
}

func (p *windowPart) mappedBytes(offset, n int) []byte { return (p.mapped + abi.Addr(offset)).Bytes(n) }

// putDirectly, and the two that follow, report false if the transfer needs the full checks.
func (ws *Windows) putDirectly(w *window, addr abi.Addr, count int, t *datatype.Type, rank, disp int) (done bool) {
	part, offset, bytes := ws.directTarget(w, addr, count, t, rank, disp)
	if part == nil {
		return false
	}
	if foreign := part.foreign; foreign != nil {
		return shm.WriteProcess(foreign.PID, addr.Bytes(bytes), foreign.Base+uintptr(offset))
	}
	copy(part.mappedBytes(offset, bytes), addr.Bytes(bytes))
	return true
}

func (ws *Windows) getDirectly(w *window, addr abi.Addr, count int, t *datatype.Type, rank, disp int) (done bool) {
	part, offset, bytes := ws.directTarget(w, addr, count, t, rank, disp)
	if part == nil {
		return false
	}
	if foreign := part.foreign; foreign != nil {
		return shm.ReadProcess(foreign.PID, addr.Bytes(bytes), foreign.Base+uintptr(offset))
	}
	copy(addr.Bytes(bytes), part.mappedBytes(offset, bytes))
	return true
}

func (ws *Windows) accumulateDirectly(
	w *window, addr abi.Addr, count int, t *datatype.Type, rank, disp int, op abi.Op,
) (done bool) {
	part, offset, bytes := ws.directTarget(w, addr, count, t, rank, disp)
	if part == nil {
		return false
	}
	kernel, defined := reduce.Lookup(op, t, bytes)
	if !defined {
		return false
	}
	if foreign := part.foreign; foreign != nil {
		return foreign.Update(foreign.Base+uintptr(offset), addr.Bytes(bytes), kernel.Combine)
	}
	w.mapped.Update(rank, part.mappedBytes(offset, bytes), addr.Bytes(bytes), kernel.Combine)
	return true
}
