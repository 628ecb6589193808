package devcomm

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/devcomm/ptx"
)

// stripTable collects copies for one launch of the copy kernel.
type stripTable struct {
	words [ptx.MaxStrips * ptx.StripWords]uint64
	count int
	// alignment has every bit that is set in an address, a stride or a size.
	alignment uint64
	err       error
}

// addStrip queues count runs of size bytes. flushStrips must follow.
func (w *workspace) addStrip(to, from abi.Addr, toStride, fromStride, size, count int) {
	t := &w.strips
	if t.count == ptx.MaxStrips {
		w.launchStrips()
	}
	strip := [ptx.StripWords]uint64{
		uint64(to), uint64(from), uint64(toStride), uint64(fromStride), uint64(size), uint64(count),
	}
	copy(t.words[t.count*ptx.StripWords:], strip[:])
	t.alignment |= strip[0] | strip[1] | strip[2] | strip[3] | strip[4]
	t.count++
}

func (w *workspace) addRun(to, from abi.Addr, size int) { w.addStrip(to, from, 0, 0, size, 1) }

// unit is the widest load that every strip's alignment allows, of those that the kernel has.
func (t *stripTable) unit() uint64 {
	bits := t.alignment | 16
	lowest := bits & -bits
	if lowest == 2 {
		return 1
	}
	return lowest
}

func (w *workspace) launchStrips() {
	const size, count = 4, 5 // The places of these words in a strip.
	t := &w.strips
	unit := t.unit()
	var most uint64
	// The kernel wants the units in a run, and in the whole strip.
	for i := range t.count {
		strip := t.words[i*ptx.StripWords:]
		strip[size] /= unit
		strip[count] *= strip[size]
		most = max(most, strip[count])
	}
	if t.count > 0 && t.err == nil {
		t.err = w.launch(ptx.Copy{Unit: int(unit)}, int(most), t.count, t.words[:])
	}
	t.count = 0
	t.alignment = 0
}

// flushStrips queues the rest, and gives the first error since it was last called.
func (w *workspace) flushStrips() error {
	w.launchStrips()
	err := w.strips.err
	w.strips.err = nil
	return err
}

type direction bool

const (
	fromBuffer direction = false
	toBuffer   direction = true
)

// move queues a copy between n of a buffer's bytes, from an offset in their packed order, and consecutive bytes that
// the GPU can address.
func (w *workspace) move(way direction, buf datatype.Buffer, offset int, packed abi.Addr, n int) {
	if flat, ok := buf.Contiguous(); ok {
		w.moveRun(way, flat.Addr+abi.Addr(offset), packed, n)
		return
	}
	byKernel := !allocationOf(buf).onOtherGPU
	buf.Type.WalkAcross(offset, n, func(strip datatype.Strip, at, step int) {
		inBuffer := buf.Addr + abi.Addr(strip.At)
		inPacked := packed + abi.Addr(at)
		switch {
		case !byKernel:
			for i := range strip.Count {
				w.moveRun(way, inBuffer+abi.Addr(i*strip.Stride), inPacked+abi.Addr(i*step), strip.Size)
			}
		case way == toBuffer:
			w.addStrip(inBuffer, inPacked, strip.Stride, step, strip.Size, strip.Count)
		default:
			w.addStrip(inPacked, inBuffer, step, strip.Stride, strip.Size, strip.Count)
		}
	})
	err := w.flushStrips()
	must(err)
}

func (w *workspace) moveRun(way direction, inBuffer, packed abi.Addr, n int) {
	to, from := inBuffer, packed
	if way == fromBuffer {
		to, from = from, to
	}
	err := w.Copy(to, from, n)
	must(err)
}

// moveNow moves the first n bytes of a buffer, and waits.
func (w *workspace) moveNow(way direction, buf datatype.Buffer, packed abi.Addr, n int) {
	pushed := w.Enter()
	defer w.Leave(pushed)
	w.move(way, buf, 0, packed, n)
	w.mustWait()
}
