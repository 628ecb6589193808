package onesided

import (
	"bytes"
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

// Every update of a part holds that part's mutex, so updates of any type and operation are atomic among themselves.
// A long one gives the mutex up after each piece, since MPI promises atomicity only for each element.
const pieceSize = 256 << 10

// scratch holds the pieces that cannot be used where they lie.
type scratch struct {
	operand, held [pieceSize]byte
	// paddedOperand and paddedHeld are those two laid out as arrays, for the pair types that have padding.
	paddedOperand, paddedHeld [pieceSize]byte
}

func (ws *Windows) room() *scratch {
	if ws.scratch == nil {
		ws.scratch = new(scratch)
	}
	return ws.scratch
}

// view gives n bytes of a buffer's stream: where they lie if it can, and else as a copy in room.
func view(buf datatype.Buffer, offset, n int, room []byte) (piece []byte, inPlace bool) {
	if flat, ok := buf.Flat(); ok {
		return flat.Run(offset, n), true
	}
	buf.Pack(room[:n], offset)
	return room[:n], false
}

func (w *window) accumulate(a *engine.Access, target datatype.Buffer) {
	element := cmp.Or(target.Type.Base, datatype.Byte)
	step := pieceSize
	if !element.Plain {
		step = pieceSize / element.Extent * element.Size
	}
	// The origin may have less data than the target has room, but all of that room is fetched.
	updated := 0
	if a.Op != abi.OpNoOp {
		updated = a.Origin.Size()
	}
	total := updated
	if a.Kind == engine.GetAccumulate {
		total = target.Size()
	}
	for offset := 0; offset < total; offset += step {
		n := min(step, total-offset)
		operand := w.operand(a, offset, min(n, updated-offset))
		updating := &w.slots[a.Rank].updating
		updating.lock()
		w.update(a, target, offset, n, operand)
		updating.unlock()
	}
}

// updateForeign can fail to write only where memory is read-only, which the full path then reports.
func (w *window) updateForeign(rank int, pid int32, address uintptr, operand []byte, combine reduce.Kernel) bool {
	if len(operand) > pieceSize {
		return false
	}
	held := w.room().held[:len(operand)]
	updating := &w.slots[rank].updating
	updating.lock()
	updated := shm.ReadProcess(pid, held, address)
	if updated {
		combine(held, held, operand)
		updated = shm.WriteProcess(pid, held, address)
	}
	updating.unlock()
	return updated
}

// operand gives a piece of the origin's data.
func (w *window) operand(a *engine.Access, offset, n int) []byte {
	if n <= 0 {
		return nil
	}
	room := w.room().operand[:n]
	// Programs fetch into the variable that holds the operand, though MPI does not allow it.
	if a.Kind == engine.GetAccumulate {
		a.Origin.Pack(room, offset)
		return room
	}
	piece, _ := view(a.Origin, offset, n, room)
	return piece
}

// update fetches and changes n bytes of the target's stream.
func (w *window) update(a *engine.Access, target datatype.Buffer, offset, n int, operand []byte) {
	if a.Kind == engine.Accumulate && a.Op == abi.OpReplace {
		target.Unpack(operand, offset)
		return
	}
	held, inPlace := view(target, offset, n, w.room().held[:])
	if a.Kind == engine.GetAccumulate {
		a.Result.Unpack(held, offset)
	}
	if len(operand) == 0 {
		return
	}
	held = held[:len(operand)]
	w.combine(a.Op, target.Type.Base, held, operand)
	if !inPlace {
		target.Unpack(held, offset)
	}
}

// combine applies an operation to two streams of elements, and leaves the result in held.
func (w *window) combine(handle abi.Op, element *datatype.Type, held, operand []byte) {
	if handle == abi.OpReplace {
		copy(held, operand)
		return
	}
	op, _ := reduce.Lookup(handle, element, len(held))
	if element.Plain {
		op.Combine(held, held, operand)
		return
	}
	count := len(held) / element.Size
	left := w.room().paddedHeld[:count*element.Extent]
	right := w.room().paddedOperand[:count*element.Extent]
	results := datatype.Buffer{Addr: abi.AddrOf(left), Count: count, Type: element}
	results.Unpack(held, 0)
	datatype.Buffer{Addr: abi.AddrOf(right), Count: count, Type: element}.Unpack(operand, 0)
	op.Combine(left, left, right)
	results.Pack(held, 0)
}

func (w *window) compareAndSwap(a *engine.Access, target datatype.Buffer) {
	n := target.Size()
	room := w.room()
	replacement := room.operand[:n]
	expected := room.operand[n : 2*n]
	held := room.held[:n]
	a.Origin.Pack(replacement, 0)
	a.Compare.Pack(expected, 0)

	updating := &w.slots[a.Rank].updating
	updating.lock()
	target.Pack(held, 0)
	if bytes.Equal(held, expected) {
		target.Unpack(replacement, 0)
	}
	updating.unlock()
	a.Result.Unpack(held, 0)
}
