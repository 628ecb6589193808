package transport

import (
	"math/bits"

	"rankyoke/core/engine"
)

// queue is a doubly linked list. Items bring their own links, so it never allocates.
type queue[T any] struct {
	first, last *link[T]
	// key and next are used while it is in an index. next is the next queue in the bucket, or among the free.
	key  envelope
	next *queue[T]
}

type link[T any] struct {
	item           *T
	queue          *queue[T]
	previous, next *link[T]
}

func (q *queue[T]) push(l *link[T]) {
	l.queue = q
	l.previous = q.last
	l.next = nil
	if q.last == nil {
		q.first = l
	} else {
		q.last.next = l
	}
	q.last = l
}

func (q *queue[T]) remove(l *link[T]) {
	if l.previous == nil {
		q.first = l.next
	} else {
		l.previous.next = l.next
	}
	if l.next == nil {
		q.last = l.previous
	} else {
		l.next.previous = l.previous
	}
}

// index is a hash table of queues, none of which is empty. They are reused, so once warm it never allocates,
// which a Go map does not promise.
type index[T any] struct {
	buckets []*queue[T]
	count   int
	free    *queue[T]
}

func (x *index[T]) empty() bool { return x.count == 0 }

// find returns the pointer to a key's queue, or the nil pointer at the end of its bucket.
func (x *index[T]) find(key envelope) **queue[T] {
	sourceAndTag := uint64(uint32(key.source))<<32 | uint64(uint32(key.tag))
	hash := (key.context*engine.HashMultiplier ^ sourceAndTag) * engine.HashMultiplier
	bucket, _ := bits.Mul64(hash, uint64(len(x.buckets)))
	at := &x.buckets[bucket]
	for *at != nil && (*at).key != key {
		at = &(*at).next
	}
	return at
}

// first gives the oldest item with a key. The index must not be empty.
func (x *index[T]) first(key envelope) *T {
	if q := *x.find(key); q != nil {
		return q.first.item
	}
	return nil
}

func (x *index[T]) add(key envelope, l *link[T]) {
	if x.count == len(x.buckets) {
		x.grow()
	}
	at := x.find(key)
	if *at == nil {
		*at = x.newQueue(key)
	}
	(*at).push(l)
}

func (x *index[T]) newQueue(key envelope) *queue[T] {
	q := x.free
	if q == nil {
		q = new(queue[T])
	}
	x.free = q.next
	x.count++
	*q = queue[T]{key: key}
	return q
}

func (x *index[T]) remove(l *link[T]) {
	q := l.queue
	q.remove(l)
	if q.first == nil {
		*x.find(q.key) = q.next
		q.next = x.free
		x.free = q
		x.count--
	}
}

func (x *index[T]) queues() []*queue[T] {
	all := make([]*queue[T], 0, x.count)
	for _, q := range x.buckets {
		for ; q != nil; q = q.next {
			all = append(all, q)
		}
	}
	return all
}

func (x *index[T]) grow() {
	all := x.queues()
	x.buckets = make([]*queue[T], max(64, 4*len(all)))
	for _, q := range all {
		q.next = nil
		*x.find(q.key) = q
	}
}
