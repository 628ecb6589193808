package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

func (e *Engine) pattern(source, tag int) (int, int) {
	if source == abi.AnySource {
		source = e.anySource
	}
	if tag == abi.AnyTag {
		tag = e.anyTag
	}
	return source, tag
}

func (c *comm) Send(buf datatype.Buffer, dest, tag int) error {
	if c.engine.needsCopy(buf) {
		_, err := c.Isend(buf, dest, tag).Wait()
		return err
	}
	count, t := c.engine.describe(buf)
	return c.engine.callWith(send, &arguments{int(buf.Addr), count, t, dest, tag, c.handle})
}

func (c *comm) Recv(buf datatype.Buffer, source, tag int) (engine.Status, error) {
	if c.engine.needsCopy(buf) {
		return c.Irecv(buf, source, tag).Wait()
	}
	e, r := c.engine, c.engine.newRequest()
	count, t := e.describe(buf)
	source, tag = e.pattern(source, tag)
	r.into, r.err = buf, e.callWith(recv, &arguments{int(buf.Addr), count, t, source, tag, c.handle, at(&r.status)})
	return r.outcome()
}

func (c *comm) start(f function, buf datatype.Buffer, peer, tag int) *request {
	e, r := c.engine, c.engine.newRequest()
	count, t := e.describe(buf)
	return r.started(e.callWith(f, &arguments{int(buf.Addr), count, t, peer, tag, c.handle, at(&r.handle)}))
}

func (c *comm) startSend(f function, buf datatype.Buffer, dest, tag int) engine.Request {
	if c.engine.needsCopy(buf) {
		return sendCopy(buf, func(copied datatype.Buffer) engine.Request { return c.start(f, copied, dest, tag) })
	}
	return c.start(f, buf, dest, tag)
}

func (c *comm) Isend(buf datatype.Buffer, dest, tag int) engine.Request {
	return c.startSend(isend, buf, dest, tag)
}

func (c *comm) Issend(buf datatype.Buffer, dest, tag int) engine.Request {
	return c.startSend(issend, buf, dest, tag)
}

func (c *comm) Irecv(buf datatype.Buffer, source, tag int) engine.Request {
	if c.engine.needsCopy(buf) {
		return receiveCopy(buf, func(copied datatype.Buffer) engine.Request { return c.Irecv(copied, source, tag) })
	}
	source, tag = c.engine.pattern(source, tag)
	r := c.start(irecv, buf, source, tag)
	r.into = buf
	return r
}

func (c *comm) Probe(source, tag int) (engine.Status, bool) {
	e, r := c.engine, c.engine.newRequest()
	defer r.release()
	source, tag = e.pattern(source, tag)
	if e.must(iprobe, source, tag, c.handle, at(&r.flag), at(&r.status)); r.flag == 0 {
		return engine.Status{}, false
	}
	return r.described(), true
}

func (c *comm) Take(source, tag int) (engine.Status, engine.Message) {
	e, r := c.engine, c.engine.newRequest()
	defer r.release()
	source, tag = e.pattern(source, tag)
	if e.must(improbe, source, tag, c.handle, at(&r.flag), at(&r.handle), at(&r.status)); r.flag == 0 {
		return engine.Status{}, nil
	}
	return r.described(), taken{e, r.handle}
}

type taken struct {
	engine *Engine
	handle int
}

func (m taken) Irecv(buf datatype.Buffer) engine.Request {
	if m.engine.needsCopy(buf) {
		return receiveCopy(buf, m.Irecv)
	}
	e, r := m.engine, m.engine.newRequest()
	count, t := e.describe(buf)
	r.into, r.other = buf, m.handle
	return r.started(e.call(imrecv, int(buf.Addr), count, t, at(&r.other), at(&r.handle)))
}
