package devcomm

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

// Data reaches the host through pairs of pinned pages. The host works on the front one while the GPU works on the back.
type pair struct{ front, back abi.Addr }

const (
	pageSize = 512 << 10
	// pairLimit is for streams. With the direct pair, a context has at most 8 MiB of pinned memory.
	pairLimit = 7
)

func newPair() (pair, error) {
	memory, err := cuda.Pin(2 * pageSize)
	return pair{memory, memory + pageSize}, err
}

// window is the part of a buffer's stream that is in the front page. It either reads or writes.
type window struct {
	*station
	pair
	buf      datatype.Buffer
	from, to int
	// end is where reading ahead stops, and ahead says that the back page is being filled with what follows.
	end            int
	ahead, written bool
}

func (w *window) turn() { w.front, w.back = w.back, w.front }

func (w *window) read(dst []byte, offset int) {
	for len(dst) > 0 {
		if offset < w.from || offset >= w.to {
			w.fetch(offset)
		}
		n := copy(dst, w.front.Bytes(w.to - w.from)[offset-w.from:])
		dst, offset = dst[n:], offset+n
	}
}

func (w *window) fetch(offset int) {
	defer w.Leave(w.Enter())
	if w.from = w.to; !w.ahead || offset < w.from || offset >= w.from+pageSize {
		w.from = offset
		w.fill(offset)
	}
	w.wait()
	w.turn()
	w.to = min(w.from+pageSize, w.end)
	if w.ahead = w.to < w.end; w.ahead {
		w.fill(w.to)
	}
}

func (w *window) fill(offset int) {
	must(w.move(fromBuffer, w.buf, offset, w.back, min(pageSize, w.end-offset)))
}

func (w *window) write(src []byte, offset int) {
	for len(src) > 0 {
		if offset != w.to || w.to-w.from == pageSize {
			w.flush()
			w.from, w.to = offset, offset
		}
		n := copy(w.front.Bytes(pageSize)[w.to-w.from:], src)
		src, offset, w.to, w.written = src[n:], offset+n, w.to+n, true
	}
}

func (w *window) flush() {
	if w.written {
		defer w.Leave(w.Enter())
		if w.ahead {
			w.wait()
		}
		must(w.move(toBuffer, w.buf, w.from, w.front, w.to-w.from))
		w.turn()
		w.ahead, w.written = true, false
	}
}

// close returns when the GPU has finished with both pages.
func (w *window) close() {
	if w.flush(); w.ahead {
		defer w.Leave(w.Enter())
		w.wait()
	}
}

// Pack implements datatype.Memory.
func (a *allocation) Pack(buf datatype.Buffer, dst []byte, offset int) {
	w := window{station: a.station, pair: a.station.direct, buf: buf, end: offset + len(dst)}
	w.read(dst, offset)
}

// Unpack implements datatype.Memory.
func (a *allocation) Unpack(buf datatype.Buffer, src []byte, offset int) {
	w := window{station: a.station, pair: a.station.direct, buf: buf}
	w.write(src, offset)
	w.close()
}

// Stream implements datatype.Memory.
func (a *allocation) Stream(buf datatype.Buffer) *datatype.Device {
	s := &stream{home: a, window: window{station: a.station, buf: buf, end: buf.Size()}}
	s.device.Memory = s
	return &s.device
}

// End implements datatype.Memory. Nothing is pending.
func (a *allocation) End() {}

// stream keeps a window between calls, so that the GPU copies whole pages however small the pieces.
// It takes its pages at first use, and copies directly while there are none to be had.
type stream struct {
	device datatype.Device
	home   *allocation
	window
}

func (s *stream) serves(buf datatype.Buffer) bool {
	if buf.Addr != s.buf.Addr || buf.Type != s.buf.Type || buf.Count != s.buf.Count {
		return false
	}
	if s.front == 0 {
		s.pair = s.borrowPair()
	}
	return s.front != 0
}

func (s *station) borrowPair() (p pair) {
	if last := len(s.pairs) - 1; last >= 0 {
		p, s.pairs = s.pairs[last], s.pairs[:last]
	} else if s.pairCount < pairLimit {
		defer s.Leave(s.Enter())
		s.pairCount++
		if fresh, err := newPair(); err == nil {
			p = fresh
		}
	}
	return p
}

func (s *stream) Pack(buf datatype.Buffer, dst []byte, offset int) {
	if offset >= s.from && s.serves(buf) {
		s.read(dst, offset)
	} else {
		s.home.Pack(buf, dst, offset)
	}
}

func (s *stream) Unpack(buf datatype.Buffer, src []byte, offset int) {
	if s.serves(buf) {
		s.write(src, offset)
	} else {
		s.home.Unpack(buf, src, offset)
	}
}

func (s *stream) Stream(buf datatype.Buffer) *datatype.Device { return s.home.Stream(buf) }

func (s *stream) End() {
	if s.front != 0 {
		s.close()
		s.pairs, s.pair = append(s.pairs, s.pair), pair{}
	}
}
