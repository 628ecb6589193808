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

// run uses the board wherever every rank knows the sizes.
func (c *comm) run(call *engine.Collective) error {
	switch call.Kind {
	case engine.Barrier:
		c.synchronize()
	case engine.Bcast:
		c.bcast(call.Recv.Buffer, call.Root)
	case engine.Allgather:
		send := call.Send.Buffer
		if send.InPlace() {
			send = call.Recv.Block(c.rank)
		}
		c.allgather(send, &call.Recv)
	case engine.Alltoall:
		return c.alltoall(&call.Send, &call.Recv)
	case engine.Gather, engine.Scatter:
		c.blocking.begin(call)
		return c.blocking.complete()
	default:
		return c.reduce(call)
	}
	return nil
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
