package engine

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// Description is what the ranks of a collective must agree on. It holds no pointer, and fits in registers.
type Description struct {
	// what packs the kind and the fields that are listed below.
	what uint64
	// Bytes is 0 where only the two ends of each block know its size.
	Bytes int
	// counts is a hash of those of a v form.
	counts uint32
	// Type may differ where that changes no result.
	Type datatype.Signature
}

// The fields of a Description's first word.
const (
	kindMask        = 1<<6 - 1
	stepBit         = 1 << 6
	nonblockingBit  = 1 << 7
	opShift         = 8
	arithmeticShift = 16
	arithmeticMask  = 0xffff << arithmeticShift
	rootShift       = 32
)

// ownOp stands for every operation of the program's, whose handles differ between ranks.
const ownOp abi.Op = 1

// HashMultiplier is 2^64 divided by the golden ratio. Multiplying by it spreads the bits of a hash.
const HashMultiplier = 0x9e3779b97f4a7c15

// Plainly describes a call that has no arguments to agree on.
func Plainly(kind Kind) Description { return Description{what: uint64(kind)} }

// Describe describes the blocking form of a call.
func (call *Collective) Describe() Description {
	if call.Step {
		return Description{what: uint64(call.PartOf) | stepBit}
	}
	d := Description{what: uint64(call.Kind) | uint64(call.Root)<<rootShift}
	blocks := &call.Recv
	switch {
	case call.Op.Own:
		d.what |= uint64(ownOp) << opShift
		blocks = &call.Send
	case call.Op.Handle != 0:
		d.what |= uint64(call.Op.Handle)<<opShift | arithmetic(call.Op.Handle, call.Send.Type.Base)<<arithmeticShift
		blocks = &call.Send
	case !call.SizesAreKnownToAll():
		return d
	}
	d.Bytes = blocks.Size()
	if blocks.Counts != nil {
		d.Bytes = blocks.Largest()
		d.counts = hashCounts(blocks)
	}
	if d.Bytes == 0 {
		d.what &^= arithmeticMask
	}
	d.Type = blocks.Type.Signature(d.Bytes)
	return d
}

// arithmetic is the same for two types if an operation does the same to their bits.
func arithmetic(op abi.Op, base *datatype.Type) uint64 {
	family := base.Family
	switch family {
	case datatype.Opaque, datatype.Bits, datatype.Logical, datatype.Unsigned:
		// Only a comparison looks at the sign.
		if op != abi.OpMin && op != abi.OpMax {
			family = datatype.Signed
		}
	}
	return uint64(family)<<8 | uint64(base.Extent)
}

// hashCounts is 0 for equal blocks, as in the plain form.
func hashCounts(blocks *datatype.Blocks) uint32 {
	var hash uint64
	for _, count := range blocks.Counts {
		excess := (count - blocks.Counts[0]) * blocks.Type.Size
		hash = (hash + uint64(excess)) * HashMultiplier
	}
	return uint32(hash >> 32)
}

// Nonblocking is the same call, started. MPI does not let it match the blocking form.
func (d Description) Nonblocking() Description {
	d.what |= nonblockingBit
	return d
}

// IsNonblocking tells whether the description came from Nonblocking.
func (d Description) IsNonblocking() bool { return d.what&nonblockingBit != 0 }

// Kind is the call's.
func (d Description) Kind() Kind { return Kind(d.what & kindMask) }

// After gives the hash of a series of calls from that of the earlier ones.
func (d Description) After(earlier uint64) uint64 {
	hash := ((earlier^d.what)*HashMultiplier ^ uint64(d.Bytes) ^ uint64(d.counts)<<32) * HashMultiplier
	return hash ^ hash>>32
}

// String words the call for a report, as in "ryk_bcast of 8 bytes on RYK_DOUBLE at root 0".
func (d Description) String() string {
	kind := d.Kind()
	text := "ryk_" + kindNames[kind]
	if d.what&nonblockingBit != 0 {
		text = "ryk_i" + kindNames[kind]
	}
	if d.what&stepBit != 0 {
		return text
	}
	if d.Bytes > 0 || kind == Bcast || kind == Allgather || kind.Reduces() {
		text += fmt.Sprintf(" of %d bytes", d.Bytes)
	}
	if op := abi.Op(uint8(d.what >> opShift)); op == ownOp {
		text += " with an operation of the program's"
	} else if op != 0 {
		text += " with " + abi.Name(op)
	}
	if d.Type.Basic() != nil {
		text += fmt.Sprint(" on ", d.Type)
	}
	if kind.HasRoot() {
		text += fmt.Sprintf(" at root %d", int32(d.what>>rootShift))
	}
	return text
}

// Disagreement words two ranks' calls that should have been the same.
func Disagreement(rank int, own Description, other int, theirs Description) (cause, remedy string) {
	if other < rank {
		return Disagreement(other, theirs, rank, own)
	}
	cause = fmt.Sprintf("the ranks of a communicator disagree: its rank %d called %v, but its rank %d called %v",
		rank, own, other, theirs)
	switch {
	case own.Kind() != theirs.Kind():
		return cause + ", which is a deadlock", "call each collective on every rank, in the same order; " +
			"one of these two has probably skipped a call, or finalized early"
	case own.what&nonblockingBit != theirs.what&nonblockingBit:
		return cause, "use the blocking form on every rank, or the nonblocking form on every rank"
	case own.String() == theirs.String():
		return cause + " with other counts", "pass the same array of counts on every rank"
	}
	return cause, "pass the same size, datatype, root and operation on every rank"
}
