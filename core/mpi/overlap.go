package mpi

import (
	"cmp"
	"slices"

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
	if a.err != nil || send.Type == nil || recv.Type == nil || send.InPlace() || recv.InPlace() {
		return
	}
	cs := &a.calls.Collectives
	cs.inputs = appendRuns(cs.inputs[:0], send, sendBlocks)
	cs.outputs = appendRuns(cs.outputs[:0], recv, recvBlocks)
	if in, out, found := firstOverlap(cs.inputs, cs.outputs); found {
		a.adviseInPlace(in.buffer(), out.buffer(), c.inPlaceRemedy())
		c.staging = inputCopied
		c.inputs = send.Count * sendBlocks
	}
}

// run is some bytes of memory that follow each other.
type run struct{ start, end abi.Addr }

func (r run) buffer() datatype.Buffer {
	return datatype.Buffer{Addr: r.start, Count: int(r.end - r.start), Type: datatype.Byte}
}

// appendRuns adds the memory of so many blocks. It leaves out those with gaps, and joins those that follow each other.
func appendRuns(runs []run, blocks *datatype.Blocks, count int) []run {
	if blocks.Uniform() {
		return appendRun(runs, blocks.Part(0, blocks.Count*count))
	}
	for rank := range count {
		runs = appendRun(runs, blocks.Block(rank))
	}
	return runs
}

func appendRun(runs []run, block datatype.Buffer) []run {
	if block.Size() == 0 || !block.Type.Plain {
		return runs
	}
	end := block.Addr + abi.Addr(block.Size())
	if last := len(runs) - 1; last >= 0 && runs[last].end == block.Addr {
		runs[last].end = end
		return runs
	}
	return append(runs, run{start: block.Addr, end: end})
}

// firstOverlap finds an input and an output that share a byte. It sorts both lists.
func firstOverlap(inputs, outputs []run) (in, out run, found bool) {
	byStart := func(a, b run) int { return cmp.Compare(a.start, b.start) }
	if len(inputs) > 1 || len(outputs) > 1 {
		slices.SortFunc(inputs, byStart)
		slices.SortFunc(outputs, byStart)
	}
	for len(inputs) > 0 && len(outputs) > 0 {
		switch {
		case inputs[0].end <= outputs[0].start:
			inputs = inputs[1:]
		case outputs[0].end <= inputs[0].start:
			outputs = outputs[1:]
		default:
			return inputs[0], outputs[0], true
		}
	}
	return run{}, run{}, false
}
