package mpi

import (
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/devcomm"
)

// role names the arguments that describe a buffer, as the standard does.
type role struct {
	buf, count, datatype string
	// These are the arrays of a call that has a block for each peer.
	counts, displs, types string
}

var (
	theBuffer   = &role{buf: "buf", count: "count", datatype: "datatype"}
	bcastBuffer = &role{buf: "buffer", count: "count", datatype: "datatype"}
	operand     = &role{buf: "sendbuf", count: "count", datatype: "datatype"}
	result      = &role{buf: "recvbuf", count: "count", datatype: "datatype"}
	scattered   = &role{buf: "sendbuf", count: "recvcount", datatype: "datatype"}
	ownShare    = &role{buf: "recvbuf", count: "recvcount", datatype: "datatype"}
	localIn     = &role{buf: "inbuf", count: "count", datatype: "datatype"}
	localInOut  = &role{buf: "inoutbuf", count: "count", datatype: "datatype"}
	sending     = &role{
		buf: "sendbuf", count: "sendcount", datatype: "sendtype",
		counts: "sendcounts", displs: "displs",
	}
	receiving = &role{
		buf: "recvbuf", count: "recvcount", datatype: "recvtype",
		counts: "recvcounts", displs: "displs",
	}
	toAll = &role{
		buf: "sendbuf", count: "sendcount", datatype: "sendtype",
		counts: "sendcounts", displs: "sdispls", types: "sendtypes",
	}
	fromAll = &role{
		buf: "recvbuf", count: "recvcount", datatype: "recvtype",
		counts: "recvcounts", displs: "rdispls", types: "recvtypes",
	}
)

// buffer checks a buffer. Its first test passes the usual one: a modest array of a predefined type, with no GPU about.
func (a *checker) buffer(r *role, addr abi.Addr, count int, handle abi.Datatype) datatype.Buffer {
	t := datatype.Lookup(handle)
	if t != nil && uint(count) <= math.MaxInt32 && addr >= abi.FirstValid && a.calls.host.GPUBuffers.Absent() {
		return datatype.Buffer{Addr: addr, Count: count, Type: t}
	}
	buf := a.unusualBuffer(r, addr, count, handle)
	return a.locate(r, buf)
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

// unusualBuffer is for derived types, RYK_BOTTOM, empty or huge buffers, and mistakes.
func (a *checker) unusualBuffer(r *role, addr abi.Addr, count int, handle abi.Datatype) datatype.Buffer {
	if count == 0 && handle == abi.TypeNull {
		handle = abi.TypeByte
	}
	t := a.committed(r.datatype, handle)
	lower, _ := t.TrueBounds()
	unusable := addr == abi.SectionWithGaps || addr+abi.Addr(lower) < abi.FirstValid
	switch {
	case count < 0, count > 0 && t.Size > datatype.MaxBytes/count:
		a.fail(badCount(r.count, count))
	case addr == abi.InPlace, unusable && count*t.Size > 0:
		a.fail(a.comm.badAddress(r, addr, count))
	}
	return datatype.Buffer{Addr: addr, Count: count, Type: t}
}

// inPlace tells whether a collective is to work in place. On an intercommunicator none can, and buffer will say so.
func (a *checker) inPlace(addr abi.Addr) bool { return addr == abi.InPlace && !a.comm.isInter() }

// bufferOrInPlace ignores the count and type of an in-place buffer, as MPI does.
func (a *checker) bufferOrInPlace(r *role, addr abi.Addr, count int, handle abi.Datatype) datatype.Buffer {
	if a.inPlace(addr) {
		return datatype.Buffer{Addr: addr, Type: datatype.Byte}
	}
	return a.buffer(r, addr, count, handle)
}

func (c *communicator) badAddress(r *role, addr abi.Addr, count int) *fault.Error {
	problem := func(what string, values ...any) *fault.Error {
		return fault.New(abi.ErrBuffer, r.buf+" is "+what, values...)
	}
	switch {
	case addr == abi.InPlace && c.isInter():
		return problem("RYK_IN_PLACE, which no call takes on an intercommunicator").Fix("pass a real buffer")
	case addr == abi.InPlace:
		return problem("RYK_IN_PLACE, which this call does not take there on this rank").
			Fix("pass a real buffer; in a call with a root, only the root may work in place")
	case addr == abi.SectionWithGaps:
		return problem("an array section with gaps, and a request would outlive its temporary copy").
			Fix("copy the section to a contiguous array that lasts until the request completes, and check the count")
	case addr == 0:
		return problem("NULL, but %s is %d", r.count, count).Fix("allocate the buffer before the call")
	}
	return problem("%#x, which is not an address", uintptr(addr)).Fix("pass the buffer's address, not its value")
}

func badCount(name string, count int) *fault.Error {
	err := fault.New(abi.ErrCount, "%s is %d", name, count)
	if count > 0 {
		return err.Fix("pass a count whose data could fit in memory; this one may not have been set")
	}
	return err.Fix("pass a count of 0 or more; if it overflowed, use the call's _c form, which takes 64 bits")
}
