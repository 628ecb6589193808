package transport

import (
	"math/bits"
	"unsafe"

	"rankyoke/core/engine"
)

// message is one that arrived before its receive.
type message struct {
	header
	from *inbox
	// data is what has come of an eager message.
	data []byte
	// The next four are for a message that is offered.
	offered bool
	offer   details
	ticket  []byte
	// staged says that data holds an offered message too.
	staged bool

	links    [patterns]link[message]
	nextFree *message
	inline   [inlineLimit]byte
}

func (m *message) status() engine.Status {
	return engine.Status{Source: m.envelope.source, Tag: m.envelope.tag, Bytes: m.size}
}

// inlineCharge is the charge for a message that needs no buffer.
const inlineCharge = uint64(unsafe.Sizeof(message{}))

// charge is the memory that an eager message takes at a receiver that is not ready for it.
func charge(size int) uint64 {
	if size <= inlineLimit {
		return inlineCharge
	}
	return inlineCharge + 1<<sizeClass(size)
}

// sizeClass is the logarithm of the size of the buffer for a message.
func sizeClass(size int) int { return bits.Len(uint(size - 1)) }

// messagePool reuses messages and their buffers, so that a steady flow allocates nothing.
type messagePool struct {
	free *message
	// spares are the buffers that are not in use, by size class, and spareBytes is their total size.
	spares     [bits.UintSize][][]byte
	spareBytes int
}

func (p *messagePool) get() *message {
	m := p.free
	if m == nil {
		m = new(message)
		for i := range m.links {
			m.links[i].item = m
		}
	}
	p.free = m.nextFree
	return m
}

// storage returns an empty slice with room for a message.
func (p *messagePool) storage(m *message, size int) []byte {
	if size <= inlineLimit {
		return m.inline[:0]
	}
	spares := &p.spares[sizeClass(size)]
	last := len(*spares) - 1
	if last < 0 {
		p.dropExcess()
		return make([]byte, 0, 1<<sizeClass(size))
	}
	buffer := (*spares)[last]
	(*spares)[last] = nil
	*spares = (*spares)[:last]
	p.spareBytes -= cap(buffer)
	return buffer
}

// dropExcess is called when the spares are all of the wrong sizes. Without it, a flood of messages of each size in
// turn would each leave its own buffers behind.
func (p *messagePool) dropExcess() {
	if p.spareBytes > creditPerRank {
		clear(p.spares[:])
		p.spareBytes = 0
	}
}

func (p *messagePool) put(m *message) {
	if size := cap(m.data); size > inlineLimit {
		spares := &p.spares[sizeClass(size)]
		*spares = append(*spares, m.data[:0])
		p.spareBytes += size
	}
	m.data = nil
	m.offered = false
	m.staged = false
	m.nextFree = p.free
	p.free = m
}
