package transport

import (
	"iter"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
)

// envelope says which receives a message can match. In a receive, source and tag may be wildcards.
type envelope struct {
	context uint64
	// source is a rank of the communicator.
	source int32
	tag    int32
}

// accepts tells whether a receive with this envelope matches a message.
func (e envelope) accepts(message envelope) bool {
	return e.context == message.context &&
		(e.source == message.source || e.source == abi.AnySource) &&
		(e.tag == message.tag || e.tag == abi.AnyTag)
}

// A Space keeps the library's messages apart from the program's and from each other.
type Space uint8

// The spaces of a communicator.
const (
	programSpace Space = iota
	asideSpace
	BlockingSpace
	NonblockingSpace
	SubsetSpace
)

// A communicator's context has its low ContextShift bits free. The lower byte holds the space. In the upper one a
// collective's message carries a byte of the collective's hash, which plays no part in matching.
const (
	ContextShift = 16
	checkShift   = 8
	checkBits    = 0xff << checkShift
)

func (e envelope) space() Space { return Space(e.context) }

// in moves an envelope of the program's to another space.
func (e envelope) in(s Space) envelope {
	e.context |= uint64(s)
	return e
}

// isPrograms tells whether the program knows of the message, which is so of a partitioned one too.
func (e envelope) isPrograms() bool { return e.space() == programSpace || e.space() == asideSpace }

// programsTag is the tag that the program gave.
func (e envelope) programsTag() int {
	if e.space() == asideSpace {
		return int(e.tag) % engine.AsideTagPeriod
	}
	return int(e.tag)
}

// communicator is the context without the space.
func (e envelope) communicator() uint64 { return e.context >> ContextShift << ContextShift }

// A pattern says which of a receive's fields are wildcards.
type pattern int

