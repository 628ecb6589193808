package mpi

import (
	"strconv"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/devcomm"
)

// checker checks one call's arguments and keeps the first fault. After a fault its results mean nothing.
// The checks are small enough to inline, and the wording is kept out of their way.
type checker struct {
	calls *Calls
	comm  *communicator
	err   error
}

// nowhere stands for a communicator that was not found, so that later checks need not ask.
var nowhere communicator

func (m *Calls) check(comm abi.Comm) checker {
	if c := m.Comms.find(comm); c != nil {
		return checker{calls: m, comm: c}
	}
	return checker{m, &nowhere, badComm(comm)}
}

// checkIntra is check for a call that takes no intercommunicator.
func (m *Calls) checkIntra(comm abi.Comm) checker {
	a := m.check(comm)
	if a.comm.remote != nil {
		a.fail(fault.New(abi.ErrComm, "%s is an intercommunicator, which this call does not take", a.comm.title()).
			Fix("pass an intracommunicator, such as the result of ryk_intercomm_merge"))
	}
	return a
}

// checker is for a call that has no communicator.
func (m *Calls) checker() checker { return checker{calls: m, comm: &nowhere} }

func badComm(comm abi.Comm) error {
	remedy := "pass RYK_COMM_WORLD, or a communicator that this rank has made and not freed"
	switch comm {
	case abi.CommNull:
		remedy = "skip the call on ranks that were left out of the communicator or have freed it"
	case abi.CommWorld:
		remedy = "call ryk_init on every rank first, or pass a result of ryk_comm_from_mpi"
	}
	return fault.New(abi.ErrComm, "comm is %s, which is not a communicator", abi.Name(comm)).Fix("%s", remedy)
}

func (a *checker) fail(err *fault.Error) { a.note(err) }

func (a *checker) note(err error) {
	if a.err == nil {
		a.err = err
	}
}

// role names the three arguments that describe a buffer.
type role struct{ buf, count, datatype, counts, displs string }

var (
	theBuffer   = &role{buf: "buf", count: "count", datatype: "datatype"}
	bcastBuffer = &role{buf: "buffer", count: "count", datatype: "datatype"}
	operand     = &role{buf: "sendbuf", count: "count", datatype: "datatype"}
	result      = &role{buf: "recvbuf", count: "count", datatype: "datatype"}
	sending     = &role{"sendbuf", "sendcount", "sendtype", "sendcounts", "displs"}
	receiving   = &role{"recvbuf", "recvcount", "recvtype", "recvcounts", "displs"}
	sendingAll  = &role{"sendbuf", "sendcount", "sendtype", "sendcounts", "sdispls"}
	fromAll     = &role{"recvbuf", "recvcount", "recvtype", "recvcounts", "rdispls"}
	scattered   = &role{buf: "sendbuf", count: "recvcount", datatype: "datatype"}
	localIn     = &role{buf: "inbuf", count: "count", datatype: "datatype"}
	localInOut  = &role{buf: "inoutbuf", count: "count", datatype: "datatype"}
	ownShare    = &role{buf: "recvbuf", count: "recvcount", datatype: "datatype"}
)

func (a *checker) buffer(r *role, addr abi.Addr, count int, handle abi.Datatype) datatype.Buffer {
	t := datatype.Lookup(handle)
	if t == nil || count < 0 || addr < abi.FirstValid || !a.calls.host.GPUBuffers.Absent() {
		return a.locate(r, a.unusualBuffer(r, addr, count, handle))
	}
	return datatype.Buffer{Addr: addr, Count: count, Type: t}
}

// bufferFor leaves alone the buffer of a message to nobody, which may lie anywhere.
func (a *checker) bufferFor(peer int, r *role, addr abi.Addr, count int, handle abi.Datatype) datatype.Buffer {
	if peer == abi.ProcNull {
		return a.unusualBuffer(r, addr, count, handle)
	}
	return a.buffer(r, addr, count, handle)
}

// locate finds out whether a buffer is on a GPU.
func (a *checker) locate(r *role, buf datatype.Buffer) datatype.Buffer {
	if devices := a.calls.host.GPUBuffers; a.err == nil && !devices.Absent() {
		buf, a.err = devices.Locate(r.buf, buf)
	}
	return buf
}

