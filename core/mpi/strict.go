package mpi

import (
	"hash/maphash"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// These checks cost time, and are made under RYK_CHECK=strict.

var checksumSeed = maphash.MakeSeed()

func checksum(buf datatype.Buffer) uint64 {
	var sum maphash.Hash
	sum.SetSeed(checksumSeed)
	piece := datatype.NewSpare(min(buf.Size(), 1<<20))
	defer piece.Release()
	for offset := 0; offset < buf.Size(); offset += len(piece.Bytes) {
		bytes := piece.Bytes[:min(len(piece.Bytes), buf.Size()-offset)]
		buf.Pack(bytes, offset)
		_, _ = sum.Write(bytes)
	}
	return sum.Sum64()
}

// guarded is a request whose buffer is watched until the program completes it.
type guarded struct{ engine.Then }

func (pp *PointToPoint) sendStrictly(t transfer) engine.Request {
	before := checksum(t.buf)
	return &guarded{engine.Then{Request: t.comm.Issend(t.buf, t.peer, t.tag), Finish: func(got engine.Status, err error) (engine.Status, error) {
		if err == nil && checksum(t.buf) != before {
			err = fault.New(abi.ErrBuffer, "the buffer of the send to rank %d with tag %d was changed while it was in flight", t.peer, t.tag).
				Fix("wait for the request before writing to its buffer, or send a copy")
		}
		return got, err
	}}}
}

// apartFromReceives compares a buffer with those of the latest receives that are pending.
func (pp *PointToPoint) apartFromReceives(buf datatype.Buffer) error {
	for _, other := range pp.receiving {
		if overlap(buf, other.buf) {
			return fault.New(abi.ErrBuffer, "the buffer overlaps that of a pending receive, from rank %d with tag %d", other.peer, other.tag).
				Fix("give each receive its own memory, or wait for the other first")
		}
	}
	return nil
}

func (pp *PointToPoint) receiveStrictly(t transfer) (engine.Request, error) {
	const compared = 256
	if err := pp.apartFromReceives(t.buf); err != nil {
		return nil, err
	}
	pp.receiving = append(pp.receiving[max(0, len(pp.receiving)-compared):], &t)
	return engine.After(t.comm.Irecv(t.buf, t.peer, t.tag), func() {
		pp.receiving = slices.DeleteFunc(pp.receiving, func(other *transfer) bool { return other == &t })
	}), nil
}

// unguard is for a request that is freed, after which nobody can know when the buffer is the program's again.
func (pp *PointToPoint) unguard(r engine.Request) engine.Request {
	pp.receiving = nil
	if g, ok := r.(*guarded); ok {
		return g.Request
	}
	return r
}
