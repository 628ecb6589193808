package mpi

import (
	"hash/maphash"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// These checks of messages cost time, and are made under RYK_CHECK=strict.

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

// watchedSend is a send whose buffer must be unchanged when the program completes it.
type watchedSend struct {
	engine.Request
	transfer transfer
	checksum uint64
}

// sendStrictly also makes the send synchronous, so that a program which relies on buffering deadlocks here too.
func (pp *PointToPoint) sendStrictly(t transfer) engine.Request {
	send := &watchedSend{transfer: t, checksum: checksum(t.buf)}
	send.Request = t.comm.Issend(t.buf, t.peer, t.tag)
	return send
}

// Wait completes the send, and then looks at the buffer.
func (s *watchedSend) Wait() (engine.Status, error) {
	status, err := s.Request.Wait()
	if t := s.transfer; err == nil && checksum(t.buf) != s.checksum {
		const cause = "the buffer of the send to rank %d with tag %d was changed while it was in flight"
		err = fault.New(abi.ErrBuffer, cause, t.peer, t.tag).
			Fix("wait for the request before writing to its buffer, or send a copy")
	}
	return status, err
}

// checkApartFromReceives compares a buffer with those of the latest receives that are pending.
func (pp *PointToPoint) checkApartFromReceives(buf datatype.Buffer) error {
	for _, other := range pp.receiving {
		if overlap(buf, other.buf) {
			const cause = "the buffer overlaps that of a pending receive, from rank %d with tag %d"
			return fault.New(abi.ErrBuffer, cause, other.peer, other.tag).
				Fix("give each receive its own memory, or wait for the other first")
		}
	}
	return nil
}

// comparedReceives bounds the time that checkApartFromReceives takes.
const comparedReceives = 256

func (pp *PointToPoint) receiveStrictly(t transfer) (engine.Request, error) {
	err := pp.checkApartFromReceives(t.buf)
	if err != nil {
		return nil, err
	}
	oldest := max(0, len(pp.receiving)-comparedReceives)
	pp.receiving = append(pp.receiving[oldest:], &t)
	started := t.comm.Irecv(t.buf, t.peer, t.tag)
	return engine.After(started, func() {
		pp.receiving = slices.DeleteFunc(pp.receiving, func(other *transfer) bool { return other == &t })
	}), nil
}

// stopWatching is for a request that is freed, after which nobody can know when its buffer is the program's again.
func (pp *PointToPoint) stopWatching(r engine.Request) engine.Request {
	pp.receiving = nil
	if send, watched := r.(*watchedSend); watched {
		return send.Request
	}
	return r
}
