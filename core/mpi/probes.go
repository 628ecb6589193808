package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
)

// keptMessage is one that a matched probe has taken.
type keptMessage struct {
	engine.Message
	comm *communicator
}

// probe is a search for a message.
type probe struct {
	comm        *communicator
	source, tag int
	// takes says that the message is to be kept from every other receive.
	takes bool

	found  bool
	status engine.Status
	// taken stays nil if the source is RYK_PROC_NULL.
	taken engine.Message
}

func (pp *PointToPoint) checkProbe(source, tag int, comm abi.Comm, takes bool) (probe, error) {
	a := pp.calls.check(comm)
	a.peer("source", source, true)
	a.tag("tag", tag, true)
	p := probe{comm: a.comm, source: source, tag: tag, takes: takes}
	if source == abi.ProcNull {
		p.found = true
		p.status = withNobody.Status
	}
	return p, a.err
}

// look tells whether the message has been found.
func (p *probe) look() bool {
	if p.found {
		return true
	}
	if p.takes {
		p.status, p.taken = p.comm.Take(p.source, p.tag)
		p.found = p.taken != nil
	} else {
		p.status, p.found = p.comm.Probe(p.source, p.tag)
	}
	return p.found
}

// answer gives the program what a probe has found. The calls that have no flag or message pass NULL.
func (pp *PointToPoint) answer(
	p *probe, flag abi.Ptr[int32], message abi.Ptr[abi.Message], status abi.Ptr[abi.Status],
) {
	flag.Set(abi.Flag(p.found))
	if !p.found {
		message.Set(abi.MessageNull)
		return
	}
	report(p.status, status)
	if p.taken == nil {
		message.Set(abi.MessageNoProc)
		return
	}
	handle, entry := pp.kept.add("matched messages")
	*entry = keptMessage{Message: p.taken, comm: p.comm}
	message.Set(handle)
}

// Probe is the four probes. It takes the message if it has somewhere to put the handle.
func (pp *PointToPoint) Probe(
	patience Patience, source, tag int, comm abi.Comm,
	flag abi.Ptr[int32], message abi.Ptr[abi.Message], status abi.Ptr[abi.Status],
) error {
	p, err := pp.checkProbe(source, tag, comm, message != 0)
	if err != nil {
		return err
	}
	pp.calls.until(patience, p.look)
	pp.answer(&p, flag, message, status)
	return nil
}

// ProbeCancellable is a Probe that sleeps until a message comes or a token is cancelled.
func (pp *PointToPoint) ProbeCancellable(
	source, tag int, comm abi.Comm, handle abi.Token,
	flag abi.Ptr[int32], message abi.Ptr[abi.Message], status abi.Ptr[abi.Status],
) error {
	cancelled, err := pp.calls.host.Tokens.find(handle)
	if err != nil {
		return err
	}
	p, err := pp.checkProbe(source, tag, comm, message != 0)
	if err != nil {
		return err
	}
	pp.calls.until(restful, func() bool { return p.look() || cancelled.Load() })
	// A message may have come, and not yet have been seen.
	pp.calls.until(Once, p.look)
	pp.answer(&p, flag, message, status)
	return nil
}

// startKept starts to receive a message that a probe has taken. It also gives the guard for any later error.
func (pp *PointToPoint) startKept(
	buf abi.Addr, count int, t abi.Datatype, message abi.Ptr[abi.Message],
) (engine.Request, *guard, error) {
	handle := *message.Ref()
	kept := pp.kept.get(handle)
	if kept == nil && handle != abi.MessageNoProc {
		return nil, nil, fault.New(abi.ErrRequest, "message is %s, which is not a matched message", abi.Name(handle)).
			Fix("receive each result of ryk_mprobe once, and check the flag of ryk_improbe")
	}
	g := &pp.calls.Comms.self.guard
	if kept != nil {
		g = &kept.comm.guard
	}
	a := pp.calls.checker()
	buffer := a.buffer(theBuffer, buf, count, t)
	if a.err != nil {
		return nil, nil, g.blame(a.err)
	}
	message.Set(abi.MessageNull)
	if kept == nil {
		return withNobody, g, nil
	}
	started := kept.Irecv(buffer)
	pp.kept.remove(handle)
	return started, g, nil
}

// Mrecv receives a message that a probe has taken.
func (pp *PointToPoint) Mrecv(
	buf abi.Addr, count int, t abi.Datatype, message abi.Ptr[abi.Message], status abi.Ptr[abi.Status],
) error {
	started, g, err := pp.startKept(buf, count, t, message)
	if err != nil {
		return err
	}
	err = await(started, status)
	return g.blame(err)
}

// Imrecv starts Mrecv.
func (pp *PointToPoint) Imrecv(
	buf abi.Addr, count int, t abi.Datatype, message abi.Ptr[abi.Message], request abi.Ptr[abi.Request],
) error {
	started, g, err := pp.startKept(buf, count, t, message)
	if err != nil {
		return err
	}
	r := pp.calls.Requests.track(started, g, request)
	r.purpose.kind = matchedPurpose
	return nil
}
