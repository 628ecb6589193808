package mpi

import (
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/mpi/mpiio"
)

var (
	packInput    = &role{buf: "inbuf", count: "incount", datatype: "datatype"}
	packOutput   = &role{buf: "outbuf", count: "outsize"}
	unpackInput  = &role{buf: "inbuf", count: "insize"}
	unpackOutput = &role{buf: "outbuf", count: "outcount", datatype: "datatype"}
)

// packedBuffer is a caller's bytes, and the variable that says how many of them have been used.
type packedBuffer struct {
	role     *role
	addr     abi.Addr
	size     int
	position abi.CountRef
}

// take steps over the next n bytes of a packed buffer, and returns them.
func (a *checker) take(p packedBuffer, n int) datatype.Buffer {
	whole := a.buffer(p.role, p.addr, p.size, abi.TypePacked)
	at := p.position.Get()
	if at < 0 || at > p.size || n > p.size-at {
		const cause = "position is %d and the data takes %d bytes, but %s is %d"
		a.fail(fault.New(abi.ErrTruncate, cause, at, n, p.role.count, p.size).
			Fix("start position at 0, and size the buffer with ryk_pack_size or ryk_pack_external_size"))
	}
	if a.err == nil {
		p.position.Set(at + n)
	}
	return whole.Part(at, n)
}

func (a *checker) pack(data datatype.Buffer, into packedBuffer) error {
	bytes := a.take(into, data.Size())
	if a.err == nil {
		data.CopyTo(bytes)
	}
	return a.err
}

func (a *checker) unpack(from packedBuffer, data datatype.Buffer) error {
	bytes := a.take(from, data.Size())
	if a.err == nil {
		bytes.CopyTo(data)
	}
	return a.err
}

// packedSize gives the bytes that count elements take.
func (a *checker) packedSize(count int, t *datatype.Type, size abi.CountRef) error {
	if count < 0 || count > datatype.MaxBytes/max(t.Size, 1) {
		a.fail(badCount("incount", count))
	}
	if a.err == nil {
		size.Set(count * t.Size)
	}
	return a.err
}

// Pack appends data to a buffer of bytes.
func (ts *Types) Pack(
	inbuf abi.Addr, count int, t abi.Datatype, outbuf abi.Addr, size int, position abi.CountRef, comm abi.Comm,
) error {
	a := ts.calls.check(comm)
	data := a.buffer(packInput, inbuf, count, t)
	return a.pack(data, packedBuffer{role: packOutput, addr: outbuf, size: size, position: position})
}

// Unpack takes the next data from a buffer of bytes.
func (ts *Types) Unpack(
	inbuf abi.Addr, size int, position abi.CountRef, outbuf abi.Addr, count int, t abi.Datatype, comm abi.Comm,
) error {
	a := ts.calls.check(comm)
	data := a.buffer(unpackOutput, outbuf, count, t)
	return a.unpack(packedBuffer{role: unpackInput, addr: inbuf, size: size, position: position}, data)
}

// PackSize gives the bytes that Pack needs.
func (ts *Types) PackSize(count int, handle abi.Datatype, comm abi.Comm, size abi.CountRef) error {
	a := ts.calls.check(comm)
	t := a.datatype("datatype", handle)
	return a.packedSize(count, t, size)
}

// representationName is a datarep as we spell it.
func representationName(given abi.Text) string {
	return strings.ToLower(strings.TrimSpace(given.String()))
}

// checkExternal starts the checks of a call that packs in external32.
func (ts *Types) checkExternal(representation abi.Text) checker {
	a := ts.calls.checker()
	if representationName(representation) != mpiio.External32 {
		a.fail(fault.New(abi.ErrUnsupportedDatarep, "datarep is %q", representation.String()).
			Fix("pass %q, or use ryk_pack and ryk_unpack for the machine's own form", mpiio.External32))
	}
	return a
}

// PackExternal is Pack in external32.
func (ts *Types) PackExternal(
	representation abi.Text, inbuf abi.Addr, count int, t abi.Datatype,
	outbuf abi.Addr, size int, position abi.Ptr[int],
) error {
	a := ts.checkExternal(representation)
	data := a.buffer(packInput, inbuf, count, t)
	into := packedBuffer{role: packOutput, addr: outbuf, size: size, position: WideCount(position)}
	return a.pack(data.External(), into)
}

// UnpackExternal is Unpack from external32.
func (ts *Types) UnpackExternal(
	representation abi.Text, inbuf abi.Addr, size int, position abi.Ptr[int],
	outbuf abi.Addr, count int, t abi.Datatype,
) error {
	a := ts.checkExternal(representation)
	data := a.buffer(unpackOutput, outbuf, count, t)
	from := packedBuffer{role: unpackInput, addr: inbuf, size: size, position: WideCount(position)}
	return a.unpack(from, data.External())
}

// PackExternalSize gives the bytes that PackExternal needs.
func (ts *Types) PackExternalSize(representation abi.Text, count int, handle abi.Datatype, size abi.Ptr[int]) error {
	a := ts.checkExternal(representation)
	t := a.datatype("datatype", handle)
	return a.packedSize(count, t.External(), WideCount(size))
}

// WideCount views a variable that has 64 bits in every form of its call as a count.
func WideCount(variable abi.Ptr[int]) abi.CountRef { return abi.CountRef(abi.WideCounts(variable)) }
