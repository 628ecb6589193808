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

func (s *station) addStrip(to, from abi.Addr, toStride, fromStride, size, count int) {
	t := &s.strips
	if t.count == ptx.MaxStrips {
		s.launchStrips()
	}
	strip := [...]uint64{uint64(to), uint64(from), uint64(toStride), uint64(fromStride), uint64(size), uint64(count)}
	copy(t.words[t.count*ptx.StripWords:], strip[:])
	t.alignment |= strip[0] | strip[1] | strip[2] | strip[3] | strip[4]
	t.count++
}

func (s *station) addRun(to, from abi.Addr, size int) { s.addStrip(to, from, 0, 0, size, 1) }

func (s *station) launchStrips() {
	t := &s.strips
	bits := t.alignment | 16
	unit, most := bits&-bits, uint64(0)
	if unit == 2 {
		unit = 1
	}
	for i := range t.count {
		strip := t.words[i*ptx.StripWords:]
		strip[4] /= unit
		strip[5] *= strip[4]
		most = max(most, strip[5])
	}
	if t.count > 0 && t.err == nil {
		t.err = s.launch(ptx.Copy{Unit: int(unit)}, int(most), t.count, t.words[:])
	}
	t.count, t.alignment = 0, 0
}

// flushStrips queues the rest, and gives the first error since it was last called.
func (s *station) flushStrips() (err error) {
	s.launchStrips()
	err, s.strips.err = s.strips.err, nil
	return err
}

type direction bool

const (
	fromBuffer direction = false
	toBuffer   direction = true
)

// move queues a copy between n bytes of a buffer's stream and consecutive bytes that the GPU can address.
func (s *station) move(way direction, buf datatype.Buffer, offset int, line abi.Addr, n int) error {
	if flat, ok := buf.Contiguous(); ok {
		if way == toBuffer {
			return s.Copy(flat.Addr+abi.Addr(offset), line, n)
		}
		return s.Copy(line, flat.Addr+abi.Addr(offset), n)
	}
	buf.Type.WalkAcross(offset, n, func(strip datatype.Strip, at, step int) {
		if inBuffer, inLine := buf.Addr+abi.Addr(strip.At), line+abi.Addr(at); way == toBuffer {
			s.addStrip(inBuffer, inLine, strip.Stride, step, strip.Size, strip.Count)
		} else {
			s.addStrip(inLine, inBuffer, step, strip.Stride, strip.Size, strip.Count)
		}
	})
	return s.flushStrips()
}
