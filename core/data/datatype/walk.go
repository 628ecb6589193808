package datatype

import "sort"

// visitor is told where the bytes of a stream lie.
type visitor struct {
	strip func(Strip)
	// copies may be nil. It is offered several whole copies of a layout at once, and tells whether it took them.
	copies func(l *layout, base, stride, count int) (taken bool)
	// runs may be nil. It takes the place of strip for whole runs of a list.
	// The last of the parts only marks their end.
	runs func(parts []part, base int)
}

// Walk visits, in order, where n bytes of the stream of consecutive elements lie, from offset on.
func (t *Type) Walk(offset, n int, visit func(Strip)) {
	if n > 0 {
		t.layout.walkCopies(t.Extent, 0, offset, n, visitor{strip: visit})
	}
}

// walk visits the n bytes of the stream that follow offset, for an element at base.
func (l *layout) walk(base, offset, n int, v visitor) {
	base += l.at
	switch {
	case l.inner != nil:
		l.inner.walkCopies(l.stride, base, offset, n, v)
	case l.parts != nil:
		l.walkParts(base, offset, n, v)
	default:
		v.strip(Strip{At: base + offset, Size: n, Count: 1})
	}
}

// partAt gives the index of the part that holds a byte of the stream, or that of the end mark.
func (l *layout) partAt(offset int) int {
	switch offset {
	case 0:
		return 0
	case l.size:
		return len(l.parts) - 1
	}
	return sort.Search(len(l.parts), func(i int) bool { return l.parts[i].start > offset }) - 1
}

func (l *layout) walkParts(base, offset, n int, v visitor) {
	end := offset + n
	for i := l.partAt(offset); offset < end; i++ {
		if v.runs != nil && l.onlyRuns && offset == l.parts[i].start && end >= l.parts[i+1].start {
			// After this, at most the beginning of one more run is left.
			last := l.partAt(end)
			v.runs(l.parts[i:last+1], base)
			offset = l.parts[last].start
			i = last - 1
			continue
		}
		p := &l.parts[i]
		length := min(end, l.parts[i+1].start) - offset
		if p.inner == nil {
			v.strip(Strip{At: base + p.at + offset - p.start, Size: length, Count: 1})
		} else {
			p.inner.walk(base, offset-p.start, length, v)
		}
		offset += length
	}
}

// walkCopies is walk for copies of the layout that are stride bytes apart.
func (l *layout) walkCopies(stride, base, offset, n int, v visitor) {
	if l.isRun() && stride == l.size {
		l.walk(base, offset, n, v)
		return
	}
	base += offset / l.size * stride
	offset %= l.size
	if offset > 0 {
		length := min(n, l.size-offset)
		l.walk(base, offset, length, v)
		base += stride
		n -= length
	}
	whole := n / l.size
	if whole > 0 {
		l.walkWholeCopies(stride, base, whole, v)
	}
	if rest := n - whole*l.size; rest > 0 {
		l.walk(base+whole*stride, 0, rest, v)
	}
}

func (l *layout) walkWholeCopies(stride, base, count int, v visitor) {
	if l.isRun() {
		v.strip(Strip{At: base + l.at, Size: l.size, Stride: stride, Count: count})
		return
	}
	if v.copies != nil {
		taken := v.copies(l, base, stride, count)
		if taken {
			return
		}
	}
	for i := range count {
		l.walk(base+i*stride, 0, l.size, v)
	}
}

// WalkAcross is Walk in few strips and no order: an array of structs gives one for each member.
// A strip's runs lie in the stream from at bytes after offset, and step bytes apart.
func (t *Type) WalkAcross(offset, n int, visit func(s Strip, at, step int)) {
	t.walkAcross(offset, n, visit, nil)
}

// fewCopies do not repay the search for a better order, where a strip costs only a call.
const fewCopies = 8

// walkAcross gives the whole runs of lists to visitRuns, if that is not nil.
func (t *Type) walkAcross(
	offset, n int, visit func(s Strip, at, step int), visitRuns func(parts []part, base, at int),
) {
	at := 0
	inOrder := func(s Strip) {
		visit(s, at, s.Size)
		at += s.Bytes()
	}
	across := func(l *layout, base, stride, count int) bool {
		if visitRuns != nil && count < fewCopies || !l.hasFewerStripsAcross(count) {
			return false
		}
		l.walk(base, 0, l.size, visitor{strip: func(s Strip) {
			for i := range s.Count {
				visit(Strip{At: s.At + i*s.Stride, Size: s.Size, Stride: stride, Count: count}, at, l.size)
				at += s.Size
			}
		}})
		at += (count - 1) * l.size
		return true
	}
	v := visitor{strip: inOrder, copies: across}
	if visitRuns != nil {
		v.runs = func(parts []part, base int) {
			visitRuns(parts, base, at)
			at += parts[len(parts)-1].start - parts[0].start
		}
	}
	if n > 0 {
		t.layout.walkCopies(t.Extent, 0, offset, n, v)
	}
}

// hasFewerStripsAcross tells whether one strip for each run, across count copies, beats walking each copy.
func (l *layout) hasFewerStripsAcross(count int) bool {
	if count < 2 {
		return false
	}
	var strips, runs int
	l.walk(0, 0, l.size, visitor{strip: func(s Strip) {
		strips++
		runs += s.Count
	}})
	return runs < strips*count
}
