package intercomm

import (
	"math"
	"runtime"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// The root of a collective is passed in three ways, and programs get that wrong. So each blocking collective starts
// with one small reduction in which the ranks compare their arguments. It is also where they wait for a missing rank.

// topic is something on which the ranks compare notes. A rank may have nothing to say on it.
type topic int

const (
	theKind topic = iota
	// theRoot is the root's rank in both groups, from the ranks that know it.
	theRoot
	// theVolunteer is the same, from the ranks that passed RYK_ROOT.
	theVolunteer
	// theIdleGroup is the first rank of their own group, from the ranks that passed RYK_PROC_NULL.
	theIdleGroup
	theBytes
	// theOperation is a predefined one, or 0 for one of the program's, whose handles differ between ranks.
	theOperation
	topics
)

// notes holds each topic's value and its negative, so that their maxima give the greatest and the least.
type notes []int

const unsaid = math.MinInt

func blankNotes() notes {
	n := make(notes, 2*topics)
	for i := range n {
		n[i] = unsaid
	}
	return n
}

func (n notes) say(t topic, value int) {
	n[2*t] = value
	n[2*t+1] = -value
}

func (n notes) said(t topic) bool    { return n[2*t] != unsaid }
func (n notes) greatest(t topic) int { return n[2*t] }
func (n notes) least(t topic) int    { return -n[2*t+1] }
func (n notes) differ(t topic) bool  { return n.said(t) && n.least(t) != n.greatest(t) }

// notesOn gives what this rank knows of a call.
func (c *Comm) notesOn(call *engine.Collective) notes {
	n := blankNotes()
	n.say(theKind, int(call.Kind))
	switch {
	case !call.Kind.HasRoot():
		// There is nothing to say of a root.
	case call.Root == abi.ProcNull:
		n.say(theIdleGroup, c.local.first)
		return n
	case call.Root == abi.Root:
		n.say(theRoot, c.Both().Rank())
		n.say(theVolunteer, c.Both().Rank())
	default:
		n.say(theRoot, c.InBoth(call.Root))
	}
	switch {
	case call.Kind == engine.Bcast, call.Kind == engine.Reduce && call.Root == abi.Root:
		n.say(theBytes, call.Recv.Size())
	case call.Kind.Reduces():
		n.say(theBytes, c.operand(call).Size())
	}
	switch {
	case call.Op.Own:
		n.say(theOperation, 0)
	case call.Kind.Reduces():
		n.say(theOperation, int(call.Op.Handle))
	}
	return n
}

// agree is collective, and a barrier. It gives every rank the same verdict.
func (c *Comm) agree(call *engine.Collective) error {
	var pin runtime.Pinner
	defer pin.Unpin()
	n := c.notesOn(call)
	step := engine.Reduction(&pin, engine.Allreduce, abi.OpMax, n)
	if err := c.Both().Run(partOf(call.Kind, step)); err != nil {
		return err
	}
	if n.differ(theKind) {
		return fault.New(abi.ErrNotSame, "the ranks of %v disagree: some called %s, and others %s",
			c, nameOfKind(n.least(theKind)), nameOfKind(n.greatest(theKind))).
			Fix("call each collective on every rank of both groups, in the same order")
	}
	if call.Kind.HasRoot() {
		if mistake := c.rootMistake(n); mistake != nil {
			return mistake.Fix("pass RYK_ROOT on the root, RYK_PROC_NULL on the rest of its group, " +
				"and the root's rank in its group on every rank of the other group")
		}
	}
	if n.differ(theBytes) {
		return fault.New(abi.ErrNotSame, "the ranks of %v disagree: some passed %d bytes, and others %d",
			c, n.least(theBytes), n.greatest(theBytes)).Fix("pass the same size and datatype in both groups")
	}
	if n.differ(theOperation) {
		return fault.New(abi.ErrNotSame, "the ranks of %v disagree: some passed %s, and others %s",
			c, nameOfOperation(n.least(theOperation)), nameOfOperation(n.greatest(theOperation))).
			Fix("pass the same operation in both groups")
	}
	return nil
}

func nameOfOperation(handle int) string {
	if handle == 0 {
		return "an operation of the program's"
	}
	return abi.Name(abi.Op(handle))
}

func nameOfKind(kind int) string {
	return partOf(engine.Kind(kind), new(engine.Collective)).Describe().String()
}

// rootMistake is nil if the ranks' roots fit together.
func (c *Comm) rootMistake(n notes) *fault.Error {
	inWorld := func(rank int) int32 { return c.Both().Members()[rank] }
	switch {
	case !n.said(theVolunteer):
		return fault.New(abi.ErrRoot, "no rank of %v passed RYK_ROOT", c)
	case n.differ(theVolunteer):
		return fault.New(abi.ErrRoot, "world ranks %d and %d both passed RYK_ROOT",
			inWorld(n.least(theVolunteer)), inWorld(n.greatest(theVolunteer)))
	}
	root := n.least(theVolunteer)
	if n.differ(theRoot) {
		other := n.least(theRoot)
		if other == root {
			other = n.greatest(theRoot)
		}
		return fault.New(abi.ErrRoot, "world rank %d passed RYK_ROOT, but another rank's root is world rank %d",
			inWorld(root), inWorld(other))
	}
	rootsGroup := c.remote
	if c.local.has(root) {
		rootsGroup = c.local
	}
	if n.differ(theIdleGroup) || n.said(theIdleGroup) && n.least(theIdleGroup) != rootsGroup.first {
		return fault.New(abi.ErrRoot,
			"world rank %d passed RYK_ROOT, but a rank of the other group passed RYK_PROC_NULL", inWorld(root))
	}
	return nil
}
