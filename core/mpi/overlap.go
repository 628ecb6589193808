package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// MPI forbids a call's input and output to overlap, and programs do it. They get advice, and from a copy they get
// the result that they meant.

// overlap does not compare buffers with gaps, which may be interleaved.
func overlap(a, b datatype.Buffer) bool {
	return a.Addr < b.Addr+abi.Addr(b.Size()) && b.Addr < a.Addr+abi.Addr(a.Size()) &&
		a.Type.Plain && b.Type.Plain && a.Size() > 0 && b.Size() > 0
}

// adviseOfOverlap names the two buffers as the call does.
func (a *checker) adviseOfOverlap(names string, in, out datatype.Buffer, remedy string) {
	checks := a.calls.host.Checks
	if !checks.WouldWarn(shm.AboutOverlap) {
		return
	}
	if in.Addr != out.Addr {
		remedy += "; if they are different variables, the count or the datatype is too large for one of them"
	}
	problem := fault.New(abi.ErrBuffer, "%s overlap, which MPI forbids and other MPIs may get wrong", names).
		Fix("%s", remedy)
	err := checks.WarnOrFail(shm.AboutOverlap, problem)
	a.note(err)
}

func (a *checker) adviseInPlace(in, out datatype.Buffer, remedy string) {
	a.adviseOfOverlap("sendbuf and recvbuf", in, out, remedy)
}

// inPlaceRemedy is the advice for a collective whose buffers overlap.
func (c *collective) inPlaceRemedy() string {
	switch {
	case c.comm.isInter():
		return "pass two buffers; no collective works in place on an intercommunicator"
	case c.call.Kind.Reduces():
		return "pass RYK_IN_PLACE as sendbuf, with the input in recvbuf"
	case c.call.Kind == engine.Scatter:
		return "pass RYK_IN_PLACE as recvbuf on the root"
	}
	return "pass RYK_IN_PLACE as sendbuf, with this rank's input where its result goes"
}

// separate has a collective copy its input if that overlaps its output. The buffers have so many blocks.
func (a *checker) separate(c *collective, sendBlocks, recvBlocks int) {
	send := &c.call.Send
	recv := &c.call.Recv
	if a.err != nil || send.Type == nil || recv.Type == nil || !send.Uniform() {
		return
	}
	in := send.Part(0, send.Count*sendBlocks)
	out := recv.Part(0, recv.Count*recvBlocks)
	if recv.Counts != nil && !c.comm.isInter() {
		out = recv.Block(c.comm.rank)
	}
	if overlap(in, out) {
		a.adviseInPlace(in, out, c.inPlaceRemedy())
		c.staging = inputCopied
		c.inputs = in.Count
	}
}
