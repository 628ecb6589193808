package devcomm

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

// peerKey names a context in the job. It stays the same when the context is reset.
type peerKey struct {
	process uint64
	context uintptr
}

// peer is what this workspace knows of another rank's.
type peer struct {
	nonce uint64
	trust trust
	// frees is the owner's count of them when we last heard.
	frees uint64
	// mappings go by the ID of the allocation, which unlike its address is never used again.
	mappings map[uint64]abi.Addr
}

func (p *peer) unmap(ids []uint64) {
	for _, id := range ids {
		cuda.Unmap(p.mappings[id])
		delete(p.mappings, id)
	}
}

func (p *peer) unmapAll() {
	for _, memory := range p.mappings {
		cuda.Unmap(memory)
	}
	clear(p.mappings)
}

// stale lists the mappings that may be of freed memory. That is all of them if the owner's list has overflowed.
func (p *peer) stale(o *owner) (ids []uint64) {
	if o.frees <= p.frees {
		return nil
	}
	overflowed := o.frees-p.frees > uint64(len(o.freed))
	for id := range p.mappings {
		if overflowed || slices.Contains(o.freed[:], id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (w *workspace) unmapPeers() {
	pushed := w.Enter()
	defer w.Leave(pushed)
	for _, p := range w.peers {
		p.unmapAll()
	}
}

// peerOf finds the record of a ticket's owner, and unmaps what the ticket says has been freed or reset.
func (w *workspace) peerOf(o *owner) *peer {
	p := w.peers[o.peerKey]
	if p != nil && p.nonce == o.nonce {
		p.unmap(p.stale(o))
		p.frees = max(p.frees, o.frees)
		return p
	}
	if p != nil {
		p.unmapAll()
	}
	p = &peer{nonce: o.nonce, frees: o.frees, mappings: map[uint64]abi.Addr{}}
	p.trust = w.testBeacon(o)
	w.peers[o.peerKey] = p
	return p
}

// testBeacon is the known answer for IPC: it maps a peer's memory and copies from it as a message would.
func (w *workspace) testBeacon(o *owner) trust {
	scratch := w.scratch()
	if scratch == 0 {
		return distrusted
	}
	beacon := cuda.Import(o.beacon)
	if beacon == 0 {
		return distrusted
	}
	defer cuda.Unmap(beacon)
	err := w.Copy(scratch, beacon, 8)
	word, read := w.readWord(scratch)
	if err == nil && read && word == o.nonce {
		return trusted
	}
	w.buffers.options.Warn("another rank's GPU memory was mapped, but a test read of it gave a wrong answer, " +
		"so GPU buffers go through the host\n" +
		"  remedy: tell the administrator; PCIe access control (ACS) and the IOMMU are known to break peer access")
	return distrusted
}

// reach gives the address of a ticket's bytes in this context, or 0 if they cannot be mapped.
func (w *workspace) reach(t *ticket) abi.Addr {
	switch {
	case t.nonce == w.nonce:
		return t.address
	case t.id == 0, t.process == w.buffers.process, !w.buffers.options.IPC:
		return 0
	}
	p := w.peerOf(&t.owner)
	if p.trust != trusted {
		return 0
	}
	memory, mapped := p.mappings[t.id]
	if !mapped {
		memory = cuda.Import(t.handle)
		if memory == 0 {
			return 0
		}
		p.mappings[t.id] = memory
	}
	return memory + (t.address - t.base)
}

// transfer copies between a buffer and a ticket's bytes, as many as both have.
func transfer(way direction, buf datatype.Buffer, encoded []byte) bool {
	t := decode[ticket](encoded)
	w := allocationOf(buf).workspace
	// A buffer with gaps takes a kernel, and only plain copies cross between GPUs.
	if _, inOnePiece := buf.Contiguous(); !inOnePiece && t.gpu != w.GPU {
		return false
	}
	pushed := w.Enter()
	defer w.Leave(pushed)
	theirs := w.reach(&t)
	if theirs == 0 {
		return false
	}
	w.move(way, buf, 0, theirs, min(buf.Size(), t.size))
	w.mustWait()
	return true
}

// Fetch implements engine.GPUPaths.
func (*Buffers) Fetch(buf datatype.Buffer, ticket []byte) bool {
	return transfer(toBuffer, buf, ticket)
}

// Deliver implements engine.GPUPaths.
func (*Buffers) Deliver(buf datatype.Buffer, ticket []byte) bool {
	return transfer(fromBuffer, buf, ticket)
}

// SameGPU implements engine.GPUPaths.
func (*Buffers) SameGPU(buf datatype.Buffer, encoded []byte) bool {
	return decode[ticket](encoded).gpu == allocationOf(buf).workspace.GPU
}

// GPU implements engine.GPUPaths.
func (*Buffers) GPU(buf datatype.Buffer) uint64 {
	return decode[uint64](allocationOf(buf).workspace.GPU[:])
}
