package site

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// The other end of a message may know nothing of GPUs, so the site's MPI gets a whole copy in ordinary host memory.

// takesDevice tells whether the site's MPI can be given a buffer as it is. It packs gaps piece by piece, so those are copied too.
func (e *Engine) takesDevice(buf datatype.Buffer) bool { return buf.Type.Plain && e.cudaAware() }

func (e *Engine) askCUDAAware() bool {
	if e.options.CUDAAware != nil {
		return *e.options.CUDAAware
	}
	return e.queryCUDA != 0 && int32(invoke(e.queryCUDA, &arguments{})) == 1
}

func (e *Engine) needsCopy(buf datatype.Buffer) bool { return buf.Device != nil && !e.takesDevice(buf) }

func sendCopy(buf datatype.Buffer, start func(datatype.Buffer) engine.Request) engine.Request {
	copied := datatype.Snapshot(buf)
	return engine.After(start(copied.Buffer()), copied.Release)
}

func receiveCopy(buf datatype.Buffer, start func(datatype.Buffer) engine.Request) engine.Request {
	copied := datatype.NewSpare(buf.Size())
	return &engine.Then{Request: start(copied.Like(buf)), Finish: func(got engine.Status, err error) (engine.Status, error) {
		buf.Unpack(copied.Bytes[:got.Bytes], 0)
		copied.Release()
		return got, err
	}}
}

// onHost replaces a collective's GPU buffers. The site's MPI keeps only those of blocking calls that move data,
// since it would run our kernels, or its own on the host, on the others.
func (f *forwarding) onHost(call *engine.Collective) *engine.Collective {
	copied, kind, isRoot := *call, call.Kind, f.comm.rank == call.Root
	mayKeep := f.nonblocking == 0 && call.Op.Handle == 0
	sendBlocks, recvBlocks := 1, 1
	if kind == engine.Scatter || kind == engine.Alltoall || kind == engine.ReduceScatter {
		sendBlocks = f.comm.size
	}
	if kind == engine.Gather || kind == engine.Alltoall || kind == engine.Allgather {
		recvBlocks = f.comm.size
	}
	broadcasts := kind == engine.Bcast && isRoot
	if kind == engine.Reduce && !isRoot {
		copied.Recv = datatype.Blocks{}
	}
	f.copyBlocks(&copied.Send, sendBlocks, mayKeep, true, false)
	f.copyBlocks(&copied.Recv, recvBlocks, mayKeep, broadcasts || call.Send.InPlace(), !broadcasts)
	return &copied
}

func (f *forwarding) copyBlocks(blocks *datatype.Blocks, count int, mayKeep, read, written bool) {
	if !blocks.OnDevice() || mayKeep && blocks.List == nil && f.engine.takesDevice(blocks.Buffer) {
		return
	}
	original, total := *blocks, 0
	for i := range count {
		total += original.Block(i).Size()
	}
	memory := datatype.NewSpare(total)
	*blocks = datatype.Blocks{Buffer: memory.Like(original.Buffer), Counts: original.Counts}
	pieces, at, elements := make([]datatype.Buffer, count), 0, 0
	for i := range pieces {
		block := original.Block(i)
		pieces[i] = memory.Buffer().Part(at, block.Size())
		if blocks.Counts != nil {
			blocks.Displs = append(blocks.Displs, elements)
		}
		if at, elements = at+block.Size(), elements+block.Count; read {
			block.CopyTo(pieces[i])
		}
	}
	if original.List != nil {
		blocks.List = pieces
	}
	targets := make([]datatype.Buffer, count)
	for i := range targets {
		targets[i] = original.Block(i)
	}
	f.after = append(f.after, func() {
		for i := 0; written && i < count; i++ {
			pieces[i].CopyTo(targets[i])
		}
		memory.Release()
	})
}
