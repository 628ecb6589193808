package datatype

import "sort"

// Strip is Count runs of Size bytes, Stride apart, from At. It is the unit in which data is copied, to memory or to a file.
type Strip struct{ At, Size, Stride, Count int }

// layout places the bytes of one element, in the order of the stream. It is a single run, copies of an inner layout,
// or a list of parts. Its memory grows with the constructor's arguments, never with the bytes described.
type layout struct {
	at, size      int
	inner         *layout
	count, stride int
	// parts ends with one that only marks the end.
	parts []part
}

type part struct {
	start int // in the stream
	at    int
	inner *layout // nil for a run
}

func (l *layout) isRun() bool { return l.inner == nil && l.parts == nil }

// repeated merges what it can, so that the innermost runs are as long as they can be.
func (l layout) repeated(count, stride int) layout {
	switch {
	case count == 0 || l.size == 0:
		return layout{}
	case count == 1:
		return l
	case l.isRun() && stride == l.size:
		return layout{at: l.at, size: count * l.size}
	case l.inner != nil && stride == l.count*l.stride:
		l.count, l.size = l.count*count, l.size*count
		return l
	}
	inner := l
	return layout{size: count * l.size, inner: &inner, count: count, stride: stride}
}

// extend appends a part to a list that has no end mark yet.
func (l *layout) extend(next layout) {
	last := len(l.parts) - 1
	switch {
	case next.size == 0:
	case !next.isRun():
		inner := next
		l.parts = append(l.parts, part{start: l.size, inner: &inner})
	case last < 0 || l.parts[last].inner != nil || l.parts[last].at+l.size-l.parts[last].start != next.at:
		l.parts = append(l.parts, part{start: l.size, at: next.at})
	}
	l.size += next.size
}

func (l layout) ended() layout {
	switch {
	case len(l.parts) > 1:
		l.parts = append(l.parts, part{start: l.size})
		return l
	case len(l.parts) == 0:
		return layout{}
	case l.parts[0].inner != nil:
		return *l.parts[0].inner
	}
	return layout{at: l.parts[0].at, size: l.size}
}

// first keeps n bytes of a layout that has no parts.
func (l layout) first(n int) (kept layout) {
	if l.inner == nil {
		return layout{at: l.at, size: n}
	}
	whole := n / l.inner.size
	rest := l.inner.first(n % l.inner.size)
	rest.at += whole * l.stride
	kept.extend(l.inner.repeated(whole, l.stride))
	kept.extend(rest)
	kept = kept.ended()
	kept.at += l.at
	return kept
}

type visitor struct {
	visit func(Strip)
	// copies, if not nil, may take several whole copies of a layout at once.
	copies func(l *layout, base, stride, count int) bool
}

// walk visits the n bytes of the stream that follow offset, for an element at base.
func (l *layout) walk(base, offset, n int, v visitor) {
	base += l.at
	switch {
	case l.inner != nil:
		l.inner.walkCopies(l.stride, base, offset, n, v)
	case l.parts == nil:
		v.visit(Strip{At: base + offset, Size: n, Count: 1})
	default:
		i := 0
		if offset > 0 {
			i = sort.Search(len(l.parts), func(i int) bool { return l.parts[i].start > offset }) - 1
		}
		for ; n > 0; i++ {
			p, length := &l.parts[i], min(n, l.parts[i+1].start-offset)
			if p.inner == nil {
				v.visit(Strip{At: base + p.at + offset - p.start, Size: length, Count: 1})
			} else {
				p.inner.walk(base, offset-p.start, length, v)
			}
			offset, n = offset+length, n-length
		}
	}
}

func (l *layout) walkCopies(stride, base, offset, n int, v visitor) {
	if l.isRun() && stride == l.size {
		l.walk(base, offset, n, v)
		return
	}
	base, offset = base+offset/l.size*stride, offset%l.size
	for n > 0 {
		copies, length := 1, min(n, l.size-offset)
		switch whole := length == l.size; {
		case whole && l.isRun():
			copies = n / l.size
			length *= copies
			v.visit(Strip{base + l.at, l.size, stride, copies})
		case whole && v.copies != nil && v.copies(l, base, stride, n/l.size):
			copies = n / l.size
			length *= copies
		default:
			l.walk(base, offset, length, v)
		}
		base, offset, n = base+copies*stride, 0, n-length
	}
}

// Walk visits, in order, where n bytes of the stream of consecutive elements lie, from offset on.
func (t *Type) Walk(offset, n int, visit func(Strip)) {
	if n > 0 {
		t.layout.walkCopies(t.Extent, 0, offset, n, visitor{visit: visit})
	}
}

// WalkAcross is Walk in few strips and no order: an array of structs gives one for each member.
// A strip's runs lie in the stream from at bytes after offset, and step bytes apart.
func (t *Type) WalkAcross(offset, n int, visit func(s Strip, at, step int)) {
	at := 0
	inOrder := func(s Strip) {
		visit(s, at, s.Size)
		at += s.Bytes()
	}
	across := func(l *layout, base, stride, count int) bool {
		strips, runs := 0, 0
		if count > 1 {
			l.walk(0, 0, l.size, visitor{visit: func(s Strip) { strips, runs = strips+1, runs+s.Count }})
		}
		if runs >= strips*count {
			return false
		}
		l.walk(base, 0, l.size, visitor{visit: func(s Strip) {
			for i := range s.Count {
				visit(Strip{s.At + i*s.Stride, s.Size, stride, count}, at, l.size)
				at += s.Size
			}
		}})
		at += (count - 1) * l.size
		return true
	}
	if n > 0 {
		t.layout.walkCopies(t.Extent, 0, offset, n, visitor{inOrder, across})
	}
}
