package site

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// The other end of a message may know nothing of GPUs, so the site's MPI gets a whole copy in ordinary host memory.

// takesDevice tells whether the site's MPI can be given a GPU buffer as it is.
// It would pack one with gaps piece by piece, so those are copied too.
func (e *Engine) takesDevice(buf datatype.Buffer) bool { return buf.Type.Plain && e.cudaAware() }

// askCUDAAware also needs peer access. When each rank sees its GPU as device 0, Open MPI's smcuda and libfabric
// take two GPUs for one, skip their own test of peer access, and abort if there is none.
func (e *Engine) askCUDAAware() bool {
	if e.options.CUDAAware != nil {
		return *e.options.CUDAAware
	}
	query := e.find("MPIX_Query_cuda_support")
	if query == 0 || int32(invoke(query, &arguments{})) != 1 {
		return false
	}
	return e.options.PeerAccess()
}

func (e *Engine) needsCopy(buf datatype.Buffer) bool { return buf.Device != nil && !e.takesDevice(buf) }

func sendCopy(buf datatype.Buffer, start func(datatype.Buffer) engine.Request) engine.Request {
	copied := datatype.Snapshot(buf)
	return engine.After(start(copied.Buffer()), copied.Release)
}

func receiveCopy(buf datatype.Buffer, start func(datatype.Buffer) engine.Request) engine.Request {
	copied := datatype.NewSpare(buf.Size())
	unpack := func(got engine.Status, err error) (engine.Status, error) {
		buf.Unpack(copied.Bytes[:got.Bytes], 0)
		copied.Release()
		return got, err
	}
	return &engine.Then{Request: start(copied.Like(buf)), Finish: unpack}
}

// use is what a collective does with a buffer.
type use struct{ read, written bool }

var (
	onlyRead    = use{read: true}
	onlyWritten = use{written: true}
)

// recvUse is what this rank's call does with its Recv.
func (f *forwarding) recvUse(call *engine.Collective) use {
	if call.Kind == engine.Bcast && f.comm.rank == call.Root {
		return onlyRead
	}
	return use{read: call.Send.InPlace(), written: true}
}

// onHost replaces a collective's GPU buffers. The site's MPI keeps only those of blocking calls that move data,
// since it would run our kernels, or its own on the host, on the others.
func (f *forwarding) onHost(call *engine.Collective) *engine.Collective {
	mustCopy := func(blocks *datatype.Blocks) bool {
		mayKeep := !f.nonblocking && call.Op.Handle == 0 && blocks.List == nil
		return blocks.OnDevice() && (!mayKeep || !f.engine.takesDevice(blocks.Buffer))
	}
	sendBlocks, recvBlocks := 1, 1
	switch call.Kind {
	case engine.Scatter, engine.ReduceScatter:
		sendBlocks = f.comm.size
	case engine.Gather, engine.Allgather:
		recvBlocks = f.comm.size
	case engine.Alltoall:
		sendBlocks, recvBlocks = f.comm.size, f.comm.size
	}
	copied := *call
	if call.Kind == engine.Reduce && f.comm.rank != call.Root {
		copied.Recv = datatype.Blocks{}
	}
	if mustCopy(&copied.Send) {
		copied.Send = f.stage(&copied.Send, sendBlocks, onlyRead)
	}
	if mustCopy(&copied.Recv) {
		copied.Recv = f.stage(&copied.Recv, recvBlocks, f.recvUse(call))
	}
	return &copied
}

// stage gives blocks of the same sizes that follow each other in host memory, without gaps.
// They are filled now if they are read, and copied back at the end if they are written.
func (f *forwarding) stage(blocks *datatype.Blocks, count int, u use) datatype.Blocks {
	originals := make([]datatype.Buffer, count)
	total := 0
	for i := range originals {
		originals[i] = blocks.Block(i)
		total += originals[i].Size()
	}
	memory := datatype.NewSpare(total)
	staged := datatype.Blocks{Buffer: memory.Buffer(), Counts: blocks.Counts}
	if blocks.List == nil {
		staged.Buffer = memory.Like(blocks.Buffer)
	}
	copies := make([]datatype.Buffer, count)
	offset, displacement := 0, 0
	for i, original := range originals {
		copies[i] = memory.Buffer().Part(offset, original.Size())
		if u.read {
			original.CopyTo(copies[i])
		}
		if blocks.Counts != nil {
			staged.Displs = append(staged.Displs, displacement)
		}
		offset += original.Size()
		displacement += original.Count
	}
	if blocks.List != nil {
		staged.List = copies
	}
	f.then(func() {
		if u.written {
			for i, original := range originals {
				copies[i].CopyTo(original)
			}
		}
		memory.Release()
	})
	return staged
}
