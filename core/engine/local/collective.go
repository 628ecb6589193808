package local

import (
	"math"

	"rankyoke/core/engine"
)

func (c *comm) Run(call *engine.Collective) error {
	c.enter(call.Describe())
	c.dataType, c.blocking.check = call.DataType(), uint8(c.hash)
	if c.engine.options.Checks.Strict {
		c.synchronize()
	}
	if call.Send.Device != nil || call.Recv.Device != nil {
		return c.runOnDevice(call)
	}
	return c.run(call)
}

// run uses the board wherever it can.
func (c *comm) run(call *engine.Collective) error {
	switch call.Kind {
	case engine.Barrier:
		c.synchronize()
	case engine.Bcast, engine.Allgather, engine.Alltoall:
		return c.spread(call)
	case engine.Gather:
		return c.gather(call.Send.Buffer, &call.Recv, call.Root)
	case engine.Scatter:
		return c.scatter(&call.Send, call.Recv.Buffer, call.Root)
	default:
		return c.reduce(call)
	}
	return nil
}

// spread is the calls that move data to every rank.
func (c *comm) spread(call *engine.Collective) error {
	inPlace, chosen := call.Send.InPlace(), choose(call.Kind, call.Recv.Largest(), c.size)
	switch {
	case call.Kind == engine.Alltoall && !call.Recv.Uniform() && inPlace:
		return c.alltoallInPlace(&call.Recv)
	case call.Kind == engine.Alltoall && !call.Recv.Uniform():
		return c.byMessages(call)
	case chosen == byMessages:
		// A rank that has another size may have chosen the board. This round finds it.
		c.synchronize()
		return c.byMessages(call)
	case chosen == readDirectly && c.readDirectly(call):
	case call.Kind == engine.Bcast:
		c.bcast(call.Recv.Buffer, call.Root)
	case call.Kind == engine.Allgather:
		c.allgather(call.Send.Buffer, &call.Recv)
	case inPlace:
		c.alltoall(&call.Recv, &call.Recv)
	default:
		c.alltoall(&call.Send, &call.Recv)
	}
	return nil
}

func (c *comm) byMessages(call *engine.Collective) error {
	c.blocking.begin(call)
	return c.blocking.complete()
}

// Start uses messages, because the board's rounds cannot overlap. Their tag is the call's number.
func (c *comm) Start(call *engine.Collective) engine.Request {
	c.started = (c.started + 1) & math.MaxInt32
	c.enter(call.Describe().Nonblocking())
	x := &exchange{comm: c, space: nonblockingSpace, tag: int(c.started), check: uint8(c.hash), description: c.latest()}
	x.begin(call)
	x.advance()
	return x
}

func (x *exchange) begin(call *engine.Collective) {
	switch call.Kind {
	case engine.Barrier:
		x.barrier(1)
	case engine.Bcast:
		x.bcast(call.Recv.Buffer, call.Root)
	case engine.Allgather:
		x.allgather(call.Send.Buffer, &call.Recv)
	case engine.Alltoall:
		x.alltoall(&call.Send, &call.Recv)
	case engine.Gather:
		x.gather(call.Send.Buffer, &call.Recv, call.Root)
	case engine.Scatter:
		x.scatter(&call.Send, call.Recv.Buffer, call.Root)
	default:
		x.reduce(call)
	}
}
