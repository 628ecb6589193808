package devcomm

import (
	"slices"
	"time"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/devcomm/ptx"
)

// proposal is a rank's part in a collective whose buffers are all in one piece, in one context.
// Every rank sees them all, and so decides alike.
type proposal struct {
	// A buffer that a rank does not have has size 0. An input that is in place has its own ticket all the same.
	send, recv ticket
	gpu        [16]byte
	station    uint64
	scalar     ptx.Scalar
	// shared says that both tickets can be used, and regular that the blocks lie where the other ranks would expect.
	shared, regular bool
	nccl, threads   bool
	// launched says that this rank did the work of its last meeting.
	launched bool
	arrival  time.Duration
}

var _ [engine.ProposalLimit - unsafe.Sizeof(proposal{})]byte

// meeting is one collective on this rank.
type meeting struct {
	*station
	comm engine.Comm
	call *engine.Collective
	all  []proposal
}

// whole is all the blocks as one buffer, if they follow each other.
func whole(blocks *datatype.Blocks, ranks int) datatype.Buffer {
	count := blocks.Count * ranks
	for _, n := range blocks.Counts {
		count += n
	}
	return blocks.Part(0, count)
}

// extents gives a rank's input and output, each as one buffer.
func extents(call *engine.Collective, rank, ranks int) (send, recv datatype.Buffer, regular bool) {
	send, recv, regular = call.Send.Buffer, call.Recv.Buffer, true
	none := datatype.Buffer{Type: datatype.Byte}
	switch call.Kind {
	case engine.Bcast:
		send = recv
	case engine.Reduce:
		if rank != call.Root {
			recv = none
		}
	case engine.Exscan:
		if rank == 0 {
			recv = none
		}
	case engine.ReduceScatter:
		send, regular = whole(&call.Send, ranks), send.Addr != recv.Addr
	case engine.Allgather:
		if send.InPlace() {
			send = call.Recv.Block(rank)
		}
		if regular = call.Recv.Uniform(); regular {
			recv = whole(&call.Recv, ranks)
		} else {
			recv.Count = slices.Max(call.Recv.Counts)
		}
	case engine.Alltoall:
		send, recv = whole(&call.Send, ranks), whole(&call.Recv, ranks)
	}
	return send, recv, regular
}

// Propose implements engine.GPUPaths.
func (d *Buffers) Propose(call *engine.Collective, rank, ranks int, into []byte) bool {
	if call.Kind == engine.Alltoall && call.Send.InPlace() {
		return false
	}
	send, recv, regular := extents(call, rank, ranks)
	p := proposal{shared: true, regular: regular, nccl: d.options.NCCL, threads: d.options.Lock.On}
	alignment := abi.Addr(1)
	if call.Op.Handle != 0 {
		var known bool
		if !call.Op.Own {
			p.scalar, known = ptx.ScalarOf(call.Op.Handle, call.Send.Type.Base)
		}
		if alignment = abi.Addr(p.scalar.Size); !known {
			return false
		}
	}
	admit := func(buf datatype.Buffer, t *ticket) bool {
		flat, inOnePiece := buf.Contiguous()
		if buf.Size() == 0 {
			return true
		}
		if buf.Device == nil || !inOnePiece || flat.Addr%alignment != 0 || p.station != 0 && p.station != home(buf).station.nonce {
			return false
		}
		*t = ticketFor(flat)
		p.gpu, p.station, p.shared, p.launched = t.gpu, t.station, p.shared && t.id != 0, home(buf).station.launched
		return true
	}
	if !admit(send, &p.send) || !admit(recv, &p.recv) || p.station == 0 {
		return false
	}
	p.arrival = time.Duration(time.Now().UnixNano())
	copy(into, bytesOf(&p))
	return true
}

// Meet implements engine.GPUPaths.
func (d *Buffers) Meet(c engine.Comm, call *engine.Collective, proposalOf func(rank int) []byte) engine.Verdict {
	m := meeting{comm: c, call: call, all: make([]proposal, c.Size())}
	for rank := range m.all {
		m.all[rank] = decode[proposal](proposalOf(rank))
	}
	for _, s := range d.stations {
		if s.nonce == m.all[c.Rank()].station {
			m.station = s
		}
	}
	first := &m.all[0]
	shared, regular := m.each(func(p *proposal) bool { return p.shared }), m.each(func(p *proposal) bool { return p.regular && p.scalar == first.scalar })
	switch oneGPU := m.each(func(p *proposal) bool { return p.gpu == first.gpu }); {
	case regular && oneGPU && shared && m.byOneLauncher(), regular && !oneGPU && m.byNCCL():
		return engine.Done
	case shared && call.Op.Handle == 0:
		return engine.ByMessages
	}
	return engine.ByStaging
}

func (m *meeting) each(holds func(*proposal) bool) bool {
	for rank := range m.all {
		if !holds(&m.all[rank]) {
			return false
		}
	}
	return true
}
