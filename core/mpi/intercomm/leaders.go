package intercomm

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// A blocking broadcast or reduction crosses between the groups once, and uses the engine's own algorithms within each.
// A step that fails does not stop the later ones, in which other ranks are waiting.

// leader is the rank through which a group's data passes.
const leader = 0

func (c *Comm) isLeader() bool { return c.Rank() == leader }

func (c *Comm) throughLeaders(call *engine.Collective) error {
	if c.within == nil {
		within, err := c.Both().Split(c.local.first, 0)
		if err != nil {
			return err
		}
		c.within = within
	}
	switch call.Kind {
	case engine.Bcast:
		return c.bcast(call)
	case engine.Reduce:
		return c.reduce(call)
	case engine.Allreduce:
		crossed := c.swapTotals(call, call.Recv.Buffer)
		spread := c.bcastWithin(call.Recv.Buffer)
		return cmp.Or(crossed, spread)
	}
	return c.reduceScatter(call)
}

func (c *Comm) bcast(call *engine.Collective) error {
	x := c.newExchange(call.Kind)
	switch call.Root {
	case abi.ProcNull:
		return x.run()
	case abi.Root:
		x.send(call.Recv.Buffer, leader)
		return x.run()
	}
	if c.isLeader() {
		x.receive(call.Recv.Buffer, call.Root)
	}
	crossed := x.run()
	spread := c.bcastWithin(call.Recv.Buffer)
	return cmp.Or(crossed, spread)
}

func (c *Comm) bcastWithin(buf datatype.Buffer) error {
	return c.within.Run(&engine.Collective{Kind: engine.Bcast, Root: leader, Recv: datatype.Blocks{Buffer: buf}})
}

func (c *Comm) reduce(call *engine.Collective) error {
	x := c.newExchange(call.Kind)
	switch call.Root {
	case abi.ProcNull:
		return x.run()
	case abi.Root:
		x.receive(call.Recv.Buffer, leader)
		return x.run()
	}
	return c.sendTotal(x, call, call.Root)
}

// sendTotal combines the local group's operands at its leader, which sends the total as its part of an exchange.
func (c *Comm) sendTotal(x *exchange, call *engine.Collective, dest int) error {
	operand := c.operand(call)
	total, memory := c.roomAtLeader(operand)
	defer memory.Release()
	reduced := c.within.Run(&engine.Collective{
		Kind: engine.Reduce,
		Root: leader,
		Send: datatype.Blocks{Buffer: operand},
		Recv: datatype.Blocks{Buffer: total},
		Op:   call.Op,
	})
	x.send(total, dest)
	crossed := x.run()
	return cmp.Or(reduced, crossed)
}

// roomAtLeader is temporary memory for a copy of a plain buffer. On the other ranks it is empty.
func (c *Comm) roomAtLeader(like datatype.Buffer) (datatype.Buffer, *datatype.Spare) {
	if !c.isLeader() {
		return datatype.Buffer{Type: like.Type}, nil
	}
	memory := datatype.NewSpare(like.Size())
	return memory.As(like.Count, like.Type), memory
}

// swapTotals gives each group's leader the combination of the other group's operands.
func (c *Comm) swapTotals(call *engine.Collective, theirs datatype.Buffer) error {
	x := c.newExchange(call.Kind)
	if c.isLeader() {
		x.receive(theirs, leader)
	}
	return c.sendTotal(x, call, leader)
}

func (c *Comm) reduceScatter(call *engine.Collective) error {
	theirs, memory := c.roomAtLeader(c.operand(call))
	defer memory.Release()
	crossed := c.swapTotals(call, theirs)
	scatter := engine.Collective{Kind: engine.Scatter, Root: leader, Varying: !call.Send.Uniform(), Recv: call.Recv}
	if c.isLeader() {
		scatter.Send = call.Send
		scatter.Send.Buffer = theirs.Part(0, call.Send.Count)
	}
	scattered := c.within.Run(&scatter)
	return cmp.Or(crossed, scattered)
}
