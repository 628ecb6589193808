package local

import (
	"math/bits"
	"unsafe"

	"rankyoke/core/engine"
)

// message is one that arrived before its receive.
type message struct {
	envelope envelope
	label    label
	size     int
	from     *inbox
	data     []byte // what has come of an eager message
	offered  bool
	offer    details
	ticket   []byte

	links  [patterns]link[message]
	next   *message
	inline [inlineLimit]byte
}

func (m *message) status() engine.Status {
	return engine.Status{Source: m.envelope.source, Tag: m.envelope.tag, Bytes: m.size}
}

// charge is the memory that an eager message takes at a receiver that is not ready for it.
func charge(size int) uint64 {
	const overhead = uint64(unsafe.Sizeof(message{}))
	if size <= inlineLimit {
		return overhead
	}
	return overhead + 1<<sizeClass(size)
}

func sizeClass(size int) int { return bits.Len(uint(size - 1)) }

type messagePool struct {
	free    *message
	buffers [bits.UintSize][][]byte // by size class
}

func (p *messagePool) get() *message {
	m := p.free
	if m == nil {
		m = new(message)
		for i := range m.links {
			m.links[i].item = m
		}
	}
	p.free = m.next
	m.offered, m.data = false, nil
	return m
}

// storage returns an empty slice with room for a message.
func (p *messagePool) storage(m *message, size int) []byte {
	if size <= inlineLimit {
		return m.inline[:0]
	}
	spare := &p.buffers[sizeClass(size)]
	if len(*spare) == 0 {
		return make([]byte, 0, 1<<sizeClass(size))
	}
	buffer := (*spare)[len(*spare)-1]
	*spare = (*spare)[:len(*spare)-1]
	return buffer
}

func (p *messagePool) put(m *message) {
	if cap(m.data) > inlineLimit {
		spare := &p.buffers[sizeClass(cap(m.data))]
		*spare = append(*spare, m.data[:0])
	}
	m.next, p.free = p.free, m
}
