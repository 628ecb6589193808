package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Describe implements engine.Forwarder. The front cannot read a status whose layout is the MPI's own.
func (e *Engine) Describe(f *abi.Forwarding) bool {
	f.AnySource = int32(e.AnySource)
	f.AnyTag = int32(e.AnyTag)
	f.TagLimit = int32(e.traits.TagLimit)
	f.SourceWord = int32(e.Status.Source)
	f.TagWord = int32(e.Status.Tag)
	f.LowWord = int32(e.Status.CountLow)
	f.Send = e.entries[send]
	f.Receive = e.entries[recv]
	f.StartSend = e.entries[isend]
	f.StartReceive = e.entries[irecv]
	f.Wait = e.entries[wait]
	f.Test = e.entries[test]
	f.ByteType = e.byteType
	return !e.Status.Private
}

// HandleOf implements engine.Forwarder.
func (e *Engine) HandleOf(of engine.Comm) int {
	if c, isOwn := of.(*comm); isOwn {
		return c.handle
	}
	return 0
}

// TakeOver implements engine.Forwarder.
func (e *Engine) TakeOver(started *abi.Forwarded, into datatype.Buffer) engine.Request {
	r := e.newRequest()
	r.handle = started.Theirs
	r.status.words = started.Status
	r.into = into
	r.done = started.Done != 0
	if started.Code != 0 && started.Receives != 0 {
		r.err = e.explain(recv, int(started.Code))
	} else if started.Code != 0 {
		r.err = e.explain(send, int(started.Code))
	}
	return r
}
