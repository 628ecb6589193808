package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
)

// These are the checks of the collectives that combine data. The engine gets their buffers as plain memory.

// operands is the arguments that every reduction has, before they are checked.
type operands struct {
	sendbuf, recvbuf abi.Addr
	count            int
	datatype         abi.Datatype
	op               abi.Op
}

// Reduce checks a reduction to a root.
func (cs *Collectives) Reduce(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op,
	root int, comm abi.Comm,
) Checked {
	var same repeat
	same.setReduction(engine.Reduce, root, count, t, op)
	if c := cs.repeated(comm, &same, sendbuf, recvbuf); c != nil {
		return Checked{collective: c}
	}
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Reduce, root)
	part := a.root(root)
	given := operands{sendbuf: sendbuf, recvbuf: recvbuf, count: count, datatype: t, op: op}
	return a.reduction(c, &given, part.contributes, part.isRoot).remember(&same, 1, 1)
}

// Allreduce checks a reduction to every rank.
func (cs *Collectives) Allreduce(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op,
	comm abi.Comm,
) Checked {
	var same repeat
	same.setReduction(engine.Allreduce, 0, count, t, op)
	if c := cs.repeated(comm, &same, sendbuf, recvbuf); c != nil {
		return Checked{collective: c}
	}
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.Allreduce, 0)
	given := operands{sendbuf: sendbuf, recvbuf: recvbuf, count: count, datatype: t, op: op}
	return a.reduction(c, &given, true, true).remember(&same, 1, 1)
}

// sumIntegers adds up the ranks' 64-bit integers in place.
func (cs *Collectives) sumIntegers(values abi.Addr, count int, comm abi.Comm) error {
	return cs.Allreduce(abi.InPlace, values, count, abi.TypeInt64T, abi.OpSum, comm).Run()
}

// Scan checks an inclusive prefix reduction.
func (cs *Collectives) Scan(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	a.intra()
	c := a.begin(engine.Scan, 0)
	given := operands{sendbuf: sendbuf, recvbuf: recvbuf, count: count, datatype: t, op: op}
	return a.reduction(c, &given, true, true)
}

// Exscan checks an exclusive prefix reduction, which gives the first rank nothing.
func (cs *Collectives) Exscan(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op, comm abi.Comm) Checked {
	a := cs.calls.checkCollective(comm)
	a.intra()
	c := a.begin(engine.Exscan, 0)
	given := operands{sendbuf: sendbuf, recvbuf: recvbuf, count: count, datatype: t, op: op}
	receives := a.comm.rank > 0
	if !receives {
		given.sendbuf = a.inputOf(&given)
	}
	return a.reduction(c, &given, true, receives)
}

// inputOf is where a reduction's input lies, on a rank that may work in place.
func (a *checker) inputOf(given *operands) abi.Addr {
	if a.inPlace(given.sendbuf) {
		return given.recvbuf
	}
	return given.sendbuf
}

// reduction checks the buffers that this rank uses, of a call whose input and output are alike.
func (a *checker) reduction(c *collective, given *operands, sends, receives bool) Checked {
	if a.err != nil || !sends && !receives {
		return a.checked(c)
	}
	call := &c.call
	input := given.sendbuf
	if receives {
		call.Recv.Buffer = a.buffer(result, given.recvbuf, given.count, given.datatype)
		input = a.inputOf(given)
	}
	if sends {
		call.Send.Buffer = a.buffer(operand, input, given.count, given.datatype)
	}
	// A buffer that this rank ignores is empty, and has the other's type.
	if !sends {
		call.Send.Type = call.Recv.Type
	}
	if !receives {
		call.Recv.Type = call.Send.Type
	}
	c.inputs = call.Send.Count
	return a.combining(c, given)
}

// ReduceScatterBlock checks a reduction of which each rank gets an equal share.
func (cs *Collectives) ReduceScatterBlock(sendbuf, recvbuf abi.Addr, count int, t abi.Datatype, op abi.Op,
	comm abi.Comm,
) Checked {
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.ReduceScatter, 0)
	if c == nil {
		return a.checked(nil)
	}
	given := operands{sendbuf: sendbuf, recvbuf: recvbuf, count: count, datatype: t, op: op}
	c.inputs = count * a.comm.size
	return a.reduceScatter(c, &given, count)
}

// ReduceScatter checks a reduction of which each rank gets the next so many elements.
func (cs *Collectives) ReduceScatter(sendbuf, recvbuf abi.Addr, recvcounts abi.Counts, t abi.Datatype, op abi.Op,
	comm abi.Comm,
) Checked {
	a := cs.calls.checkCollective(comm)
	c := a.begin(engine.ReduceScatter, 0)
	if c == nil {
		return a.checked(nil)
	}
	counts := a.numbers(c, "recvcounts", recvcounts, a.comm.size)
	noneNegative(&a, "recvcounts", counts)
	if a.err != nil {
		return a.checked(nil)
	}
	start := len(c.numbers)
	for _, count := range counts {
		c.numbers = append(c.numbers, c.inputs)
		c.inputs += count
	}
	c.call.Send.Counts = counts
	c.call.Send.Displs = c.numbers[start:]
	given := operands{sendbuf: sendbuf, recvbuf: recvbuf, count: counts[a.comm.rank], datatype: t, op: op}
	return a.reduceScatter(c, &given, slices.Max(counts))
}

// reduceScatter checks the buffers. The given count is this rank's share.
func (a *checker) reduceScatter(c *collective, given *operands, largestShare int) Checked {
	c.call.Send.Buffer = a.buffer(scattered, a.inputOf(given), largestShare, given.datatype)
	a.fits(scattered, c.call.Send.Buffer, a.comm.size)
	a.within(operand, c.call.Send.Part(0, c.inputs))
	c.call.Recv.Buffer = a.buffer(ownShare, given.recvbuf, given.count, given.datatype)
	return a.combining(c, given)
}

// combining checks a reduction's operation, and decides how the engine is to get plain memory.
func (a *checker) combining(c *collective, given *operands) Checked {
	call := &c.call
	t := call.Send.Type
	call.Op = a.op(given.op, call.Send.Part(0, max(call.Send.Count, call.Recv.Count)))
	if a.err != nil {
		return a.checked(nil)
	}
	// The engine takes an input that starts where the output does, but no other overlap.
	shifted := false
	if given.sendbuf != abi.InPlace && overlap(call.Send.Part(0, c.inputs), call.Recv.Buffer) {
		a.adviseInPlace(call.Send.Buffer, call.Recv.Buffer, c.inPlaceRemedy())
		shifted = call.Send.Addr != call.Recv.Addr
	}
	onHost := call.Send.Device == nil && call.Recv.Device == nil
	switch {
	case t.Plain && !shifted && (call.Op.Own || t.Base.Plain):
		c.staging = unstaged
	case t.Predefined() && !t.Plain && !call.Op.Own && onHost:
		// A pair with padding, such as RYK_DOUBLE_INT, is combined where it lies, padding and all.
		call.Send.Type = t.Image()
		call.Recv.Type = t.Image()
	default:
		c.staging = operandsPacked
	}
	return a.checked(c)
}
