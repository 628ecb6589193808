package analysis

import (
	"cmp"
	"container/heap"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"time"
)

// runLength is how many spans are sorted and packed together.
const runLength = 1 << 18

// spanStore holds tens of millions of spans in about ten bytes each. As in an external sort, they are packed into
// sorted runs as they come, and the runs are merged each time that they are read.
type spanStore struct {
	runs []packedRun
	// loose are the spans that are not in a run yet.
	loose []Span
}

// packedRun is spans in order. Each is five varints: the time since the previous start, the length, the name,
// the track, and the calls with Unfinished in the lowest bit.
type packedRun struct {
	// start is the first span's. Changing it moves them all.
	start time.Duration
	bytes []byte
}

// compareSpans orders by start, and puts a span before those inside it.
func compareSpans(a, b Span) int {
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Or(cmp.Compare(b.reach(), a.reach()), cmp.Compare(a.Track, b.Track), cmp.Compare(a.Name, b.Name))
}

// reach is the end for the purpose of sorting, which comes before an unfinished span is given one.
func (s Span) reach() time.Duration {
	if s.Unfinished {
		return math.MaxInt64
	}
	return s.End
}

func (s *spanStore) add(span Span) {
	s.loose = append(s.loose, span)
	if len(s.loose) == runLength {
		s.pack()
	}
}

// pack turns the loose spans into a run.
func (s *spanStore) pack() {
	if len(s.loose) == 0 {
		return
	}
	slices.SortFunc(s.loose, compareSpans)
	var bytes []byte
	previous := s.loose[0].Start
	for _, span := range s.loose {
		calls := uint64(span.Calls) << 1
		if span.Unfinished {
			calls |= 1
		}
		bytes = binary.AppendUvarint(bytes, uint64(span.Start-previous))
		bytes = binary.AppendUvarint(bytes, uint64(span.Length()))
		bytes = binary.AppendUvarint(bytes, uint64(span.Name))
		bytes = binary.AppendUvarint(bytes, uint64(span.Track))
		bytes = binary.AppendUvarint(bytes, calls)
		previous = span.Start
	}
	// The copy has none of the spare room that appending leaves.
	s.runs = append(s.runs, packedRun{start: s.loose[0].Start, bytes: slices.Clone(bytes)})
	s.loose = s.loose[:0]
}

// shift moves the spans of the runs from firstRun on.
func (s *spanStore) shift(firstRun int, by time.Duration) {
	for i := firstRun; i < len(s.runs); i++ {
		s.runs[i].start += by
	}
}

// all yields the packed spans in order.
func (s *spanStore) all() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		cursors := &minHeap[*cursor]{less: func(a, b *cursor) bool { return compareSpans(a.span, b.span) < 0 }}
		for _, run := range s.runs {
			c := &cursor{span: Span{Start: run.start}, rest: run.bytes}
			c.advance()
			cursors.add(c)
		}
		for cursors.Len() > 0 {
			first := cursors.items[0]
			if !yield(first.span) {
				return
			}
			if len(first.rest) == 0 {
				cursors.removeFirst()
				continue
			}
			first.advance()
			heap.Fix(cursors, 0)
		}
	}
}

// cursor is a place in a run.
type cursor struct {
	span Span
	rest []byte
}

func (c *cursor) advance() {
	c.span.Start += time.Duration(c.varint())
	c.span.End = c.span.Start + time.Duration(c.varint())
	c.span.Name = int32(c.varint())
	c.span.Track = int32(c.varint())
	calls := c.varint()
	c.span.Calls = uint32(calls >> 1)
	c.span.Unfinished = calls&1 != 0
}

func (c *cursor) varint() uint64 {
	value, length := binary.Uvarint(c.rest)
	c.rest = c.rest[length:]
	return value
}

// minHeap adapts a slice to container/heap. Items never pass through Push and Pop, where each would be allocated.
type minHeap[T any] struct {
	items []T
	less  func(a, b T) bool
}

func (h *minHeap[T]) add(item T) {
	h.items = append(h.items, item)
	heap.Fix(h, len(h.items)-1)
}

func (h *minHeap[T]) removeFirst() { heap.Pop(h) }

func (h *minHeap[T]) Len() int           { return len(h.items) }
func (h *minHeap[T]) Less(i, j int) bool { return h.less(h.items[i], h.items[j]) }
func (h *minHeap[T]) Swap(i, j int)      { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *minHeap[T]) Push(item any)      { h.items = append(h.items, item.(T)) }

func (h *minHeap[T]) Pop() any {
	h.items = h.items[:len(h.items)-1]
	return nil
}
