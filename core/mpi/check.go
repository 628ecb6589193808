package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// checker checks one call's arguments and keeps the first fault. After a fault its results mean nothing.
// The checks are small enough to inline, and the wording is kept out of their way.
type checker struct {
	calls *Calls
	comm  *communicator
	err   error
}

// nowhere stands for a communicator that was not found, so that later checks need not ask. It is never changed.
var nowhere communicator

// check starts the checks of a call on a communicator.
func (m *Calls) check(comm abi.Comm) checker {
	if c := m.Comms.find(comm); c != nil {
		return checker{calls: m, comm: c}
	}
	return checker{calls: m, comm: &nowhere, err: badComm(comm)}
}

// checkIntra is check for a call that takes no intercommunicator.
func (m *Calls) checkIntra(comm abi.Comm) checker {
	a := m.check(comm)
	a.intra()
	return a
}

// checker is for a call that has no communicator.
func (m *Calls) checker() checker { return checker{calls: m, comm: &nowhere} }

func badComm(comm abi.Comm) error {
	err := fault.New(abi.ErrComm, "comm is %s, which is not a communicator", abi.Name(comm))
	switch comm {
	case abi.CommNull:
		return err.Fix("skip the call on ranks that were left out of the communicator or have freed it")
	case abi.CommWorld:
		return fault.New(abi.ErrComm, "comm is RYK_COMM_WORLD, which exists only between ryk_init and ryk_finalize").
			Fix("call ryk_init on every rank first, " +
				"or pass a communicator that comes from a session or from ryk_comm_from_mpi")
	}
	return orRecompile(err.Fix("pass RYK_COMM_WORLD, or a communicator that this rank has made and not freed"), comm)
}

// fail records a fault that has been found.
func (a *checker) fail(err *fault.Error) { a.note(err) }

// note records the outcome of a check, which may be nil.
func (a *checker) note(err error) {
	if a.err == nil {
		a.err = err
	}
}

// intra refuses an intercommunicator.
func (a *checker) intra() {
	if a.comm.isInter() {
		a.fail(fault.New(abi.ErrComm, "%s is an intercommunicator, which this call does not take", a.comm.title()).
			Fix("pass an intracommunicator, such as the result of ryk_intercomm_merge"))
	}
}

// peer checks the other end of a message.
func (a *checker) peer(name string, rank int, wildcard bool) {
	if uint(rank) >= uint(a.comm.peers) && rank != abi.ProcNull && (rank != abi.AnySource || !wildcard) {
		a.fail(a.comm.outside(abi.ErrRank, name, rank, ", or RYK_PROC_NULL for no rank"))
	}
}

// member checks a rank of an intracommunicator.
func (a *checker) member(name string, rank int) {
	if uint(rank) >= uint(a.comm.size) {
		a.fail(a.comm.outside(abi.ErrRank, name, rank, ""))
	}
}

// rootedPart is what a rank does in a collective that has a root.
type rootedPart struct {
	isRoot bool
	// contributes is false throughout the root's group of an intercommunicator.
	contributes bool
}

func (a *checker) root(root int) rootedPart {
	inter := a.comm.isInter()
	switch {
	case uint(root) < uint(a.comm.peers):
		return rootedPart{isRoot: root == a.comm.rank && !inter, contributes: true}
	case !inter:
		a.fail(a.comm.outside(abi.ErrRoot, "root", root, ", the same on every rank"))
	case root != abi.Root && root != abi.ProcNull:
		a.fail(a.comm.outside(abi.ErrRoot, "root", root, ", or RYK_ROOT on the root and RYK_PROC_NULL beside it"))
	}
	return rootedPart{isRoot: root == abi.Root}
}

// outside is the fault for a rank that is not a peer. more ends the remedy.
func (c *communicator) outside(class int, name string, rank int, more string) *fault.Error {
	holder := c.title()
	if c.isInter() {
		holder = "the remote group of " + holder
	}
	return fault.New(class, "%s is %d, but %s has %s", name, rank, holder, fault.Count(c.peers, "rank")).
		Fix("pass a rank from 0 to %d%s", c.peers-1, more)
}

func (a *checker) tag(name string, tag int, wildcard bool) {
	if uint(tag) > uint(a.calls.traits.TagLimit) && (tag != abi.AnyTag || !wildcard) {
		a.fail(a.calls.badTag(name, tag))
	}
}

func (m *Calls) badTag(name string, tag int) *fault.Error {
	return fault.New(abi.ErrTag, "%s is %d", name, tag).
		Fix("pass a tag from 0 to %d; only a receive may pass RYK_ANY_TAG", m.traits.TagLimit)
}
