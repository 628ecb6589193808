package devcomm

import (
	"slices"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

// ticket lets another rank of the node reach consecutive bytes of GPU memory.
type ticket struct {
	owner
	// id and handle are the allocation's. id is 0 if it cannot be shared.
	id     uint64
	handle cuda.Handle
	// base is where the allocation starts, and address where the bytes do, both in the owner's process.
	base, address abi.Addr
	size          int
}

// owner describes the workspace that has issued a ticket.
type owner struct {
	peerKey
	nonce uint64
	gpu   [16]byte
	// beacon is the handle of memory that holds the nonce, with which a peer tests that IPC works.
	beacon cuda.Handle
	// frees counts the exported allocations that have been freed, and freed has the IDs of the latest.
	frees uint64
	freed [4]uint64
}

// bytesOf views a value that holds no pointer, and decode is its reverse.
func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func decode[T any](bytes []byte) (value T) {
	copy(bytesOf(&value), bytes)
	return value
}

// exports is what a workspace has shared.
type exports struct {
	owner
	// beaconAt is three words of our own on the GPU: the nonce, and a place for the result of each known answer.
	beaconAt abi.Addr
	trust    trust
	live     []*allocation
	// tickets counts those issued since live was last searched for what has been freed.
	tickets int
}

// The words that follow the nonce in a beacon.
const (
	scratchOffset    = 8
	ncclResultOffset = 16
	beaconSize       = 24
)

// trust is whether IPC has been seen to work.
type trust uint8

const (
	untried trust = iota
	trusted
	distrusted
)

const (
	// exportLimit bounds every peer's mappings of our memory. Further allocations are staged.
	exportLimit = 1024
	// ticketsPerCheck spreads the search for freed memory thinly: it asks the driver once in so many tickets.
	ticketsPerCheck = 8
)

// scratch gives a word of GPU memory, or 0 if the GPU is full. The first call makes the beacon.
func (w *workspace) scratch() abi.Addr {
	if w.exports.beaconAt == 0 {
		memory, err := cuda.Alloc(beaconSize)
		if err != nil {
			return 0
		}
		if err := w.writeWord(memory, w.nonce); err != nil {
			_ = cuda.Free(memory)
			return 0
		}
		w.exports.beaconAt = memory
	}
	return w.exports.beaconAt + scratchOffset
}

// exportBeacon tells whether the workspace can share memory at all.
func (w *workspace) exportBeacon() bool {
	e := &w.exports
	if e.trust != untried {
		return e.trust == trusted
	}
	e.trust = distrusted
	if !w.buffers.options.IPC || w.scratch() == 0 {
		return false
	}
	beacon, ok := cuda.Export(e.beaconAt)
	if ok {
		e.beacon = beacon
		e.trust = trusted
	}
	return ok
}

// noteFrees finds the exported allocations that the program has freed. Their memory stays in use until the peers
// unmap it, which they do when a ticket brings the news.
func (w *workspace) noteFrees() {
	e := &w.exports
	e.tickets = 0
	e.live = slices.DeleteFunc(e.live, func(a *allocation) bool {
		if cuda.Locate(a.Base).ID == a.ID {
			return false
		}
		e.noteFree(a.ID)
		delete(w.buffers.allocations, a.ID)
		return true
	})
}

func (o *owner) noteFree(id uint64) {
	o.freed[o.frees%uint64(len(o.freed))] = id
	o.frees++
}

// export gives the allocation a handle, or else marks it as not exportable.
func (a *allocation) export() {
	w := a.workspace
	pushed := w.Enter()
	defer w.Leave(pushed)
	a.Exportable = w.exportBeacon()
	if !a.Exportable {
		return
	}
	// This one may have the address of one that was freed.
	w.noteFrees()
	handle, ok := cuda.Export(a.Base)
	a.Exportable = ok && len(w.exports.live) < exportLimit
	if a.Exportable {
		a.handle = &handle
		w.exports.live = append(w.exports.live, a)
	}
}

// ticketFor describes a buffer that is in one piece, and shares its allocation if that is possible.
func ticketFor(flat datatype.Buffer) ticket {
	a := allocationOf(flat)
	if a.handle == nil && a.Exportable {
		a.export()
	}
	w := a.workspace
	w.exports.tickets++
	if w.exports.tickets > ticketsPerCheck*len(w.exports.live) {
		w.noteFrees()
	}
	t := ticket{owner: w.exports.owner, base: a.Base, address: flat.Addr, size: flat.Size()}
	t.peerKey = peerKey{process: w.buffers.process, context: w.context}
	t.nonce = w.nonce
	t.gpu = w.GPU
	if a.handle != nil {
		t.id = a.ID
		t.handle = *a.handle
	}
	return t
}

// Ticket implements engine.GPUPaths.
func (*Buffers) Ticket(buf datatype.Buffer) []byte {
	flat, inOnePiece := buf.Contiguous()
	if !inOnePiece {
		return nil
	}
	t := ticketFor(flat)
	if t.id == 0 {
		return nil
	}
	return bytesOf(&t)
}
