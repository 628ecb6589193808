package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// attachedBuffer is a buffer for buffered sends. It only sets how much they may hold:
// their copies live in our own memory, so they cannot fragment it.
type attachedBuffer struct {
	// addr is 0 if none is attached.
	addr       abi.Addr
	size, used int
}

func (b *attachedBuffer) isAttached() bool { return b != nil && b.addr != 0 }

func (b *attachedBuffer) hasRoom(bytes int) bool {
	return b.addr == abi.BufferAutomatic || b.used+bytes <= b.size
}

// bufferFor is the buffer that a communicator's sends use: its own, or else its session's, or else the process's.
func (pp *PointToPoint) bufferFor(c *communicator) *attachedBuffer {
	if own := pp.buffers[&c.object]; own.isAttached() {
		return own
	}
	if shared := pp.buffers[pp.sessionOf(c)]; shared.isAttached() {
		return shared
	}
	return &pp.processBuffer
}

// sessionOf is nil for a communicator that belongs to no session.
func (pp *PointToPoint) sessionOf(c *communicator) *object {
	if c.session == 0 {
		return nil
	}
	session, _ := pp.calls.object(OfSession, uintptr(c.session))
	return session
}

func (pp *PointToPoint) sendBuffered(t *transfer) error {
	buffer, size := pp.bufferFor(t.comm), t.buf.Size()
	if !buffer.hasRoom(size) {
		pp.calls.engine.Poll()
		pp.calls.Requests.background.reap()
	}
	if !buffer.hasRoom(size) {
		const cause = "the message has %d bytes, the attached buffer has %d, and messages not yet received take %d"
		return fault.New(abi.ErrBuffer, cause, size, buffer.size, buffer.used).
			Fix("attach a larger buffer or RYK_BUFFER_AUTOMATIC, or use ryk_isend")
	}
	copied := datatype.Snapshot(t.buf)
	buffer.used += size
	started := t.comm.Isend(copied.Like(t.buf), t.peer, t.tag)
	pp.calls.Requests.background.add(&backgroundOperation{request: started, copied: copied, buffer: buffer})
	return nil
}

// flush is the request of the sends that a buffer held at one moment.
type flush struct {
	calls *Calls
	sends []*backgroundOperation
}

// Done tells whether they have all gone.
func (f *flush) Done() bool {
	for len(f.sends) > 0 {
		finished := f.sends[0].test()
		if !finished {
			return false
		}
		f.sends = f.sends[1:]
	}
	return true
}

// Wait returns once they have.
func (f *flush) Wait() (engine.Status, error) {
	for _, send := range f.sends {
		if send.busy {
			f.calls.until(Forever, send.test)
		} else {
			send.finish()
		}
	}
	return engine.Status{Source: abi.AnySource, Tag: abi.AnyTag}, nil
}

// Cancel does nothing, because the sends are complete as far as the program knows.
func (f *flush) Cancel() {}

// BufferHolder is the process, a communicator or a session. Its methods are the calls on its attached buffer.
type BufferHolder struct {
	calls  *Calls
	buffer *attachedBuffer
	// guard gets the errors of a request.
	guard *guard
	// err says why there is no such holder.
	err error
}

// ProcessBuffer is the holder that the calls without a communicator or a session mean.
func (pp *PointToPoint) ProcessBuffer() BufferHolder {
	return BufferHolder{calls: pp.calls, buffer: &pp.processBuffer, guard: &pp.calls.Comms.self.guard}
}

// BufferOf is a communicator or a session as a holder.
func (pp *PointToPoint) BufferOf(kind ObjectKind, handle uintptr) BufferHolder {
	o, err := pp.calls.object(kind, handle)
	if err != nil {
		return BufferHolder{err: err}
	}
	if pp.buffers == nil {
		pp.buffers = map[*object]*attachedBuffer{}
	}
	if pp.buffers[o] == nil {
		pp.buffers[o] = new(attachedBuffer)
	}
	return BufferHolder{calls: pp.calls, buffer: pp.buffers[o], guard: &o.guard}
}

// Attach sets how much the buffered sends may hold. With RYK_BUFFER_AUTOMATIC there is no limit.
func (h BufferHolder) Attach(addr abi.Addr, size int) error {
	if h.err != nil {
		return h.err
	}
	if h.buffer.isAttached() {
		return fault.New(abi.ErrBuffer, "a buffer is attached already").Fix("detach it first")
	}
	if addr == abi.BufferAutomatic {
		size = 0
	}
	if addr == 0 && size > 0 {
		return fault.New(abi.ErrBuffer, "buffer is NULL, but size is %d", size).
			Fix("allocate the buffer before the call")
	}
	err := notNegative("size", size)
	if err != nil {
		return err
	}
	h.buffer.addr = addr
	h.buffer.size = size
	return nil
}

// Detach waits until the buffered messages have gone, and gives the buffer back.
func (h BufferHolder) Detach(addr abi.Ptr[abi.Addr], size abi.CountRef) error {
	err := h.Flush()
	if err != nil {
		return err
	}
	addr.Set(h.buffer.addr)
	size.Set(h.buffer.size)
	h.buffer.addr = 0
	h.buffer.size = 0
	return nil
}

func (h BufferHolder) startFlush() *flush {
	return &flush{calls: h.calls, sends: h.calls.Requests.background.sendsFrom(h.buffer)}
}

// Flush waits until the buffered messages have gone.
func (h BufferHolder) Flush() error {
	if h.err != nil {
		return h.err
	}
	_, err := h.startFlush().Wait()
	return err
}

// Iflush starts Flush, for the messages that are in the buffer now.
func (h BufferHolder) Iflush(request abi.Ptr[abi.Request]) error {
	if h.err != nil {
		return h.err
	}
	r := h.calls.Requests.track(h.startFlush(), h.guard, request)
	r.purpose.kind = flushPurpose
	return nil
}
