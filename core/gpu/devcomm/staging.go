package devcomm

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

// pagePair is two pages of pinned memory. The host works on the front one while the GPU works on the back one.
type pagePair struct{ front, back abi.Addr }

const (
	pageSize = 512 << 10
	// pairLimit is for streams. With the direct pair, a context has at most 8 MiB of pinned memory.
	pairLimit = 7
)

func newPagePair() (pagePair, error) {
	memory, err := cuda.Pin(2 * pageSize)
	if err != nil {
		return pagePair{}, err
	}
	return pagePair{front: memory, back: memory + pageSize}, nil
}

func (p *pagePair) swap() { p.front, p.back = p.back, p.front }

// stager either reads or writes a buffer through a pair of pages. Offsets are in the buffer's packed order.
type stager struct {
	*workspace
	pagePair
	buf datatype.Buffer
	// from and to bound the part of the buffer that is in the front page, and end is where reading ahead stops.
	from, to, end int
	// backBusy says that the GPU is filling the back page with what follows, or emptying it.
	backBusy bool
	// dirty says that the front page has been written.
	dirty bool
}

func (s *stager) read(dst []byte, offset int) {
	for len(dst) > 0 {
		if offset < s.from || offset >= s.to {
			s.fetch(offset)
		}
		n := copy(dst, s.front.Bytes(s.to - s.from)[offset-s.from:])
		dst = dst[n:]
		offset += n
	}
}

// fetch brings an offset into the front page, and starts to read ahead.
func (s *stager) fetch(offset int) {
	pushed := s.Enter()
	defer s.Leave(pushed)
	s.from = s.to
	coming := s.backBusy && s.from <= offset && offset < s.from+pageSize
	if !coming {
		s.from = offset
		s.fillBack(offset)
	}
	s.mustWait()
	s.swap()
	s.to = min(s.from+pageSize, s.end)
	s.backBusy = s.to < s.end
	if s.backBusy {
		s.fillBack(s.to)
	}
}

func (s *stager) fillBack(offset int) {
	s.move(fromBuffer, s.buf, offset, s.back, min(pageSize, s.end-offset))
}

func (s *stager) write(src []byte, offset int) {
	for len(src) > 0 {
		if offset != s.to || s.to-s.from == pageSize {
			s.flush()
			s.from, s.to = offset, offset
		}
		n := copy(s.front.Bytes(pageSize)[s.to-s.from:], src)
		src = src[n:]
		offset += n
		s.to += n
		s.dirty = true
	}
}

// flush hands the front page to the GPU, if it has been written.
func (s *stager) flush() {
	if !s.dirty {
		return
	}
	pushed := s.Enter()
	defer s.Leave(pushed)
	if s.backBusy {
		s.mustWait()
	}
	s.move(toBuffer, s.buf, s.from, s.front, s.to-s.from)
	s.swap()
	s.backBusy = true
	s.dirty = false
}

// close returns when the GPU has finished with both pages.
func (s *stager) close() {
	s.flush()
	if s.backBusy {
		pushed := s.Enter()
		defer s.Leave(pushed)
		s.mustWait()
	}
}

// Pack implements datatype.Memory.
func (a *allocation) Pack(buf datatype.Buffer, dst []byte, offset int) {
	s := stager{workspace: a.workspace, pagePair: a.workspace.direct, buf: buf, end: offset + len(dst)}
	s.read(dst, offset)
}

// Unpack implements datatype.Memory.
func (a *allocation) Unpack(buf datatype.Buffer, src []byte, offset int) {
	s := stager{workspace: a.workspace, pagePair: a.workspace.direct, buf: buf}
	s.write(src, offset)
	s.close()
}

// Stream implements datatype.Memory.
func (a *allocation) Stream(buf datatype.Buffer) *datatype.Device {
	s := &stream{allocation: a, stager: stager{workspace: a.workspace, buf: buf, end: buf.Size()}}
	s.device.Memory = s
	return &s.device
}

// End implements datatype.Memory. Nothing is pending.
func (a *allocation) End() {}

// stream keeps a stager between calls, so that the GPU copies whole pages however small the pieces.
// It takes its pages at first use, and copies directly while there are none to be had.
type stream struct {
	device     datatype.Device
	allocation *allocation
	stager
}

// serves tells whether the stager is for this buffer and has pages, which it borrows if need be.
func (s *stream) serves(buf datatype.Buffer) bool {
	if buf.Addr != s.buf.Addr || buf.Type != s.buf.Type || buf.Count != s.buf.Count {
		return false
	}
	if s.front == 0 {
		s.pagePair = s.borrowPair()
	}
	return s.front != 0
}

// borrowPair gives the zero pair if there is none to be had.
func (w *workspace) borrowPair() pagePair {
	if last := len(w.sparePairs) - 1; last >= 0 {
		pair := w.sparePairs[last]
		w.sparePairs = w.sparePairs[:last]
		return pair
	}
	if w.pairCount == pairLimit {
		return pagePair{}
	}
	pushed := w.Enter()
	defer w.Leave(pushed)
	// A failure counts too, so that a driver that has no memory is not asked for ever.
	w.pairCount++
	pair, _ := newPagePair()
	return pair
}

func (s *stream) Pack(buf datatype.Buffer, dst []byte, offset int) {
	if offset >= s.from && s.serves(buf) {
		s.read(dst, offset)
	} else {
		s.allocation.Pack(buf, dst, offset)
	}
}

func (s *stream) Unpack(buf datatype.Buffer, src []byte, offset int) {
	if s.serves(buf) {
		s.write(src, offset)
	} else {
		s.allocation.Unpack(buf, src, offset)
	}
}

func (s *stream) Stream(buf datatype.Buffer) *datatype.Device { return s.allocation.Stream(buf) }

func (s *stream) End() {
	if s.front != 0 {
		s.close()
		s.sparePairs = append(s.sparePairs, s.pagePair)
		s.pagePair = pagePair{}
	}
}
