package local

import "math/bits"

// golden spreads the bits of a hash.
const golden = 0x9e3779b97f4a7c15

// index is a hash table of first-in, first-out queues. Items bring their own links and queues are reused,
// so once warm it never allocates, which a Go map does not promise.
type index[T any] struct {
	buckets []*queue[T]
	count   int
	free    *queue[T]
}

type queue[T any] struct {
	key         envelope
	first, last *link[T]
	next        *queue[T] // in the bucket, or among the free
}

type link[T any] struct {
	item           *T
	queue          *queue[T]
	previous, next *link[T]
}

func (x *index[T]) empty() bool { return x.count == 0 }

// find returns the pointer to a key's queue, or the nil pointer at the end of its bucket.
func (x *index[T]) find(key envelope) **queue[T] {
	hash := (key.context*golden ^ uint64(uint32(key.source))<<32 ^ uint64(uint32(key.tag))) * golden
	bucket, _ := bits.Mul64(hash, uint64(len(x.buckets)))
	at := &x.buckets[bucket]
	for *at != nil && (*at).key != key {
		at = &(*at).next
	}
	return at
}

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
	q := *at
	if q == nil {
		if q = x.free; q == nil {
			q = new(queue[T])
		}
		x.free = q.next
		*q = queue[T]{key: key, first: l}
		*at = q
		x.count++
	} else {
		q.last.next = l
	}
	l.queue, l.previous, l.next = q, q.last, nil
	q.last = l
}

func (x *index[T]) remove(l *link[T]) {
	q := l.queue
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
	if q.first == nil {
		*x.find(q.key) = q.next
		q.next, x.free = x.free, q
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
