package devcomm

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

type peerKey struct {
	process uint64
	context uintptr
}

// peer is another rank's station. Mappings go by the ID of the allocation, which unlike its address is never used again.
type peer struct {
	station  uint64
	state    trust
	frees    uint64
	mappings map[uint64]abi.Addr
}

func (p *peer) unmap(which func(id uint64) bool) {
	for id, memory := range p.mappings {
		if which(id) {
			cuda.Unmap(memory)
			delete(p.mappings, id)
		}
	}
}

func every(uint64) bool { return true }

func (s *station) forgetPeers() {
	defer s.Leave(s.Enter())
	for _, p := range s.peers {
		p.unmap(every)
	}
}

// peerOf takes note of what a ticket says has been freed.
func (s *station) peerOf(o *origin) *peer {
	p := s.peers[o.peerKey]
	if p == nil || p.station != o.station {
		if p != nil {
			p.unmap(every)
		}
		p = &peer{station: o.station, frees: o.frees, mappings: map[uint64]abi.Addr{}, state: distrusted}
		if s.peers[o.peerKey] = p; s.findsBeacon(o) {
			p.state = trusted
		}
	}
	if o.frees > p.frees {
		missed := o.frees-p.frees > uint64(len(o.freed))
		p.unmap(func(id uint64) bool { return missed || slices.Contains(o.freed[:], id) })
		p.frees = o.frees
	}
	return p
}

// findsBeacon is the known answer: it maps a peer's memory and copies from it as a message would.
func (s *station) findsBeacon(o *origin) bool {
	scratch := s.scratch()
	if scratch == 0 {
		return false
	}
	beacon := cuda.Import(o.beacon)
	if beacon == 0 {
		return false
	}
	defer cuda.Unmap(beacon)
	copied := s.Copy(scratch, beacon, 8) == nil
	if word, read := s.readWord(scratch); copied && read && word == o.station {
		return true
	}
	s.devices.options.Warn("another rank's GPU memory was mapped, but a test read of it gave a wrong answer, so GPU buffers go through the host\n" +
		"  remedy: tell the administrator; PCIe access control (ACS) and the IOMMU are known to break peer access")
	return false
}

// reach gives the address of a ticket's bytes in this context, or 0.
func (s *station) reach(t *ticket) abi.Addr {
	switch {
	case t.station == s.nonce:
		return t.address
	case t.id == 0 || t.process == s.devices.process || !s.devices.options.IPC:
		return 0
	}
	p := s.peerOf(&t.origin)
	memory := p.mappings[t.id]
	if memory == 0 && p.state == trusted {
		if memory = cuda.Import(t.handle); memory != 0 {
			p.mappings[t.id] = memory
		}
	}
	if memory == 0 {
		return 0
	}
	return memory + (t.address - t.base)
}

// transfer copies between a buffer and a ticket's bytes, as many as both have. Only plain copies cross between GPUs.
func transfer(way direction, buf datatype.Buffer, encoded []byte) bool {
	t, s := decode[ticket](encoded), home(buf).station
	if _, inOnePiece := buf.Contiguous(); !inOnePiece && t.gpu != s.GPU {
		return false
	}
	defer s.Leave(s.Enter())
	theirs := s.reach(&t)
	if theirs == 0 {
		return false
	}
	must(s.move(way, buf, 0, theirs, min(buf.Size(), t.size)))
	s.wait()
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
	return decode[ticket](encoded).gpu == home(buf).station.GPU
}

// GPU implements engine.GPUPaths.
func (*Buffers) GPU(buf datatype.Buffer) uint64 { return decode[uint64](home(buf).station.GPU[:]) }
