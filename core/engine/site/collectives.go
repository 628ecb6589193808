package site

import (
	"runtime"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Run keeps a collective on the node if all its ranks are there.
func (c *comm) Run(call *engine.Collective) error {
	if c.size == 1 {
		return alone(call)
	}
	if c.node != nil {
		if c.levels == nil {
			c.levels = c.findLevels()
		}
		if c.levels.nodes == 1 {
			return c.levels.near.Run(call)
		}
		if c.levels.inTwoLevels(call) {
			return c.levels.run(c.rank, call)
		}
	}
	f := forwarding{comm: c, request: c.engine.newRequest()}
	f.finish(f.forward(call))
	_, err := f.outcome()
	return err
}

// Start is always the site's, because only its own requests move while we are blocked inside it.
func (c *comm) Start(call *engine.Collective) engine.Request {
	if c.size == 1 {
		return &engine.Finished{Err: alone(call)}
	}
	f := forwarding{comm: c, request: c.engine.newRequest(), nonblocking: 1}
	return f.started(f.forward(call))
}

// alone is a copy at most.
func alone(call *engine.Collective) error {
	if call.Kind <= engine.Bcast || call.Kind == engine.Exscan || call.Send.InPlace() || call.Recv.InPlace() {
		return nil
	}
	send, recv := call.Send.Block(0), call.Recv.Block(0)
	if send.Size() > recv.Size() {
		return fault.New(abi.ErrTruncate, "truncated message: this rank sends itself %d bytes, but expects %d", send.Size(), recv.Size()).
			Fix("make both counts the size of one rank's block")
	}
	send.CopyTo(recv)
	return nil
}

// forwarding is one collective on its way to the site's MPI.
type forwarding struct {
	*request
	comm        *comm
	nonblocking function
	values      arguments
	count       int
}

func (f *forwarding) add(values ...int) { f.count += copy(f.values[f.count:], values) }

func (f *forwarding) call(blocking function) error {
	f.add(f.comm.handle, at(&f.handle))
	return f.engine.callWith(blocking+f.nonblocking, &f.values)
}

// pinner holds arrays until the collective is complete.
func (f *forwarding) pinner() *runtime.Pinner {
	pin := new(runtime.Pinner)
	f.after = append(f.after, pin.Unpin)
	return pin
}

func (f *forwarding) spare(size int) *datatype.Spare {
	memory := datatype.NewSpare(size)
	f.after = append(f.after, memory.Release)
	return memory
}

func (f *forwarding) forward(call *engine.Collective) error {
	if call.Send.OnDevice() || call.Recv.OnDevice() {
		call = f.onHost(call)
	}
	switch varying := !call.Recv.Uniform(); call.Kind {
	case engine.Barrier:
		return f.call(barrier)
	case engine.Bcast:
		return f.bcast(call.Recv.Buffer, call.Root)
	case engine.Gather:
		f.addBuffer(call.Send.Buffer)
		f.addBlocks(&call.Recv, call.Varying)
		f.add(call.Root)
		return f.call(either(call.Varying, gatherv, gather))
	case engine.Scatter:
		f.addBlocks(&call.Send, call.Varying)
		f.addBuffer(call.Recv.Buffer)
		f.add(call.Root)
		return f.call(either(call.Varying, scatterv, scatter))
	case engine.Allgather:
		send := call.Send.Buffer
		if varying && !send.InPlace() {
			// Open MPI picks its algorithm by the size of the send type, and hangs if the ranks pick differently.
			send.CopyTo(call.Recv.Block(f.comm.rank))
			send = engine.InPlace.Buffer
		}
		f.addBuffer(send)
		f.addBlocks(&call.Recv, varying)
		return f.call(either(varying, allgatherv, allgather))
	case engine.Alltoall:
		if call.Recv.List != nil {
			f.addList(f.outgoing(call), int(abi.FirstValid))
			f.addList(call.Recv.List, 2*int(abi.FirstValid))
			return f.call(alltoallw)
		}
		f.addBlocks(&call.Send, varying)
		f.addBlocks(&call.Recv, varying)
		return f.call(either(varying, alltoallv, alltoall))
	}
	return f.reduce(call)
}

func either(condition bool, yes, no function) function {
	if condition {
		return yes
	}
	return no
}

// bcast sends plain bytes, because pipelined broadcasts cut their data by the size of each rank's own type.
func (f *forwarding) bcast(buf datatype.Buffer, root int) error {
	if !buf.Type.Plain || buf.Size() > 1<<30 && buf.Type != datatype.Byte {
		whole := buf
		flat, inOnePiece := buf.Flat()
		if buf = (datatype.Buffer{Addr: flat.Addr, Count: whole.Size(), Type: datatype.Byte}); !inOnePiece {
			if f.comm.rank != root {
				f.after = append(f.after, func() { buf.CopyTo(whole) })
			}
			if buf = f.spare(whole.Size()).Buffer(); f.comm.rank == root {
				whole.CopyTo(buf)
			}
		}
	}
	f.addBuffer(buf)
	f.add(root)
	return f.call(bcast)
}

func (f *forwarding) address(buf datatype.Buffer) int {
	if buf.InPlace() {
		return f.engine.inPlace
	}
	return int(buf.Addr)
}

func (f *forwarding) addBuffer(buf datatype.Buffer) {
	count, t := 0, f.engine.byteType
	if buf.Type != nil {
		count, t = f.engine.describe(buf)
	}
	f.add(f.address(buf), count, t)
}

func (f *forwarding) addBlocks(blocks *datatype.Blocks, varying bool) {
	switch {
	case !varying:
		f.addBuffer(blocks.Buffer)
	case blocks.Counts == nil:
		f.add(f.address(blocks.Buffer), 0, 0, f.engine.byteType)
	default:
		pin := f.pinner()
		f.add(int(blocks.Addr), lend(pin, narrow(blocks.Counts)), lend(pin, narrow(blocks.Displs)), f.engine.twin(blocks.Type))
	}
}

// narrow gives counts or displacements as the C ints that the site's MPI takes.
func narrow(values []int) []int32 {
	ints := make([]int32, len(values))
	for i, value := range values {
		ints[i] = int32(value)
	}
	return ints
}

// outgoing copies the blocks of a call in place, where MPICH 4.0 fails if they differ in size.
func (f *forwarding) outgoing(call *engine.Collective) (blocks []datatype.Buffer) {
	if !call.Send.InPlace() {
		return call.Send.List
	}
	for _, block := range call.Recv.List {
		blocks = append(blocks, f.spare(block.Size()).Buffer())
		block.CopyTo(blocks[len(blocks)-1])
	}
	return blocks
}

// addList puts each block's address in a type, since displacements have 32 bits. The two bases differ, or MPI sees one buffer.
func (f *forwarding) addList(blocks []datatype.Buffer, base int) {
	e, pin, b := f.engine, f.pinner(), &builder{engine: f.engine}
	counts, types := make([]int32, f.comm.size), slices.Repeat([]int{e.byteType}, f.comm.size)
	for rank, block := range blocks {
		if count, t := e.describe(block); count > 0 {
			counts[rank], types[rank] = 1, b.List(1, func(int) (int, int, int) { return t, count, int(block.Addr) - base })
			e.change(typeCommit, types[rank])
		}
	}
	f.after = append(f.after, b.release)
	f.add(base, lend(pin, counts), lend(pin, make([]int32, f.comm.size)), e.lendHandles(pin, types))
}
