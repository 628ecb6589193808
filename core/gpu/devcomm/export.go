package devcomm

import (
	"slices"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

// ticket lets another rank of the node reach consecutive bytes of device memory.
type ticket struct {
	origin
	// id is 0 in a ticket that admits to nothing.
	id            uint64
	handle        cuda.Handle
	base, address abi.Addr
	size          int
}

// origin describes the station that has issued a ticket.
type origin struct {
	peerKey
	station uint64
	gpu     [16]byte
	beacon  cuda.Handle
	// frees counts the exported allocations that have been freed, and freed has the IDs of the latest.
	frees uint64
	freed [4]uint64
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func decode[T any](bytes []byte) (value T) {
	copy(bytesOf(&value), bytes)
	return value
}

// exports is what a station has shared.
type exports struct {
	origin
	// beaconAt is memory of our own, for known answers: the nonce, and then a word of scratch.
	beaconAt abi.Addr
	state    trust
	live     []*allocation
}

type trust uint8

const (
	untried trust = iota
	trusted
	distrusted
)

// exportLimit bounds every peer's mappings of ours. Further allocations are staged.
const exportLimit = 1024

// scratch gives a word of device memory, or 0 if the GPU is full.
func (s *station) scratch() abi.Addr {
	e := &s.exports
	if e.beaconAt == 0 {
		memory, err := cuda.Alloc(16)
		if err != nil || !s.writeWord(memory, s.nonce) {
			return 0
		}
		e.beaconAt = memory
	}
	return e.beaconAt + 8
}

func (s *station) canExport() bool {
	e := &s.exports
	if e.state == untried {
		e.state = distrusted
		if s.devices.options.IPC && s.scratch() != 0 {
			if beacon, ok := cuda.Export(e.beaconAt); ok {
				e.beacon, e.state = beacon, trusted
			}
		}
	}
	return e.state == trusted
}

// export first looks for freed allocations. A new one may have the address of one of them, and peers keep its memory in use.
func (a *allocation) export() {
	s, e := a.station, &a.station.exports
	defer s.Leave(s.Enter())
	if a.Exportable = s.canExport(); !a.Exportable {
		return
	}
	e.live = slices.DeleteFunc(e.live, func(old *allocation) bool {
		gone := cuda.Locate(old.Base).ID != old.ID
		if gone {
			e.freed[e.frees%uint64(len(e.freed))] = old.ID
			e.frees++
			delete(s.devices.allocations, old.ID)
		}
		return gone
	})
	handle, ok := cuda.Export(a.Base)
	if a.Exportable = ok && len(e.live) < exportLimit; a.Exportable {
		a.handle, e.live = &handle, append(e.live, a)
	}
}

// ticketFor a buffer that is in one piece. It has an ID only if the allocation can be shared.
func ticketFor(flat datatype.Buffer) ticket {
	a := home(flat)
	if a.handle == nil && a.Exportable {
		a.export()
	}
	s := a.station
	t := ticket{origin: s.exports.origin, base: a.Base, address: flat.Addr, size: flat.Size()}
	if t.peerKey, t.station, t.gpu = (peerKey{s.devices.process, s.context}), s.nonce, s.GPU; a.handle != nil {
		t.id, t.handle = a.ID, *a.handle
	}
	return t
}

// Ticket implements engine.GPUPaths.
func (d *Buffers) Ticket(buf datatype.Buffer) []byte {
	if flat, ok := buf.Contiguous(); ok {
		if t := ticketFor(flat); t.id != 0 {
			return bytesOf(&t)
		}
	}
	return nil
}