const (
	anySource pattern = 1 << iota
	anyTag
	anything = anySource | anyTag
	patterns = anything + 1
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
//
// Most programs have few waiting, or take them in order. So each joins a plain list, which is searched from the
// front. A search that gets as far as scanLimit moves the whole list to a hash table. What is in the table is thus
// older than what is in the list, and is searched first.
type matcher struct {
	listedReceives queue[Request]
	// A receive is indexed under its own envelope. indexedOf counts those of each pattern.
	indexedReceives index[Request]
	indexedOf       [patterns]int
	// order numbers the receives as they are indexed.
	order uint64

	listedMessages queue[message]
	// A message is indexed under each pattern that is inUse. The one for anything keeps the order of arrival,
	// from which the others are filled when they are first needed.
	indexedMessages index[message]
	inUse           [patterns]bool
	// offers finds those that their senders ask back. Few programs cancel a send, so it is nil until one does.
	offers map[offerKey]*message
}

const scanLimit = 16

// empty tells whether neither a receive nor a message is waiting.
func (m *matcher) empty() bool {
	return m.listedReceives.first == nil && m.indexedReceives.count == 0 && !m.hasMessages()
}

func (m *matcher) hasMessages() bool {
	return m.listedMessages.first != nil || m.indexedMessages.count > 0
}

func (m *matcher) addReceive(r *Request) {
	r.unmatched = true
	m.listedReceives.push(&r.link)
}

// oldestReceive is nil if there is none, or if it is not in the list.
func (m *matcher) oldestReceive() *Request {
	if m.listedReceives.first == nil || m.indexedReceives.count > 0 {
		return nil
	}
	return m.listedReceives.first.item
}

// takeReceive removes the earliest receive that matches a message.
func (m *matcher) takeReceive(message envelope) *Request {
	if !m.indexedReceives.empty() {
		r := m.takeIndexedReceive(message)
		if r != nil {
			return r
		}
	}
	scanned := 0
	for l := m.listedReceives.first; l != nil; l = l.next {
		if r := l.item; r.envelope.accepts(message) {
			r.unmatched = false
			m.listedReceives.remove(l)
			return r
		}
		scanned++
		if scanned == scanLimit {
			m.indexReceives()
			return m.takeIndexedReceive(message)
		}
	}
	return nil
}

func (m *matcher) indexReceives() {
	for m.listedReceives.first != nil {
		r := m.listedReceives.first.item
		m.listedReceives.remove(&r.link)
		m.order++
		r.order = m.order
		m.indexedOf[r.envelope.pattern()]++
		m.indexedReceives.add(r.envelope, &r.link)
	}
}

func (m *matcher) takeIndexedReceive(message envelope) *Request {
	var earliest *Request
	for p := range patterns {
		if m.indexedOf[p] == 0 {
			continue
		}
		r := m.indexedReceives.first(message.as(p))
		if r != nil && (earliest == nil || r.order < earliest.order) {
			earliest = r
		}
	}
	if earliest != nil {
		m.removeReceive(earliest)
	}
	return earliest
}

func (m *matcher) removeReceive(r *Request) {
	r.unmatched = false
	if r.link.queue == &m.listedReceives {
		m.listedReceives.remove(&r.link)
		return
	}
	m.indexedOf[r.envelope.pattern()]--
	m.indexedReceives.remove(&r.link)
}

func (m *matcher) addMessage(message *message) { m.listedMessages.push(&message.links[anything]) }

// findMessage gives the earliest message that matches a receive.
func (m *matcher) findMessage(receive envelope) *message {
	if !m.indexedMessages.empty() {
		if found := m.findIndexedMessage(receive); found != nil {
			return found
		}
	}
	scanned := 0
	for l := m.listedMessages.first; l != nil; l = l.next {
		if receive.accepts(l.item.envelope) {
			return l.item
		}
		scanned++
		if scanned == scanLimit {
			m.indexMessages()
			return m.findIndexedMessage(receive)
		}
	}
	return nil
}

func (m *matcher) indexMessages() {
	m.inUse[anything] = true
	for m.listedMessages.first != nil {
		message := m.listedMessages.first.item
		m.listedMessages.remove(&message.links[anything])
		for p := range patterns {
			if m.inUse[p] {
				m.indexedMessages.add(message.envelope.as(p), &message.links[p])
			}
		}
	}
}

func (m *matcher) findIndexedMessage(receive envelope) *message {
	if p := receive.pattern(); !m.inUse[p] {
		m.inUse[p] = true
		for message := range m.allMessages() {
			if !m.isListed(message) {
				m.indexedMessages.add(message.envelope.as(p), &message.links[p])
			}
		}
	}
	return m.indexedMessages.first(receive)
}

func (m *matcher) isListed(message *message) bool {
	return message.links[anything].queue == &m.listedMessages
}

// takeMessage removes the earliest message that matches a receive.
func (m *matcher) takeMessage(receive envelope) *message {
	message := m.findMessage(receive)
	if message != nil {
		m.removeMessage(message)
	}
	return message
}

func (m *matcher) removeMessage(message *message) {
	if message.offered && m.offers != nil {
		delete(m.offers, keyOf(message))
	}
	if m.isListed(message) {
		m.listedMessages.remove(&message.links[anything])
		return
	}
	for p := range patterns {
		if m.inUse[p] {
			m.indexedMessages.remove(&message.links[p])
		}
	}
}

// allMessages gives those of each context in the order of their arrival.
func (m *matcher) allMessages() iter.Seq[*message] {
	return func(yield func(*message) bool) {
		for _, q := range append(m.indexedMessages.queues(), &m.listedMessages) {
			if q != &m.listedMessages && q.key.pattern() != anything {
				continue
			}
			for l := q.first; l != nil; l = l.next {
				if !yield(l.item) {
					return
				}
			}
		}
	}
}

// offerKey names an offer by its sender's rank in the world and its sender's request.
type offerKey struct {
	sender int
	token  uint32
}

func keyOf(offer *message) offerKey {
	return offerKey{sender: offer.from.peerRank, token: offer.offer.token}
}

// markOffered follows addMessage for one that is only offered.
func (m *matcher) markOffered(message *message) {
	message.offered = true
	if m.offers != nil {
		m.offers[keyOf(message)] = message
	}
}

// takeOffer removes the offer that a sender names, unless it has been matched.
func (m *matcher) takeOffer(sender int, token uint32) *message {
	if m.offers == nil {
		m.offers = map[offerKey]*message{}
		for message := range m.allMessages() {
			if message.offered {
				m.offers[keyOf(message)] = message
			}
		}
	}
	message := m.offers[offerKey{sender: sender, token: token}]
	if message != nil {
		m.removeMessage(message)
	}
	return message
}
