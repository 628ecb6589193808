package mpi

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Front is Go's side of the messages that the C front passes to the site's MPI by itself, in capi/forward.c.
// The front borrows slots of the table of requests, so a request keeps its handle when Go takes it over.
type Front struct {
	calls *Calls
	// shared is never nil. It stays zero, and engine nil, if the front forwards nothing.
	shared *abi.Forwarding
	engine engine.Forwarder
}

func (f *Front) init(m *Calls) {
	f.calls = m
	if m.host.Answers.Forwarding == 0 {
		f.shared = new(abi.Forwarding)
		return
	}
	f.shared = m.host.Answers.Forwarding.Ref()
	forwarder, can := m.engine.(engine.Forwarder)
	if !can || m.strict || !forwarder.Describe(f.shared) {
		return
	}
	f.engine = forwarder
	for i := range f.shared.Sizes {
		if t := datatype.Lookup(abi.TypeNull + abi.Datatype(i)); t != nil && t.Plain {
			f.shared.Sizes[i] = uint8(t.Size)
		}
	}
	f.shared.GPUWatch = m.host.GPUBuffers.WatchAddress()
	f.shared.GPUTest = m.host.GPUBuffers.TestAddress()
	f.shared.OwnMemory = m.host.GPUBuffers.OwnMemoryAddress()
	f.shared.Untraced = m.host.Untraced
	f.shared.On = 1
}

// offer lets the front use a communicator.
func (f *Front) offer(c *communicator) {
	if f.engine == nil {
		return
	}
	if theirs := f.engine.HandleOf(c.Comm); theirs != 0 {
		handle := abi.Comm(c.handle)
		*f.shared.Comm(handle) = abi.ForwardedComm{Ours: handle, Theirs: theirs, Size: c.size}
	}
}

// withdraw comes while the communicator can still be found, because the front's requests name it by its handle.
func (f *Front) withdraw(handle abi.Comm) {
	f.TakeOver()
	if f.engine != nil && f.shared.Comm(handle).Ours == handle {
		*f.shared.Comm(handle) = abi.ForwardedComm{}
	}
}

// TakeOver comes before any call that is given a request. It makes the front's requests Go's own.
func (f *Front) TakeOver() {
	if f.shared.WantsGo != 0 {
		f.takeOver()
	}
}

func (f *Front) takeOver() {
	s := f.shared
	for _, index := range s.Order[:s.Pending] {
		f.adopt(&s.Slots[index], f.calls.Requests.pending.slots[index])
	}
	s.Lent = uint32(copy(s.Order[:], s.Order[s.Pending:s.Lent]))
	s.Pending = 0
	s.WantsGo = 0
	f.lend()
}

func (f *Front) adopt(started *abi.Forwarded, r *request) {
	r.Request = f.requestFor(started)
	r.guard = &f.calls.Comms.find(started.Comm).guard
	r.site = started.CallSite
	r.handle = started.Handle
	r.upcoming = started.Handle
	kind := sendPurpose
	if started.Receives != 0 {
		kind = receivePurpose
	}
	r.purpose.setMessage(kind, int(started.Peer), int(started.Tag))
	started.Handle = 0
}

func (f *Front) requestFor(started *abi.Forwarded) engine.Request {
	if started.Peer == abi.ProcNull {
		return withNobody
	}
	var into datatype.Buffer
	if started.Receives != 0 {
		into = datatype.Buffer{Addr: started.Buffer, Count: started.Count, Type: datatype.Lookup(started.Type)}
	}
	return f.engine.TakeOver(started, into)
}

// lend gives the front free slots. To the table they look free, and yet are not on its list.
func (f *Front) lend() {
	const wanted = 256
	s, table := f.shared, &f.calls.Requests.pending
	for s.Lent < wanted {
		if table.free == nil {
			table.grow()
		}
		index := table.free.upcoming % maxHandles
		if int(index) >= len(s.Slots) {
			return
		}
		r := table.take()
		s.Slots[index].Upcoming = r.handle
		r.handle = 0
		s.Order[s.Lent] = index
		s.Lent++
	}
}

// HasFailed tells a blocking call that the front has made it already.
func (f *Front) HasFailed() bool { return f.shared.Failed != 0 }

// Failure gives that call's error. The status is the call's, or 0.
func (f *Front) Failure(status abi.Ptr[abi.Status]) error {
	s := f.shared
	var sendError, receiveError error
	if s.Incoming.Code != 0 {
		receiveError = await(f.requestFor(&s.Incoming), status)
	}
	if s.Outgoing.Code != 0 {
		sendError = await(f.engine.TakeOver(&s.Outgoing, datatype.Buffer{}), 0)
	}
	s.Failed = 0
	s.Incoming.Code = 0
	s.Outgoing.Code = 0
	return cmp.Or(receiveError, sendError)
}
