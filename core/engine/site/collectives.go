package site

import (
	"runtime"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/mpiabi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Run keeps a collective on the node if all its ranks are there.
func (c *comm) Run(call *engine.Collective) error {
	if c.size == 1 {
		return alone(call)
	}
	if c.node != nil && c.levels == nil {
		c.levels = c.findLevels()
	}
	if c.levels != nil && (c.onOneNode() || c.levels.inTwoLevels(call)) {
		return c.runInLevels(call)
	}
	_, err := c.begin(call, false).Wait()
	return err
}

func (c *comm) runInLevels(call *engine.Collective) error {
	begun := c.engine.watcher.beginCollective(c, call)
	defer c.engine.watcher.endWait(begun)
	if c.onOneNode() {
		return c.levels.near.Run(call)
	}
	return c.levels.run(c.rank, call)
}

// Start is always the site's, because only its own requests move while we are blocked inside it.
func (c *comm) Start(call *engine.Collective) engine.Request {
	if c.size == 1 {
		return &engine.Finished{Err: alone(call)}
	}
	return c.begin(call, true)
}

// alone is a copy at most.
func alone(call *engine.Collective) error {
	movesNothing := call.Kind == engine.Barrier || call.Kind == engine.Bcast || call.Kind == engine.Exscan
	if movesNothing || call.Send.InPlace() || call.Recv.InPlace() {
		return nil
	}
	send, recv := call.Send.Block(0), call.Recv.Block(0)
	if send.Size() > recv.Size() {
		return fault.New(abi.ErrTruncate, "truncated message: this rank sends itself %d bytes, but expects %d",
			send.Size(), recv.Size()).
			Fix("make both counts the size of one rank's block")
	}
	send.CopyTo(recv)
	return nil
}

// begin hands a collective to the site's MPI, in several parts if it is too large for one call.
func (c *comm) begin(call *engine.Collective, nonblocking bool) engine.Request {
	switch {
	case call.Op.Handle != 0 && elements(call, c.size) > c.engine.countLimit:
		return c.reduceInParts(call, nonblocking)
	case c.hasLargeBlocks(call):
		return c.bypassLargeBlocks(call, nonblocking)
	}
	return c.forward(call, nonblocking)
}

// forward makes one call of the site's. The request of a blocking one is complete.
func (c *comm) forward(call *engine.Collective, nonblocking bool) *request {
	f := forwarding{comm: c, request: c.engine.newRequest(), nonblocking: nonblocking}
	if nonblocking {
		c.keepUntilDone(f.request)
	}
	err := f.forward(call)
	if err != nil || !nonblocking {
		f.finish(err)
	}
	return f.request
}

// forwarding is one collective on its way to the site's MPI. Its arguments are added in their order.
type forwarding struct {
	*request
	comm        *comm
	nonblocking bool
	values      arguments
	count       int
}

func (f *forwarding) add(values ...int) { f.count += copy(f.values[f.count:], values) }

// call adds the last arguments, and makes the call.
func (f *forwarding) call(forms collective) error {
	f.add(f.comm.handle, at(&f.handle))
	if f.nonblocking {
		return f.engine.callWith(forms.nonblocking, &f.values)
	}
	return f.engine.callWith(forms.blocking, &f.values)
}

// pinner holds arrays until the collective is complete.
func (f *forwarding) pinner() *runtime.Pinner {
	pin := new(runtime.Pinner)
	f.then(pin.Unpin)
	return pin
}

// spare is memory that lasts until the collective is complete.
func (f *forwarding) spare(size int) *datatype.Spare {
	memory := datatype.NewSpare(size)
	f.then(memory.Release)
	return memory
}

func (f *forwarding) forward(call *engine.Collective) error {
	if call.Send.OnDevice() || call.Recv.OnDevice() {
		call = f.onHost(call)
	}
	switch call.Kind {
	case engine.Barrier:
		return f.call(barrier)
	case engine.Bcast:
		return f.bcast(call)
	case engine.Gather:
		return f.gather(call)
	case engine.Scatter:
		return f.scatter(call)
	case engine.Allgather:
		return f.allgather(call)
	case engine.Alltoall:
		return f.alltoall(call)
	}
	return f.reduce(call)
}

// bcast sends plain bytes, because pipelined broadcasts cut their data by the size of each rank's own type.
func (f *forwarding) bcast(call *engine.Collective) error {
	buf, inOnePiece := call.Recv.Contiguous()
	if !inOnePiece {
		buf = f.stage(&call.Recv, 1, f.recvUse(call)).Buffer
	}
	f.addBuffer(datatype.Buffer{Addr: buf.Addr, Count: call.Recv.Size(), Type: datatype.Byte})
	f.add(call.Root)
	return f.call(bcast)
}

func (f *forwarding) gather(call *engine.Collective) error {
	f.addBuffer(call.Send.Buffer)
	if !call.Varying {
		f.addBuffer(call.Recv.Buffer)
		f.add(call.Root)
		return f.call(gather)
	}
	f.addVarying(&call.Recv, f.recvUse(call))
	f.add(call.Root)
	return f.call(gatherv)
}

func (f *forwarding) scatter(call *engine.Collective) error {
	forms := scatter
	if call.Varying {
		forms = scatterv
		f.addVarying(&call.Send, onlyRead)
	} else {
		f.addBuffer(call.Send.Buffer)
	}
	f.addBuffer(call.Recv.Buffer)
	f.add(call.Root)
	return f.call(forms)
}

func (f *forwarding) allgather(call *engine.Collective) error {
	if call.Recv.Uniform() {
		f.addBuffer(call.Send.Buffer)
		f.addBuffer(call.Recv.Buffer)
		return f.call(allgather)
	}
	// Open MPI picks its algorithm by the size of the send type, and MPICH 4.0 cuts its data by the extent of the
	// receive type. Each hangs if the ranks differ in that, so the call is made in place and on plain bytes.
	if !call.Send.InPlace() {
		call.Send.CopyTo(call.Recv.Block(f.comm.rank))
	}
	blocks := call.Recv
	if !blocks.Type.Plain {
		blocks = f.stage(&blocks, f.comm.size, use{read: true, written: true})
	}
	blocks = inBytes(&blocks)
	f.addBuffer(engine.InPlace.Buffer)
	f.addVarying(&blocks, use{read: true, written: true})
	return f.call(allgatherv)
}

func (f *forwarding) alltoall(call *engine.Collective) error {
	send, recv := call.Send, call.Recv
	if send.InPlace() && !recv.Uniform() {
		// In place, MPICH 4.0 fails on blocks of different sizes, and Open MPI 4.1 on empty ones.
		send = f.stage(&recv, f.comm.size, onlyRead)
	}
	switch {
	case recv.List != nil:
		// The two bases differ, or MPI would see one buffer.
		f.addList(send.List, int(abi.FirstValid))
		f.addList(recv.List, 2*int(abi.FirstValid))
		return f.call(alltoallw)
	case recv.Counts != nil:
		f.addVarying(&send, onlyRead)
		f.addVarying(&recv, onlyWritten)
		return f.call(alltoallv)
	}
	if f.engine.ABI == mpiabi.OpenMPI && !send.InPlace() && send.Type != recv.Type {
		// Open MPI 4.1's algorithm for small blocks lays out the receive buffer by the send type.
		send = f.withoutGaps(&send, onlyRead)
		recv = f.withoutGaps(&recv, onlyWritten)
	}
	f.addBuffer(send.Buffer)
	f.addBuffer(recv.Buffer)
	return f.call(alltoall)
}

func (f *forwarding) withoutGaps(blocks *datatype.Blocks, u use) datatype.Blocks {
	if blocks.Type.Plain {
		return *blocks
	}
	return f.stage(blocks, f.comm.size, u)
}
