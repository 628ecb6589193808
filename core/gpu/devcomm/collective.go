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
	// gpu and nonce are those of the workspace that has the buffers.
	gpu    [16]byte
	nonce  uint64
	scalar ptx.Scalar
	// shared says that both tickets can be used, and regular that the blocks lie where the other ranks would expect.
	shared, regular bool
	ncclAllowed     bool
	// launched is the workspace's.
	launched bool
	arrival  time.Duration
}

// This does not compile if a proposal outgrows its room.
var _ [engine.ProposalLimit - unsafe.Sizeof(proposal{})]byte

// collective is this rank's view of a call for which every rank has made a proposal.
type collective struct {
	*workspace
	comm      engine.Comm
	call      *engine.Collective
	proposals []proposal
}

func (c *collective) reduces() bool { return c.call.Op.Handle != 0 }
func (c *collective) scans() bool   { return c.call.Kind == engine.Scan || c.call.Kind == engine.Exscan }

// whole is all the blocks as one buffer, if they follow each other.
func whole(blocks *datatype.Blocks, ranks int) datatype.Buffer {
	count := blocks.Count * ranks
	for _, n := range blocks.Counts {
		count += n
	}
	return blocks.Part(0, count)
}

// extents gives a rank's input and output, each as one buffer. regular is as in a proposal.
func extents(call *engine.Collective, rank, ranks int) (send, recv datatype.Buffer, regular bool) {
	send, recv = call.Send.Buffer, call.Recv.Buffer
	regular = true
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
		// In place, a rank's result would overwrite input that another's still needs.
		regular = send.Addr != recv.Addr
		send = whole(&call.Send, ranks)
	case engine.Allgather:
		if send.InPlace() {
			send = call.Recv.Block(rank)
		}
		regular = call.Recv.Uniform()
		if regular {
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
func (b *Buffers) Propose(call *engine.Collective, rank, ranks int, into []byte) bool {
	if call.Kind == engine.Alltoall && call.Send.InPlace() {
		return false
	}
	send, recv, regular := extents(call, rank, ranks)
	p := proposal{shared: true, regular: regular, ncclAllowed: b.options.NCCL && !b.nccl.failed}
	if call.Op.Handle != 0 {
		if call.Op.Own {
			return false
		}
		scalar, known := ptx.ScalarOf(call.Op.Handle, call.Send.Type.Base)
		if !known {
			return false
		}
		p.scalar = scalar
	}
	if !p.accepts(send) {
		return false
	}
	p.send = p.include(send)
	if !p.accepts(recv) {
		return false
	}
	p.recv = p.include(recv)
	if p.nonce == 0 {
		return false
	}
	p.arrival = time.Duration(time.Now().UnixNano())
	copy(into, bytesOf(&p))
	return true
}

// accepts tells whether a buffer is empty, or else is aligned, in one piece, and in the same context as the other.
func (p *proposal) accepts(buf datatype.Buffer) bool {
	if buf.Size() == 0 {
		return true
	}
	flat, inOnePiece := buf.Contiguous()
	if buf.Device == nil || !inOnePiece || flat.Addr%abi.Addr(max(p.scalar.Size, 1)) != 0 {
		return false
	}
	return p.nonce == 0 || p.nonce == allocationOf(buf).workspace.nonce
}

// include notes where an accepted buffer lies, and returns its ticket.
func (p *proposal) include(buf datatype.Buffer) ticket {
	if buf.Size() == 0 {
		return ticket{}
	}
	flat, _ := buf.Contiguous()
	t := ticketFor(flat)
	w := allocationOf(buf).workspace
	p.gpu = w.GPU
	p.nonce = w.nonce
	p.launched = w.launched
	p.shared = p.shared && t.id != 0
	// NCCL works in the primary context. Beside another, it would make that one too, at half a gigabyte.
	p.ncclAllowed = p.ncclAllowed && w.Primary
	return t
}

// Meet implements engine.GPUPaths.
func (b *Buffers) Meet(comm engine.Comm, call *engine.Collective, proposalOf func(rank int) []byte) engine.Verdict {
	c := collective{comm: comm, call: call, proposals: make([]proposal, comm.Size())}
	for rank := range c.proposals {
		c.proposals[rank] = decode[proposal](proposalOf(rank))
	}
	c.workspace = b.workspaceWith(c.proposals[comm.Rank()].nonce)
	first := &c.proposals[0]
	shared := c.all(func(p *proposal) bool { return p.shared })
	regular := c.all(func(p *proposal) bool { return p.regular && p.scalar == first.scalar })
	oneGPU := c.all(func(p *proposal) bool { return p.gpu == first.gpu })

	done := false
	switch {
	case regular && oneGPU && shared:
		done = c.byOneLauncher()
	case regular && !oneGPU:
		done = c.byNCCL()
	}
	switch {
	case done:
		return engine.Done
	case shared && !c.reduces():
		return engine.ByMessages
	}
	return engine.ByStaging
}

// all tells whether something holds for every rank's proposal.
func (c *collective) all(holds func(*proposal) bool) bool {
	for rank := range c.proposals {
		if !holds(&c.proposals[rank]) {
			return false
		}
	}
	return true
}

// allAgree is collective, and tells whether every rank has passed true.
func (c *collective) allAgree(own bool) bool {
	least, _, err := engine.Extremes(c.comm, int(abi.Flag(own)))
	must(err)
	return least == 1
}
