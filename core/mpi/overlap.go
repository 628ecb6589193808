package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// MPI forbids a call's input and output to overlap, and programs do it. They get advice, and the result that they meant, from a copy.
// Buffers with gaps may be interleaved, and are not compared.

func overlap(a, b datatype.Buffer) bool {
	return a.Addr < b.Addr+abi.Addr(b.Size()) && b.Addr < a.Addr+abi.Addr(a.Size()) && a.Type.Plain && b.Type.Plain && a.Size() > 0 && b.Size() > 0
}

func (a *checker) adviseInPlace(in, out datatype.Buffer, remedy string) {
	if checks := a.calls.host.Checks; checks.WouldWarn(shm.AboutOverlap) {
		if in.Addr != out.Addr {
			remedy += "; if they are different variables, the count or the datatype is too large for one of them"
		}
		a.note(checks.WarnOrFail(shm.AboutOverlap, fault.New(abi.ErrBuffer, "sendbuf and recvbuf overlap, which MPI forbids and other MPIs may get wrong").Fix("%s", remedy)))
	}
}

// separate gives a collective a copy of its input if that overlaps its output. The result is to be released afterwards.
func (a *checker) separate(send *datatype.Blocks, sendBlocks int, recv *datatype.Blocks, recvBlocks int) *datatype.Spare {
	if a.err != nil || send.Type == nil || recv.Type == nil || !send.Uniform() {
		return nil
	}
	in, out := send.Part(0, send.Count*sendBlocks), recv.Part(0, recv.Count*recvBlocks)
	if recv.Counts != nil {
		out = recv.Block(a.comm.rank)
	}
	if !overlap(in, out) {
		return nil
	}
	if a.comm.call.Kind == engine.Scatter {
		a.adviseInPlace(in, out, "pass RYK_IN_PLACE as recvbuf on the root")
	} else {
		a.adviseInPlace(in, out, "pass RYK_IN_PLACE as sendbuf, with this rank's input where its result goes")
	}
	copied := datatype.Snapshot(in)
	send.Buffer = copied.As(send.Count, send.Type)
	return copied
}

// launchApart is launch, with so many blocks in each buffer.
func (a *checker) launchApart(same repeat, sendBlocks, recvBlocks int, request abi.Ptr[abi.Request]) error {
	c := a.comm
	copied := a.separate(&c.call.Send, sendBlocks, &c.call.Recv, recvBlocks)
	if copied == nil {
		return a.remember(same, sendBlocks, recvBlocks, request, a.launch(request))
	}
	return a.launchThen(copied.Release, request)
}
