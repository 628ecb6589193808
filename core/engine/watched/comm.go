package watched

import (
	"cmp"

	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

type comm struct {
	engine.Comm
	engine *Engine
}

// Watch wraps a communicator of the inner engine's. It accepts nil.
func (e *Engine) Watch(inner engine.Comm) engine.Comm {
	if inner == nil {
		return nil
	}
	return comm{inner, e}
}

func (c comm) named() deadlock.Comm {
	return deadlock.Comm{Name: cmp.Or(c.engine.reporter.Name(c.Identity()), "a communicator of "+fault.Count(c.Size(), "rank"))}
}

func (c comm) message(sends bool, peer, tag int) deadlock.Rank {
	if peer >= 0 {
		peer = int(c.Members()[peer])
	}
	return deadlock.Rank{Awaits: []deadlock.Message{{Sends: sends, Peer: peer, Tag: tag, Comm: c.named()}}}
}

func (c comm) collective(d engine.Description) deadlock.Rank {
	return deadlock.Rank{Collective: d.String(), In: c.named()}
}

func (c comm) Send(buf datatype.Buffer, dest, tag int) error {
	defer c.engine.block(c.message(true, dest, tag))()
	return c.Comm.Send(buf, dest, tag)
}

func (c comm) Recv(buf datatype.Buffer, source, tag int) (engine.Status, error) {
	defer c.engine.block(c.message(false, source, tag))()
	return c.Comm.Recv(buf, source, tag)
}

func (c comm) Isend(buf datatype.Buffer, dest, tag int) engine.Request {
	return &request{c.Comm.Isend(buf, dest, tag), c.engine, c.message(true, dest, tag)}
}

func (c comm) Issend(buf datatype.Buffer, dest, tag int) engine.Request {
	return &request{c.Comm.Issend(buf, dest, tag), c.engine, c.message(true, dest, tag)}
}

func (c comm) Irecv(buf datatype.Buffer, source, tag int) engine.Request {
	return &request{c.Comm.Irecv(buf, source, tag), c.engine, c.message(false, source, tag)}
}

func (c comm) IsendAside(buf datatype.Buffer, dest, tag int) engine.Request {
	started := c.Comm.(engine.Aside).IsendAside(buf, dest, tag)
	return &request{started, c.engine, c.message(true, dest, tag%engine.AsideTagPeriod)}
}

func (c comm) IrecvAside(buf datatype.Buffer, source, tag int) engine.Request {
	started := c.Comm.(engine.Aside).IrecvAside(buf, source, tag)
	return &request{started, c.engine, c.message(false, source, tag%engine.AsideTagPeriod)}
}

func (c comm) Probe(source, tag int) (engine.Status, bool) {
	status, found := c.Comm.Probe(source, tag)
	return status, c.engine.poll(found, func() deadlock.Rank { return c.message(false, source, tag) })
}

func (c comm) Take(source, tag int) (engine.Status, engine.Message) {
	status, taken := c.Comm.Take(source, tag)
	c.engine.poll(taken != nil, func() deadlock.Rank { return c.message(false, source, tag) })
	return status, taken
}

func (c comm) Run(call *engine.Collective) error {
	defer c.engine.block(c.collective(call.Describe()))()
	return c.Comm.Run(call)
}

func (c comm) Start(call *engine.Collective) engine.Request {
	return &request{c.Comm.Start(call), c.engine, c.collective(call.Describe().Nonblocking())}
}

func (c comm) construct(inner func() (engine.Comm, error)) (engine.Comm, error) {
	defer c.engine.block(c.collective(engine.Plainly(engine.Construct)))()
	made, err := inner()
	return c.engine.Watch(made), err
}

func (c comm) Dup() (engine.Comm, error) { return c.construct(c.Comm.Dup) }

func (c comm) StartDup() (engine.Comm, engine.Request) {
	made, started := c.Comm.StartDup()
	return c.engine.Watch(made), &request{started, c.engine, c.collective(engine.Plainly(engine.Construct))}
}

func (c comm) Split(color, key int) (engine.Comm, error) {
	return c.construct(func() (engine.Comm, error) { return c.Comm.Split(color, key) })
}

func (c comm) SplitByNode(takePart bool, key int) (engine.Comm, error) {
	return c.construct(func() (engine.Comm, error) { return c.Comm.SplitByNode(takePart, key) })
}

func (c comm) Subset(ranks []int32, tag int) (engine.Comm, error) {
	return c.construct(func() (engine.Comm, error) { return c.Comm.Subset(ranks, tag) })
}

type request struct {
	engine.Request
	engine *Engine
	what   deadlock.Rank
}

func (r *request) Done() bool {
	return r.engine.poll(r.Request.Done(), func() deadlock.Rank { return r.what })
}

func (r *request) Wait() (engine.Status, error) {
	defer r.engine.block(r.what)()
	return r.Request.Wait()
}
