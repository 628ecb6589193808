package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// Patience tells the calls that wait from those that only look.
type Patience uint8

// The kinds. A restful wait is one that may last as long as the job.
const (
	Once Patience = iota
	Forever
	restful
)

// until makes progress until a condition holds, and tells whether it does.
func (m *Calls) until(p Patience, holds func() bool) bool {
	if holds() {
		return true
	}
	if p == Once {
		m.engine.Poll()
		return holds()
	}
	for w := m.engine.Idle(engine.Backoff{Restful: p == restful}); !holds(); {
		w = m.engine.Idle(w)
	}
	return true
}

// keptMessage is one that a matched probe has taken.
type keptMessage struct {
	engine.Message
	comm *communicator
}

// Probe takes the message if it has somewhere to put the handle.
func (pp *PointToPoint) Probe(p Patience, source, tag int, comm abi.Comm, flag abi.Ptr[int32], message abi.Ptr[abi.Message], status abi.Ptr[abi.Status]) error {
	return pp.probe(p, nil, source, tag, comm, flag, message, status)
}

func (pp *PointToPoint) ProbeCancellable(source, tag int, comm abi.Comm, handle abi.Token, flag abi.Ptr[int32], message abi.Ptr[abi.Message], status abi.Ptr[abi.Status]) error {
	stop, err := pp.calls.host.Tokens.find(handle)
	if err != nil {
		return err
	}
	return pp.probe(restful, stop, source, tag, comm, flag, message, status)
}

func (pp *PointToPoint) probe(p Patience, stop *token, source, tag int, comm abi.Comm, flag abi.Ptr[int32], message abi.Ptr[abi.Message], status abi.Ptr[abi.Status]) error {
	a := pp.calls.check(comm)
	a.peer("source", source, true)
	if a.tag("tag", tag, true); a.err != nil {
		return a.err
	}
	got, found := withNobody.Status, source == abi.ProcNull
	var taken engine.Message
	look := func() bool {
		switch {
		case found:
		case message == 0:
			got, found = a.comm.Probe(source, tag)
		default:
			got, taken = a.comm.Take(source, tag)
			found = taken != nil
		}
		return found
	}
	if pp.calls.until(p, func() bool { return look() || stop != nil && stop.Load() }); stop != nil {
		// A message may have come, and not yet have been seen.
		pp.calls.until(Once, look)
	}
	flag.Set(abi.Flag(found))
	switch {
	case !found:
		message.Set(abi.MessageNull)
		return nil
	case taken == nil:
		message.Set(abi.MessageNoProc)
	default:
		handle, entry := pp.kept.add("matched messages")
		*entry, *message.Ref() = keptMessage{taken, a.comm}, handle
	}
	report(got, status)
	return nil
}

// Mrecv waits if it has no request.
func (pp *PointToPoint) Mrecv(buf abi.Addr, count int, t abi.Datatype, message abi.Ptr[abi.Message], status abi.Ptr[abi.Status], request abi.Ptr[abi.Request]) error {
	a, handle := pp.calls.checker(), *message.Ref()
	buffer := a.buffer(theBuffer, buf, count, t)
	kept, g := pp.kept.get(handle), &pp.calls.Comms.self.guard
	if kept != nil {
		g = &kept.comm.guard
	} else if handle != abi.MessageNoProc {
		return fault.New(abi.ErrRequest, "message is %s, which is not a matched message", abi.Name(handle)).
			Fix("receive each result of ryk_mprobe once, and check the flag of ryk_improbe")
	}
	if a.err != nil {
		return g.blame(a.err)
	}
	var started engine.Request = withNobody
	if kept != nil {
		started = kept.Irecv(buffer)
		pp.kept.remove(handle)
	}
	message.Set(abi.MessageNull)
	return g.blame(pp.calls.Requests.trackOrAwait(started, g, request, status))
}
