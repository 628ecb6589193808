package local

import "rankyoke/core/base/abi"

// envelope says which receives a message can match. In a receive, source and tag may be wildcards.
type envelope struct {
	context uint64
	source  int32 // in the communicator
	tag     int32
}

// A space keeps the library's messages apart from the user's and from each other.
// Contexts are aligned offsets, so their low bits are free to hold it.
type space uint64

const (
	blockingSpace space = iota
	nonblockingSpace
	subsetSpace

	libraryBit = 1
	// A collective's messages carry a byte of its signature in checkBits, which play no part in matching.
	checkBits = 0xff00
	spaceBits = 0xffff
)

func (s space) of(context uint64) uint64 { return context | uint64(s)<<1 | libraryBit }

// A pattern says which of a receive's fields are wildcards.
type pattern int

const (
	anySource pattern = 1 << iota
	anyTag
	patterns = 4
)

func (e envelope) pattern() (p pattern) {
	if e.source == abi.AnySource {
		p |= anySource
	}
	if e.tag == abi.AnyTag {
		p |= anyTag
	}
	return p
}

// as is the envelope of the receives of one pattern that match a message.
func (e envelope) as(p pattern) envelope {
	if p&anySource != 0 {
		e.source = abi.AnySource
	}
	if p&anyTag != 0 {
		e.tag = abi.AnyTag
	}
	return e
}

// matcher pairs messages with receives by MPI's rules, in constant time however many of either are waiting.
// A waiting message is filed under each pattern that the program uses, and a receive under its own.
type matcher struct {
	receives index[request]
	posted   [patterns]int
	order    uint64

	messages index[message]
	inUse    [patterns]bool
}

// everything is always in use: it keeps the order of arrival, from which the other patterns are filed when first needed.
const everything = anySource | anyTag

func (m *matcher) addReceive(r *request) {
	m.order++
	r.order, r.unmatched = m.order, true
	m.posted[r.envelope.pattern()]++
	m.receives.add(r.envelope, &r.posted)
}

// takeReceive removes the earliest receive that matches a message.
func (m *matcher) takeReceive(e envelope) *request {
	var earliest *request
	for p, count := range &m.posted {
		if count == 0 {
			continue
		}
		if r := m.receives.first(e.as(pattern(p))); r != nil && (earliest == nil || r.order < earliest.order) {
			earliest = r
		}
	}
	if earliest != nil {
		m.removeReceive(earliest)
	}
	return earliest
}

func (m *matcher) removeReceive(r *request) {
	r.unmatched = false
	m.posted[r.envelope.pattern()]--
	m.receives.remove(&r.posted)
}

func (m *matcher) addMessage(message *message) {
	m.inUse[everything] = true
	for p, inUse := range m.inUse {
		if inUse {
			m.messages.add(message.envelope.as(pattern(p)), &message.links[p])
		}
	}
}

// findMessage gives the earliest message that matches a receive.
func (m *matcher) findMessage(e envelope) *message {
	if m.messages.empty() {
		return nil
	}
	if p := e.pattern(); !m.inUse[p] {
		m.startUsing(p)
	}
	return m.messages.first(e)
}

func (m *matcher) takeMessage(e envelope) *message {
	message := m.findMessage(e)
	if message != nil {
		m.removeMessage(message)
	}
	return message
}

func (m *matcher) removeMessage(message *message) {
	for p, inUse := range m.inUse {
		if inUse {
			m.messages.remove(&message.links[p])
		}
	}
}

// takeOffer removes the offer that a sender names, unless it has been matched.
func (m *matcher) takeOffer(e envelope, token uint32) *message {
	first := m.findMessage(e)
	if first == nil {
		return nil
	}
	for l := &first.links[e.pattern()]; l != nil; l = l.next {
		if l.item.offered && l.item.offer.token == token {
			m.removeMessage(l.item)
			return l.item
		}
	}
	return nil
}

func (m *matcher) startUsing(p pattern) {
	m.inUse[p] = true
	for _, q := range m.messages.queues() {
		if q.key.pattern() != everything {
			continue
		}
		for l := q.first; l != nil; l = l.next {
			m.messages.add(l.item.envelope.as(p), &l.item.links[p])
		}
	}
}
