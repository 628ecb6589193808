package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

var (
	packedFrom = &role{buf: "inbuf", count: "incount", datatype: "datatype"}
	packedTo   = &role{buf: "outbuf", count: "outsize"}
	unpackedTo = &role{buf: "outbuf", count: "outcount", datatype: "datatype"}
	unpacking  = &role{buf: "inbuf", count: "insize"}
)

// next steps over the bytes of a packed buffer that data takes.
func (a *checker) next(r *role, addr abi.Addr, size int, position *int32, data datatype.Buffer) (datatype.Buffer, bool) {
	packed, at := a.buffer(r, addr, size, abi.TypePacked), int(*position)
	if at < 0 || at+data.Size() > size {
		a.fail(fault.New(abi.ErrTruncate, "position is %d and the data takes %d bytes, but %s is %d", at, data.Size(), r.count, size).
			Fix("start position at 0, and size the buffer with ryk_pack_size"))
	}
	if a.err != nil {
		return packed, false
	}
	*position += int32(data.Size())
	return packed.Part(at, data.Size()), true
}

func (ts *Types) Pack(inbuf abi.Addr, count int, t abi.Datatype, outbuf abi.Addr, size int, position abi.Ptr[int32], comm abi.Comm) error {
	a := ts.calls.check(comm)
	data := a.buffer(packedFrom, inbuf, count, t)
	if packed, ok := a.next(packedTo, outbuf, size, position.Ref(), data); ok {
		data.CopyTo(packed)
	}
	return a.err
}

func (ts *Types) Unpack(inbuf abi.Addr, size int, position abi.Ptr[int32], outbuf abi.Addr, count int, t abi.Datatype, comm abi.Comm) error {
	a := ts.calls.check(comm)
	data := a.buffer(unpackedTo, outbuf, count, t)
	if packed, ok := a.next(unpacking, inbuf, size, position.Ref(), data); ok {
		packed.CopyTo(data)
	}
	return a.err
}

func (ts *Types) PackSize(count int, t abi.Datatype, comm abi.Comm, size abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	if count < 0 {
		a.fail(badCount("incount", count))
	}
	bytes := count * min(a.datatype("datatype", t).Size, 1<<31)
	return give(a.err, size, narrow(bytes))
}
