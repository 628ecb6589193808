package devcomm

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/gpu/cuda"
)

// Shared is a ticket to a range of GPU memory, as plain bytes that can be sent to the other ranks of the node.
// It is good until the memory is freed, and needs no release.
type Shared [unsafe.Sizeof(ticket{})]byte

// Share exports a buffer that Locate has found on a GPU. It reports false if the buffer has gaps or has no IPC handle,
// as managed and pool memory have none, or if RYK_IPC is off.
func (b *Buffers) Share(buf datatype.Buffer) (shared Shared, ok bool) {
	if buf.Device == nil {
		return shared, false
	}
	ticket := b.Ticket(buf)
	copy(shared[:], ticket)
	return shared, ticket != nil
}

// Mapping is shared GPU memory as this rank addresses it. Unlike those made for messages, it lasts until Close.
type Mapping struct {
	// Addr and Size are those of the shared bytes.
	Addr abi.Addr
	Size int

	memory allocation
	// imported is the address to unmap. It is 0 if the memory is this rank's own.
	imported abi.Addr
}

// Open maps shared memory into this thread's CUDA context, or else into one that has held a buffer. It makes none.
// It returns nil if there is no context, or if IPC cannot reach the memory or fails its known answer.
func (b *Buffers) Open(shared Shared) *Mapping {
	t := decode[ticket](shared[:])
	w := b.workspaceToOpen(&t)
	if w == nil || t.id == 0 {
		return nil
	}
	m := &Mapping{Addr: t.address, Size: t.size}
	if t.nonce != w.nonce {
		pushed := w.Enter()
		defer w.Leave(pushed)
		if t.process == b.process || !b.options.IPC || w.peerOf(&t.owner).trust != trusted {
			return nil
		}
		// The driver counts the openings of a handle, so this is independent of any mapping for messages.
		m.imported = cuda.Import(t.handle)
		if m.imported == 0 {
			return nil
		}
		m.Addr = m.imported + (t.address - t.base)
	}
	m.memory = allocation{
		Allocation: cuda.Allocation{Base: m.Addr, Size: m.Size, Context: w.context, OnDevice: true},
		workspace:  w,
		onOtherGPU: t.gpu != w.GPU,
	}
	m.memory.device.Memory = &m.memory
	return m
}

func (b *Buffers) workspaceToOpen(t *ticket) *workspace {
	if w := b.workspaceWith(t.nonce); w != nil || !b.driverLoaded() || !cuda.Started() {
		return w
	}
	if context := cuda.CurrentContext(); context != 0 {
		w, _ := b.workspaceIn(context)
		return w
	}
	for _, w := range b.workspaces {
		if w.alive() {
			return w
		}
	}
	return nil
}

// Buffer is count elements at a byte offset, for Copy, Pack and Unpack. The caller checks that they lie within Size.
func (m *Mapping) Buffer(offset, count int, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Addr: m.Addr + abi.Addr(offset), Count: count, Type: t, Device: &m.memory.device}
}

// Close unmaps the memory, which stays in use on its GPU until every rank has done so.
func (m *Mapping) Close() {
	w := m.memory.workspace
	if m.imported != 0 && w.alive() {
		pushed := w.Enter()
		defer w.Leave(pushed)
		cuda.Unmap(m.imported)
	}
	m.imported = 0
}

// Copy moves all of one buffer into another that is no smaller, and returns when it has arrived. Each may be on the
// host, on a GPU or in a Mapping, and may have gaps. They must not overlap.
func Copy(to, from datatype.Buffer) {
	size := from.Size()
	if size == 0 {
		return
	}
	if to.Device != nil && from.Device != nil && allocationOf(to).workspace == allocationOf(from).workspace {
		w := allocationOf(to).workspace
		flatFrom, fromInOnePiece := from.Contiguous()
		flatTo, toInOnePiece := to.Contiguous()
		// A buffer with gaps takes a kernel, which must be able to address the other buffer too.
		switch {
		case fromInOnePiece && (toInOnePiece || !allocationOf(from).onOtherGPU):
			w.moveNow(toBuffer, to, flatFrom.Addr, size)
			return
		case toInOnePiece && !allocationOf(to).onOtherGPU:
			w.moveNow(fromBuffer, from, flatTo.Addr, size)
			return
		}
	}
	from.CopyTo(to)
}
