package engine

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
)

// Checks decides what becomes of a program that bends a rule.
type Checks struct {
	// Lenient says nothing where the job can go on, and Strict makes every warning an error.
	Lenient, Strict bool
	// Warn prints a warning, unless another rank has done so on the same topic.
	Warn   func(shm.Topic, *fault.Error)
	warned uint32
}

// WouldWarn tells whether WarnOrFail would do anything, so that a loop need not word the same warning again.
func (c *Checks) WouldWarn(topic shm.Topic) bool { return !c.Lenient && c.warned&(1<<topic) == 0 }

// WarnOrFail returns the problem under strict checks. Otherwise it warns, once for each topic, and returns nil.
func (c *Checks) WarnOrFail(topic shm.Topic, problem *fault.Error) error {
	if c.Strict {
		return problem
	}
	if c.WouldWarn(topic) {
		c.warned |= 1 << topic
		c.Warn(topic, problem)
	}
	return nil
}

// Types judges so many bytes from a rank, which were sent with a signature and are taken as a type.
func (c *Checks) Types(rank int, sent datatype.Signature, bytes int, as *datatype.Type) error {
	likeness := as.Compare(sent, bytes)
	if c.Lenient || likeness == datatype.Matching {
		return nil
	}
	if likeness == datatype.SameBits && !c.WouldWarn(shm.AboutTypes) {
		return nil
	}
	wanted := as.Signature(bytes)
	problem := fault.New(abi.ErrType, "type mismatch: rank %d sent %s as %v, and this rank takes them as %v",
		rank, fault.Count(bytes, "byte"), sent, wanted)
	if sent.Basic() == nil && wanted.Basic() == nil {
		problem.Cause += " in another order"
	}
	if likeness == datatype.Garbled {
		return problem.Fix("use the same datatype on both sides, since MPI converts nothing; " +
			"if the bytes are meant to be read so, set RYK_CHECK=off")
	}
	problem = problem.Fix("use the same datatype on both sides; " +
		"the bits arrive unchanged, which is harmless if the arrays have one type")
	return c.WarnOrFail(shm.AboutTypes, problem)
}
