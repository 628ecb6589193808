package intercomm

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Only the remote group sends to a rank, so a receive from any source needs no filter.

func (c *Comm) source(remoteRank int) int {
	if remoteRank == abi.AnySource {
		return abi.AnySource
	}
	return c.InBoth(remoteRank)
}

// seen counts a message's source in the remote group.
func (c *Comm) seen(status engine.Status) engine.Status {
	if c.remote.has(int(status.Source)) {
		status.Source -= int32(c.remote.first)
	}
	return status
}

func (c *Comm) received(status engine.Status, err error) (engine.Status, error) {
	return c.seen(status), c.explained(err)
}

// explained adds how to read the ranks in one of the engine's errors. It accepts nil.
func (c *Comm) explained(err error) error {
	if err == nil || c.remote.first == 0 {
		return err
	}
	return fmt.Errorf("%w; ranks are counted over both groups here, and the remote ones start at %d",
		err, c.remote.first)
}

func (c *Comm) receiving(r engine.Request) engine.Request {
	return &engine.Then{Request: r, Finish: c.received}
}

// Send implements engine.Comm.
func (c *Comm) Send(buf datatype.Buffer, dest, tag int) error {
	return c.Both().Send(buf, c.InBoth(dest), tag)
}

// Isend implements engine.Comm.
func (c *Comm) Isend(buf datatype.Buffer, dest, tag int) engine.Request {
	return c.Both().Isend(buf, c.InBoth(dest), tag)
}

// Issend implements engine.Comm.
func (c *Comm) Issend(buf datatype.Buffer, dest, tag int) engine.Request {
	return c.Both().Issend(buf, c.InBoth(dest), tag)
}

// Recv implements engine.Comm.
func (c *Comm) Recv(buf datatype.Buffer, source, tag int) (engine.Status, error) {
	status, err := c.Both().Recv(buf, c.source(source), tag)
	return c.received(status, err)
}

// Irecv implements engine.Comm.
func (c *Comm) Irecv(buf datatype.Buffer, source, tag int) engine.Request {
	started := c.Both().Irecv(buf, c.source(source), tag)
	return c.receiving(started)
}

// Probe implements engine.Comm.
func (c *Comm) Probe(source, tag int) (engine.Status, bool) {
	status, found := c.Both().Probe(c.source(source), tag)
	return c.seen(status), found
}

// Take implements engine.Comm.
func (c *Comm) Take(source, tag int) (engine.Status, engine.Message) {
	status, message := c.Both().Take(c.source(source), tag)
	if message == nil {
		return status, nil
	}
	return c.seen(status), taken{comm: c, message: message}
}

type taken struct {
	comm    *Comm
	message engine.Message
}

func (t taken) Irecv(buf datatype.Buffer) engine.Request {
	started := t.message.Irecv(buf)
	return t.comm.receiving(started)
}

// IsendAside implements engine.Aside.
func (c *Comm) IsendAside(buf datatype.Buffer, dest, tag int) engine.Request {
	return c.Both().(engine.Aside).IsendAside(buf, c.InBoth(dest), tag)
}

// IrecvAside implements engine.Aside.
func (c *Comm) IrecvAside(buf datatype.Buffer, source, tag int) engine.Request {
	started := c.Both().(engine.Aside).IrecvAside(buf, c.source(source), tag)
	return c.receiving(started)
}
