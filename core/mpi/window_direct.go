package mpi

import (
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// Most transfers move an array of one predefined type, under a fence or a lock, to a part that loads and stores reach,
// or the kernel. The calls recognise those in a few comparisons. All others take the full checks, and so does one that
// the kernel refuses.

func (w *window) findDirectParts() {
	for rank := range w.parts {
		w.parts[rank].foreign = w.Foreign(rank)
		if mapped := w.Mapped(rank); mapped != nil {
			w.mapped = mapped
			w.parts[rank].mapped, _ = w.Part(rank)
		}
	}
}

// directTarget is the bytes that such a transfer touches. Its part is nil for a transfer of any other kind.
type directTarget struct {
	window        *window
	part          *windowPart
	offset, bytes int
}

// findTarget is for a caller that has seen that the origin and the target have the same count and type.
func (ws *Windows) findTarget(win abi.Win, addr abi.Addr, count int, t *datatype.Type, rank, disp int) directTarget {
	entry := ws.made.get(win)
	if entry == nil || t == nil || !t.Plain || addr < abi.FirstValid {
		return directTarget{}
	}
	w := *entry
	if uint(rank) >= uint(len(w.parts)) {
		return directTarget{}
	}
	part := &w.parts[rank]
	if part.mapped == 0 && part.foreign == nil || count <= 0 || uint(count|disp|part.unit) > math.MaxInt32 {
		return directTarget{}
	}
	offset := disp * part.unit
	bytes := count * t.Size
	inEpoch := w.fenced || w.isLocked(rank)
	if !inEpoch || offset+bytes > part.size || !ws.calls.host.GPUBuffers.SurelyOnHost(addr) {
		return directTarget{}
	}
	return directTarget{window: w, part: part, offset: offset, bytes: bytes}
}

// isOnHost is for a transfer's other buffers, which findTarget does not see.
func (ws *Windows) isOnHost(addr abi.Addr) bool {
	return addr >= abi.FirstValid && ws.calls.host.GPUBuffers.SurelyOnHost(addr)
}

func (d directTarget) isMapped() bool { return d.part != nil && d.part.mapped != 0 }

func (d directTarget) mapped() []byte { return (d.part.mapped + abi.Addr(d.offset)).Bytes(d.bytes) }

func (d directTarget) foreignAddress() uintptr { return d.part.foreign.Base + uintptr(d.offset) }

// put, and the methods that follow, report false if the transfer needs the full checks.
func (d directTarget) put(origin abi.Addr) (done bool) {
	switch {
	case d.part == nil:
		return false
	case d.part.mapped != 0:
		copy(d.mapped(), origin.Bytes(d.bytes))
		done = true
	default:
		done = shm.WriteProcess(d.part.foreign.PID, origin.Bytes(d.bytes), d.foreignAddress())
	}
	return d.note(done)
}

func (d directTarget) get(origin abi.Addr) (done bool) {
	switch {
	case d.part == nil:
		return false
	case d.part.mapped != 0:
		copy(origin.Bytes(d.bytes), d.mapped())
		done = true
	default:
		done = shm.ReadProcess(d.part.foreign.PID, origin.Bytes(d.bytes), d.foreignAddress())
	}
	return d.note(done)
}

func (d directTarget) accumulate(rank int, origin abi.Addr, t *datatype.Type, op abi.Op) (done bool) {
	if d.part == nil {
		return false
	}
	combine := kernelFor(op, t, d.bytes)
	switch {
	case combine == nil:
		return false
	case d.part.mapped != 0:
		d.window.mapped.Update(rank, d.mapped(), origin.Bytes(d.bytes), combine)
		done = true
	case op != abi.OpReplace:
		done = d.part.foreign.Update(d.foreignAddress(), origin.Bytes(d.bytes), combine)
	}
	return d.note(done)
}

// fetchAndUpdate takes a target that was found for the result's buffer, and an origin that is on the host or unused.
func (d directTarget) fetchAndUpdate(rank int, origin, result abi.Addr, t *datatype.Type, op abi.Op) (done bool) {
	if !d.isMapped() {
		return false
	}
	var combine reduce.Kernel
	if op != abi.OpNoOp {
		combine = kernelFor(op, t, d.bytes)
		overlap := origin-result < abi.Addr(d.bytes) || result-origin < abi.Addr(d.bytes)
		if combine == nil || overlap {
			return false
		}
	}
	d.window.mapped.FetchAndUpdate(rank, d.mapped(), origin, result, combine)
	return d.note(true)
}

// compareAndSwap takes a target that was found for the result's buffer, and two other buffers on the host.
func (d directTarget) compareAndSwap(rank int, origin, compare, result abi.Addr, t *datatype.Type) (done bool) {
	if !d.isMapped() || !isComparable(t) {
		return false
	}
	d.window.mapped.CompareAndSwap(rank, d.mapped(), origin, compare, result)
	return d.note(true)
}

func (d directTarget) note(done bool) bool {
	if done {
		d.window.transferred = true
	}
	return done
}

// kernelFor is nil unless an accumulation takes the operation for the type.
func kernelFor(op abi.Op, t *datatype.Type, bytes int) reduce.Kernel {
	if op == abi.OpReplace {
		return replace
	}
	return reduce.KernelFor(op, t, bytes)
}

func replace(dst, _, operand []byte) { copy(dst, operand) }
