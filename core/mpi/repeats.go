package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// A solver makes the same few small collectives in every step, and checking their arguments takes up to a quarter of
// their time. So a communicator keeps its latest calls, checked. One that differs only in its buffers is used again.

// repeat is such a call's other arguments.
type repeat struct {
	// kindAndRoot holds the kind in its lowest byte.
	kindAndRoot      int
	count, recvCount int
	datatype         abi.Datatype
	// other is a reduction's operation, or the type of what is received.
	other uintptr
}

// setReduction and setMovement fill in place. A result would be copied with loads that are wider than its stores,
// and those wait for every earlier store, even one to a cache line that another rank holds.
func (r *repeat) setReduction(kind engine.Kind, root, count int, t abi.Datatype, op abi.Op) {
	r.kindAndRoot = root<<8 | int(kind)
	r.count = count
	r.datatype = t
	r.other = uintptr(op)
}

func (r *repeat) setMovement(kind engine.Kind, root, sendcount int, sendtype abi.Datatype,
	recvcount int, recvtype abi.Datatype,
) {
	r.kindAndRoot = root<<8 | int(kind)
	r.count = sendcount
	r.recvCount = recvcount
	r.datatype = sendtype
	r.other = uintptr(recvtype)
}

// equals is ==, which for a struct of this size the compiler would make a call.
func (r *repeat) equals(s *repeat) bool {
	return r.kindAndRoot == s.kindAndRoot && r.count == s.count && r.other == s.other &&
		r.datatype == s.datatype && r.recvCount == s.recvCount
}

// isLasting holds if its handles are predefined, and so cannot be freed.
func (r *repeat) isLasting() bool {
	const predefined = uintptr(abi.FirstValid)
	return uintptr(r.datatype) < predefined && r.other < predefined
}

// recentCall is a checked call that can be used again.
type recentCall struct {
	repeat repeat
	// reads and writes are how many bytes of each buffer it uses on this rank.
	reads, writes abi.Addr
	collective    *collective
}

// recentCalls holds a few. When it is full the oldest gives way.
type recentCalls struct {
	calls  []recentCall
	oldest int
}

const recentLimit = 4

// repeated gives a recent call, with these buffers put in it, if that is the same as this one. Otherwise it gives nil.
func (cs *Collectives) repeated(comm abi.Comm, call *repeat, send, recv abi.Addr) *collective {
	c := cs.calls.Comms.find(comm)
	if c == nil || c.inCollective {
		return nil
	}
	for i := range c.recent.calls {
		recent := &c.recent.calls[i]
		if !recent.repeat.equals(call) {
			continue
		}
		checked := &recent.collective.call
		// Buffers that are not plainly right are left to the full check.
		switch {
		case send == abi.InPlace && checked.Op.Handle != 0 && recent.writes > 0 && recv >= abi.FirstValid:
			send = recv
		case recent.reads > 0 && send < abi.FirstValid, recent.writes > 0 && recv < abi.FirstValid:
			return nil
		case recent.reads == 0:
			send = 0
		case recent.writes == 0:
			recv = 0
		case send-recv < recent.writes || recv-send < recent.reads:
			return nil
		}
		devices := cs.calls.host.GPUBuffers
		if send != 0 && !devices.SurelyOnHost(send) || recv != 0 && !devices.SurelyOnHost(recv) {
			return nil
		}
		checked.Send.Addr = send
		checked.Recv.Addr = recv
		return recent.collective
	}
	return nil
}

// remember keeps a call that has just been checked in full, if it is simple. Its buffers have so many blocks.
func (k Checked) remember(same *repeat, sendBlocks, recvBlocks int) Checked {
	c := k.collective
	if k.err != nil || !c.isRepeatable(same) {
		return k
	}
	recent := recentCall{
		repeat:     *same,
		reads:      bytesOf(c.call.Send.Buffer, sendBlocks),
		writes:     bytesOf(c.call.Recv.Buffer, recvBlocks),
		collective: c,
	}
	// The call stays where it was checked, and the one that gives way becomes the scratch.
	c.comm.scratch = c.comm.recent.add(recent)
	return k
}

func (c *collective) isRepeatable(same *repeat) bool {
	retyped := c.call.Op.Handle != 0 && c.call.Send.Type.Handle != same.datatype
	return c.direct && same.isLasting() && !retyped && !c.comm.isInter() &&
		isReusable(c.call.Send.Buffer) && isReusable(c.call.Recv.Buffer)
}

// add returns the collective of the call that has given way, if any has.
func (r *recentCalls) add(recent recentCall) (unused *collective) {
	place := -1
	for i := range r.calls {
		if r.calls[i].repeat.equals(&recent.repeat) {
			place = i
		}
	}
	if place < 0 && len(r.calls) < recentLimit {
		r.calls = append(r.calls, recent)
		return nil
	}
	if place < 0 {
		place = r.oldest
		r.oldest = (r.oldest + 1) % recentLimit
	}
	unused = r.calls[place].collective
	r.calls[place] = recent
	return unused
}

// isReusable holds for an array in host memory, and for a buffer that this rank ignores.
func isReusable(buf datatype.Buffer) bool {
	return buf.Addr == 0 || buf.Count > 0 && buf.IsPlainOnHost()
}

func bytesOf(buf datatype.Buffer, blocks int) abi.Addr {
	if buf.Count == 0 {
		return 0
	}
	return abi.Addr(buf.Size() * blocks)
}
