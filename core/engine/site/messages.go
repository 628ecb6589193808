package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// pattern translates the wildcards of a receive.
func (e *Engine) pattern(source, tag int) (theirSource, theirTag int) {
	if source == abi.AnySource {
		source = e.AnySource
	}
	if tag == abi.AnyTag {
		tag = e.AnyTag
	}
	return source, tag
}

// Send implements engine.Comm.
func (c *comm) Send(buf datatype.Buffer, dest, tag int) error {
	if c.engine.needsCopy(buf) {
		_, err := c.Isend(buf, dest, tag).Wait()
		return err
	}
	count, t := c.engine.describe(buf)
	return c.engine.callWith(send, &arguments{int(buf.Addr), count, t, dest, tag, c.handle})
}

// Recv implements engine.Comm.
func (c *comm) Recv(buf datatype.Buffer, source, tag int) (engine.Status, error) {
	e := c.engine
	if e.needsCopy(buf) {
		return c.Irecv(buf, source, tag).Wait()
	}
	count, t := e.describe(buf)
	source, tag = e.pattern(source, tag)
	r := e.newRequest()
	r.into = buf
	r.err = e.callWith(recv, &arguments{int(buf.Addr), count, t, source, tag, c.handle, at(&r.status)})
	return r.outcome()
}

func (c *comm) start(f function, buf datatype.Buffer, peer, tag int) *request {
	e := c.engine
	count, t := e.describe(buf)
	r := e.newRequest()
	err := e.callWith(f, &arguments{int(buf.Addr), count, t, peer, tag, c.handle, at(&r.handle)})
	return r.started(err)
}

func (c *comm) startSend(f function, buf datatype.Buffer, dest, tag int) engine.Request {
	if c.engine.needsCopy(buf) {
		return sendCopy(buf, func(copied datatype.Buffer) engine.Request { return c.start(f, copied, dest, tag) })
	}
	return c.start(f, buf, dest, tag)
}

// Isend implements engine.Comm.
func (c *comm) Isend(buf datatype.Buffer, dest, tag int) engine.Request {
	return c.startSend(isend, buf, dest, tag)
}

// Issend implements engine.Comm.
func (c *comm) Issend(buf datatype.Buffer, dest, tag int) engine.Request {
	return c.startSend(issend, buf, dest, tag)
}

// Irecv implements engine.Comm.
func (c *comm) Irecv(buf datatype.Buffer, source, tag int) engine.Request {
	if c.engine.needsCopy(buf) {
		return receiveCopy(buf, func(copied datatype.Buffer) engine.Request { return c.Irecv(copied, source, tag) })
	}
	source, tag = c.engine.pattern(source, tag)
	r := c.start(irecv, buf, source, tag)
	r.into = buf
	return r
}

// Probe implements engine.Comm.
func (c *comm) Probe(source, tag int) (engine.Status, bool) {
	e := c.engine
	r := e.newRequest()
	defer r.release()
	source, tag = e.pattern(source, tag)
	e.must(iprobe, source, tag, c.handle, at(&r.flag), at(&r.status))
	if r.flag == 0 {
		return engine.Status{}, false
	}
	return r.received(), true
}

// Take implements engine.Comm.
func (c *comm) Take(source, tag int) (engine.Status, engine.Message) {
	e := c.engine
	r := e.newRequest()
	defer r.release()
	source, tag = e.pattern(source, tag)
	e.must(improbe, source, tag, c.handle, at(&r.flag), at(&r.handle), at(&r.status))
	if r.flag == 0 {
		return engine.Status{}, nil
	}
	return r.received(), taken{engine: e, handle: r.handle}
}

// taken is a message that a matched probe has found.
type taken struct {
	engine *Engine
	handle int
}

// Irecv implements engine.Message.
func (m taken) Irecv(buf datatype.Buffer) engine.Request {
	e := m.engine
	if e.needsCopy(buf) {
		return receiveCopy(buf, m.Irecv)
	}
	count, t := e.describe(buf)
	r := e.newRequest()
	r.into = buf
	r.other = m.handle
	err := e.call(imrecv, int(buf.Addr), count, t, at(&r.other), at(&r.handle))
	return r.started(err)
}
