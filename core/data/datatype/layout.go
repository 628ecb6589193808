package datatype

import "slices"

// layout places the bytes of one element, in the order of the stream. It is a single run, copies of an inner layout,
// or a list of parts. Its memory grows with the constructor's arguments, never with the bytes described.
type layout struct {
	at, size int
	// If inner is not nil, the layout is count copies of it, stride bytes apart.
	inner         *layout
	count, stride int
	// If parts is not nil, the layout is that list. Its last entry only marks the end.
	parts []part
	// onlyRuns says that no part of the list is another layout.
	onlyRuns bool
}

// part is an entry of a list: another layout or, if inner is nil, a run that begins at at.
type part struct {
	// start is where the part begins in the stream.
	start int
	at    int
	inner *layout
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
		l.count *= count
		l.size *= count
		return l
	}
	inner := l
	return layout{size: count * l.size, inner: &inner, count: count, stride: stride}
}

// extend appends a part to a list that has no end mark yet. A run that continues the last one only lengthens it.
func (l *layout) extend(next layout) {
	if next.size == 0 {
		return
	}
	if !next.isRun() {
		inner := next
		l.parts = append(l.parts, part{start: l.size, inner: &inner})
	} else if !l.endsWithRunUpTo(next.at) {
		l.parts = append(l.parts, part{start: l.size, at: next.at})
	}
	l.size += next.size
}

func (l *layout) endsWithRunUpTo(at int) bool {
	if len(l.parts) == 0 {
		return false
	}
	last := l.parts[len(l.parts)-1]
	return last.inner == nil && last.at+l.size-last.start == at
}

// ended gives a list its end mark. A list of one part becomes that part.
func (l layout) ended() layout {
	switch {
	case len(l.parts) > 1:
		l.onlyRuns = !slices.ContainsFunc(l.parts, func(p part) bool { return p.inner != nil })
		l.parts = append(l.parts, part{start: l.size})
		return l
	case len(l.parts) == 0:
		return layout{}
	case l.parts[0].inner != nil:
		return *l.parts[0].inner
	}
	return layout{at: l.parts[0].at, size: l.size}
}

// first keeps n bytes of a layout that has no lists.
func (l layout) first(n int) layout {
	if l.inner == nil {
		return layout{at: l.at, size: n}
	}
	whole := n / l.inner.size
	rest := l.inner.first(n % l.inner.size)
	rest.at += whole * l.stride
	var kept layout
	kept.extend(l.inner.repeated(whole, l.stride))
	kept.extend(rest)
	kept = kept.ended()
	kept.at += l.at
	return kept
}
