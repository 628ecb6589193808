package intercomm

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// A nonblocking collective has to be one step of the engine's, because nothing here runs while the rank is blocked in
// another call. So its data goes straight to each rank that needs it, and a reduction is combined where it arrives.
//
// In the calls that these methods take, Root is abi.Root, abi.ProcNull or a rank of the remote group. Blocks are those
// of the remote group, except that a reduce-scatter's are those of the local one. Nothing is in place.

// Run implements engine.Comm.
func (c *Comm) Run(call *engine.Collective) error {
	if err := c.agree(call); err != nil {
		return err
	}
	switch {
	case call.Kind == engine.Barrier:
		return nil
	case call.Kind == engine.Bcast || call.Kind.Reduces():
		return c.throughLeaders(call)
	}
	return c.direct(call).run()
}

// Start implements engine.Comm.
func (c *Comm) Start(call *engine.Collective) engine.Request {
	switch {
	case call.Kind == engine.Barrier:
		return c.Both().Start(call)
	case call.Kind.Reduces():
		return c.startReduction(call)
	}
	return c.direct(call).start()
}

// exchange is one step in which each rank may send a block to each rank of the remote group.
type exchange struct {
	comm *Comm
	step engine.Collective
}

func (c *Comm) newExchange(kind engine.Kind) *exchange {
	nothing := func() datatype.Blocks {
		empty := datatype.Buffer{Type: datatype.Byte}
		return datatype.Blocks{Buffer: empty, List: slices.Repeat([]datatype.Buffer{empty}, c.Both().Size())}
	}
	x := &exchange{comm: c, step: engine.Collective{Kind: engine.Alltoall, Send: nothing(), Recv: nothing()}}
	partOf(kind, &x.step)
	return x
}

func (x *exchange) send(block datatype.Buffer, dest int) {
	if block.Size() > 0 {
		x.step.Send.List[x.comm.InBoth(dest)] = block
	}
}

func (x *exchange) receive(block datatype.Buffer, source int) {
	if block.Size() > 0 {
		x.step.Recv.List[x.comm.InBoth(source)] = block
	}
}

func (x *exchange) sendToAll(block datatype.Buffer) {
	for dest := range x.comm.remote.size {
		x.send(block, dest)
	}
}

func (x *exchange) sendEach(blocks *datatype.Blocks) {
	for dest := range x.comm.remote.size {
		x.send(blocks.Block(dest), dest)
	}
}

func (x *exchange) receiveEach(blocks *datatype.Blocks) {
	for source := range x.comm.remote.size {
		x.receive(blocks.Block(source), source)
	}
}

func (x *exchange) run() error {
	err := x.comm.Both().Run(&x.step)
	return x.comm.explained(err)
}

func (x *exchange) start() engine.Request {
	finish := func(status engine.Status, err error) (engine.Status, error) { return status, x.comm.explained(err) }
	started := x.comm.Both().Start(&x.step)
	return &engine.Then{Request: started, Finish: finish}
}

// direct is the exchange that does all of a collective that combines nothing.
func (c *Comm) direct(call *engine.Collective) *exchange {
	x := c.newExchange(call.Kind)
	isRoot := call.Root == abi.Root
	switch {
	case call.Kind == engine.Allgather:
		x.sendToAll(call.Send.Buffer)
		x.receiveEach(&call.Recv)
	case call.Kind == engine.Alltoall:
		x.sendEach(&call.Send)
		x.receiveEach(&call.Recv)
	case call.Root == abi.ProcNull:
		// The rest of the root's group moves nothing.
	case call.Kind == engine.Bcast && isRoot:
		x.sendToAll(call.Recv.Buffer)
	case call.Kind == engine.Scatter && isRoot:
		x.sendEach(&call.Send)
	case call.Kind == engine.Gather && isRoot:
		x.receiveEach(&call.Recv)
	case call.Kind == engine.Gather:
		x.send(call.Send.Buffer, call.Root)
	default:
		x.receive(call.Recv.Buffer, call.Root)
	}
	return x
}

// operand is all that this rank puts into a reduction.
func (c *Comm) operand(call *engine.Collective) datatype.Buffer {
	switch last := c.local.size - 1; {
	case call.Kind != engine.ReduceScatter:
		return call.Send.Buffer
	case call.Send.Uniform():
		return call.Send.Part(0, call.Send.Count*c.local.size)
	default:
		return call.Send.Part(0, call.Send.Displs[last]+call.Send.Counts[last])
	}
}

// startReduction sends whole operands, even for a reduce-scatter, whose sender cannot know how the others divide them.
func (c *Comm) startReduction(call *engine.Collective) engine.Request {
	x := c.newExchange(call.Kind)
	switch {
	case call.Kind != engine.Reduce:
		x.sendToAll(c.operand(call))
		return c.startFolding(x, call, c.operand(call).Count)
	case call.Root == abi.Root:
		return c.startFolding(x, call, call.Recv.Count)
	case call.Root != abi.ProcNull:
		x.send(call.Send.Buffer, call.Root)
	}
	return x.start()
}

// startFolding receives an operand of so many elements from each remote rank. At the end it combines this rank's share.
func (c *Comm) startFolding(x *exchange, call *engine.Collective, count int) engine.Request {
	result := call.Recv.Buffer
	combine := call.Op.Combine
	memory := datatype.NewSpare(c.remote.size * count * result.Type.Size)
	operands := datatype.Blocks{Buffer: memory.As(count, result.Type)}
	x.receiveEach(&operands)

	skip := c.elementsBeforeOwn(call)
	share := func(rank int) []byte { return operands.Block(rank).Part(skip, result.Count).Run(0, result.Size()) }
	fold := func(status engine.Status, err error) (engine.Status, error) {
		defer memory.Release()
		if err != nil || result.Size() == 0 {
			return status, err
		}
		total := share(c.remote.size - 1)
		for rank := c.remote.size - 2; rank >= 0; rank-- {
			combine(total, share(rank), total)
		}
		result.Unpack(total, 0)
		return status, nil
	}
	started := x.start()
	return &engine.Then{Request: started, Finish: fold}
}

// elementsBeforeOwn is where this rank's share of a reduction's result starts.
func (c *Comm) elementsBeforeOwn(call *engine.Collective) int {
	switch {
	case call.Kind != engine.ReduceScatter:
		return 0
	case call.Send.Uniform():
		return call.Send.Count * c.Rank()
	}
	return call.Send.Displs[c.Rank()]
}