// within checks more of a buffer on a GPU than locate has seen.
func (a *checker) within(r *role, buf datatype.Buffer) {
	if buf.Device != nil {
		a.note(devcomm.Check(r.buf, buf))
	}
}

// unusualBuffer is for derived types, RYK_BOTTOM, empty buffers and mistakes.
func (a *checker) unusualBuffer(r *role, addr abi.Addr, count int, handle abi.Datatype) datatype.Buffer {
	if count == 0 && handle == abi.TypeNull {
		handle = abi.TypeByte
	}
	t := a.committed(r.datatype, handle)
	lower, _ := t.TrueBounds()
	switch {
	case count < 0 || count > 0 && t.Size > datatype.MaxBytes/count:
		a.fail(badCount(r.count, count))
	case addr == abi.InPlace, count*t.Size > 0 && (addr == abi.SectionWithGaps || addr+abi.Addr(lower) < abi.FirstValid):
		a.fail(badAddress(r, addr, count))
	}
	return datatype.Buffer{Addr: addr, Count: count, Type: t}
}

// bufferOrInPlace ignores the count and type of an in-place buffer, as MPI does.
func (a *checker) bufferOrInPlace(r *role, addr abi.Addr, count int, handle abi.Datatype) datatype.Buffer {
	if addr == abi.InPlace {
		return datatype.Buffer{Addr: addr, Type: datatype.Byte}
	}
	return a.buffer(r, addr, count, handle)
}

func badAddress(r *role, addr abi.Addr, count int) *fault.Error {
	switch addr {
	case abi.InPlace:
		return fault.New(abi.ErrBuffer, "%s is RYK_IN_PLACE, which this call does not take there on this rank", r.buf).
			Fix("pass a real buffer; in a call with a root, only the root may work in place")
	case abi.SectionWithGaps:
		return fault.New(abi.ErrBuffer, "%s is an array section with gaps, and a request would outlive its temporary copy", r.buf).
			Fix("copy the section to a contiguous array that lasts until the request completes, and check the count")
	case 0:
		return fault.New(abi.ErrBuffer, "%s is NULL, but %s is %d", r.buf, r.count, count).Fix("allocate the buffer before the call")
	}
	return fault.New(abi.ErrBuffer, "%s is %#x, which is not an address", r.buf, uintptr(addr)).Fix("pass the buffer's address, not its value")
}

func badCount(name string, count int) *fault.Error {
	return fault.New(abi.ErrCount, "%s is %d", name, count).
		Fix("pass a count of 0 or more; if it overflowed, count in a wider datatype or send in parts")
}

func (a *checker) peer(name string, rank int, wildcard bool) {
	if uint(rank) >= uint(a.comm.peers) && rank != abi.ProcNull && (rank != abi.AnySource || !wildcard) {
		a.fail(a.comm.outside(abi.ErrRank, name, rank, ", or RYK_PROC_NULL for no rank"))
	}
}

// root tells whether this rank is the root.
func (a *checker) root(root int) bool {
	if uint(root) >= uint(a.comm.size) {
		a.fail(a.comm.outside(abi.ErrRoot, "root", root, ", the same on every rank"))
	}
	return root == a.comm.rank
}

func (a *checker) member(name string, rank int) {
	if uint(rank) >= uint(a.comm.size) {
		a.fail(a.comm.outside(abi.ErrRank, name, rank, ""))
	}
}

// title is what a report calls a communicator.
func (c *communicator) title() string {
	switch {
	case c.handle < uintptr(abi.FirstValid):
		return abi.Name(c.handle)
	case c.name != "":
		return strconv.Quote(c.name)
	}
	return "the communicator"
}

func (c *communicator) outside(class int, name string, rank int, more string) *fault.Error {
	return fault.New(class, "%s is %d, but %s has %s", name, rank, c.title(), fault.Count(c.size, "rank")).
		Fix("pass a rank from 0 to %d%s", c.size-1, more)
}

func (a *checker) tag(name string, tag int, wildcard bool) {
	if uint(tag) > uint(a.calls.traits.TagLimit) && (tag != abi.AnyTag || !wildcard) {
		a.fail(a.calls.badTag(name, tag))
	}
}

func (m *Calls) badTag(name string, tag int) *fault.Error {
	return fault.New(abi.ErrTag, "%s is %d", name, tag).Fix("pass a tag from 0 to %d; only a receive may pass RYK_ANY_TAG", m.traits.TagLimit)
}
