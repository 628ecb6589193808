package engine

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// Kinds that only a Description has.
const (
	Construct Kind = Scatter + 1 + iota
	Finalize
)

var kindNames = [...]string{
	"ryk_barrier", "ryk_bcast", "ryk_reduce", "ryk_allreduce", "ryk_scan", "ryk_exscan", "ryk_reduce_scatter",
	"ryk_allgather", "ryk_alltoall", "ryk_gather", "ryk_scatter", "ryk_comm_dup or ryk_comm_split", "ryk_finalize",
}

// Description is what the ranks of a collective must agree on. It holds no pointer, and fits in registers.
type Description struct {
	// what holds, from its lowest byte: the kind, the operation, two for the root, the arithmetic, and whether it is nonblocking.
	what uint64
	// Bytes is 0 where only the two ends of each block know its size.
	Bytes int
	// counts is a hash of those of a v form.
	counts uint32
	// Type may differ where that changes no result.
	Type datatype.Signature
}

const (
	// ownOp stands for every operation of the program's, whose handles differ between ranks.
	ownOp       abi.Op = 1
	nonblocking        = 1 << 48
	golden             = 0x9e3779b97f4a7c15
)

// Plainly describes a call that has no arguments to agree on.
func Plainly(kind Kind) Description { return Description{what: uint64(kind)} }

// Describe a blocking call.
func (call *Collective) Describe() Description {
	d, blocks := Description{what: uint64(call.Kind) | uint64(uint16(call.Root))<<16}, &call.Recv
	switch {
	case call.Op.Own:
		d.what, blocks = d.what|uint64(ownOp)<<8, &call.Send
	case call.Op.Handle != 0:
		d.what, blocks = d.what|uint64(call.Op.Handle)<<8|arithmetic(call.Op.Handle, call.Send.Type.Base)<<32, &call.Send
	case call.Kind == Barrier, call.Kind >= Gather, call.Kind == Alltoall && !blocks.Uniform():
		return d
	}
	if d.Bytes = blocks.Size(); blocks.Counts != nil {
		d.Bytes, d.counts = blocks.Largest(), hashCounts(blocks)
	}
	if d.Bytes == 0 {
		d.what &^= 0xffff << 32
	}
	d.Type = blocks.Type.Signature(d.Bytes)
	return d
}

// arithmetic is the same for two types if an operation does the same to their bits.
func arithmetic(op abi.Op, base *datatype.Type) uint64 {
	family := base.Family
	if family <= datatype.Unsigned && op != abi.OpMin && op != abi.OpMax {
		family = datatype.Signed
	}
	return uint64(family)<<8 | uint64(base.Extent)
}

// hashCounts is 0 for equal blocks, as in the plain form.
func hashCounts(blocks *datatype.Blocks) (hash uint32) {
	for _, count := range blocks.Counts {
		hash = hash*0x9e3779b1 + uint32((count-blocks.Counts[0])*blocks.Type.Size)
	}
	return hash
}

// Nonblocking is the same call, started. MPI does not let it match the blocking form.
func (d Description) Nonblocking() Description {
	d.what |= nonblocking
	return d
}

// Kind is the call's.
func (d Description) Kind() Kind { return Kind(d.what) }

// After gives the hash of a series of calls from that of the earlier ones.
func (d Description) After(earlier uint64) uint64 {
	hash := ((earlier^d.what)*golden ^ uint64(d.Bytes) ^ uint64(d.counts)<<32) * golden
	return hash ^ hash>>32
}

func (d Description) String() string {
	kind := d.Kind()
	text := kindNames[kind]
	if d.what&nonblocking != 0 {
		text = "ryk_i" + text[len("ryk_"):]
	}
	if kind != Barrier && kind < Alltoall || d.Bytes > 0 {
		text += fmt.Sprintf(" of %d bytes", d.Bytes)
	}
	if op := abi.Op(uint8(d.what >> 8)); op == ownOp {
		text += " with an operation of the program's"
	} else if op != 0 {
		text += " with " + abi.Name(op)
	}
	if d.Type.Basic() != nil {
		text += fmt.Sprint(" on ", d.Type)
	}
	if kind == Bcast || kind == Reduce || kind == Gather || kind == Scatter {
		text += fmt.Sprintf(" at root %d", uint16(d.what>>16))
	}
	return text
}

// Disagreement words two ranks' calls that should have been the same.
func Disagreement(rank int, own Description, other int, theirs Description) (cause, remedy string) {
	if other < rank {
		return Disagreement(other, theirs, rank, own)
	}
	cause = fmt.Sprintf("the ranks of a communicator disagree: its rank %d called %v, but its rank %d called %v", rank, own, other, theirs)
	switch {
	case own.Kind() != theirs.Kind():
		return cause + ", which is a deadlock", "call each collective on every rank, in the same order; one of these two has probably skipped a call, or finalized early"
	case own.String() == theirs.String():
		return cause + " with other counts", "pass the same array of counts on every rank"
	}
	return cause, "pass the same size, datatype, root and operation on every rank"
}
