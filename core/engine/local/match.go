package local

import "rankyoke/core/abi"

// envelope says which receives a message can match. In a receive, source and tag may be wildcards.
type envelope struct {
	context uint64
	source  int32 // in the communicator
	tag     int32
}

// collectiveContext keeps a collective's messages apart from the user's. Contexts are aligned offsets, so the bit is free.
const collectiveContext = 1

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
	r.order = m.order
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
		m.posted[earliest.envelope.pattern()]--
		m.receives.remove(&earliest.posted)
	}
	return earliest
}

func (m *matcher) addMessage(message *message) {
	m.inUse[everything] = true
	for p, inUse := range m.inUse {
		if inUse {
			m.messages.add(message.envelope.as(pattern(p)), &message.links[p])
		}
	}
}

// takeMessage removes the earliest message that matches a receive.
func (m *matcher) takeMessage(e envelope) *message {
	if m.messages.empty() {
		return nil
	}
	if p := e.pattern(); !m.inUse[p] {
		m.startUsing(p)
	}
	message := m.messages.first(e)
	if message == nil {
		return nil
	}
	for p, inUse := range m.inUse {
		if inUse {
			m.messages.remove(&message.links[p])
		}
	}
	return message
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
