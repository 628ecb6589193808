package local

import (
	"fmt"

	"rankyoke/core/abi"
	"rankyoke/core/engine"
	"rankyoke/core/fault"
)

// callKind is an engine.Kind, or one of the engine's own calls.
type callKind = engine.Kind

const (
	splitCall callKind = engine.Scatter + 1 + iota
	finalizeCall
)

var callNames = [...]string{
	"ryk_barrier", "ryk_bcast", "ryk_reduce", "ryk_allreduce", "ryk_scan", "ryk_exscan", "ryk_reduce_scatter",
	"ryk_allgather", "ryk_alltoall", "ryk_gather", "ryk_scatter", "a call that makes a communicator", "ryk_finalize",
}

// signature is what the ranks of a collective must agree on. It travels in the cache line that they read anyway.
type signature struct {
	what  uint64 // kind<<48 | root<<32 | op
	bytes int
}

const (
	noRoot = 0xffff
	// ownOp stands for every operation of the program's, whose handles differ between ranks.
	ownOp abi.Op = 1
)

func (c *comm) enter(kind callKind, bytes, root int, op abi.Op) {
	if op >= abi.Op(abi.FirstValid) {
		op = ownOp
	}
	c.call = signature{uint64(kind)<<48 | uint64(root)<<32 | uint64(uint32(op)), bytes}
}

func (c *comm) enterCall(call *engine.Collective) {
	size, root := call.Recv.Largest(), noRoot
	if call.Op.Handle != 0 {
		size = call.Send.Largest()
	}
	if call.Kind == engine.Bcast || call.Kind == engine.Reduce {
		root = call.Root
	}
	c.enter(call.Kind, size, root, call.Op.Handle)
}

func (s signature) String() string {
	text := callNames[s.what>>48]
	if kind := callKind(s.what >> 48); kind != engine.Barrier && kind < splitCall {
		text += fmt.Sprintf(" of %d bytes", s.bytes)
	}
	if op := abi.Op(uint32(s.what)); op == ownOp {
		text += " with an operation of the program's"
	} else if op != 0 {
		text += " with " + abi.Name(op)
	}
	if root := uint16(s.what >> 32); root != noRoot {
		text += fmt.Sprintf(" at root %d", root)
	}
	return text
}

func (c *comm) disagreement(rank int, theirs signature) error {
	return fault.New(abi.ErrNotSame, "the ranks of a communicator disagree: its rank %d is in %v, but its rank %d is in %v", c.rank, c.call, rank, theirs).
		Fix("make every rank call the same collectives in the same order, with the same size, root and operation")
}
