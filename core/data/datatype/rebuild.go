package datatype

// Twin is another library's type for the same bytes. Copies of a Type share it, and it lasts as long as they do.
type Twin struct{ Handle int }

// Builder makes another library's types. No count or length that it gets is beyond 32 bits.
type Builder interface {
	Byte() int
	// Repeat is count blocks of length elements, stride bytes apart.
	Repeat(inner, length, count, stride int) int
	// List is blocks at places in bytes.
	List(n int, part func(i int) (inner, length, at int)) int
}

// longestCount is the largest count that a Builder is given.
const longestCount = 1 << 30

// Rebuild describes an element's bytes to a Builder, in as many calls as the layout has nodes.
func Rebuild(t *Type, b Builder) int {
	return b.List(1, func(int) (int, int, int) { return t.layout.rebuild(b) })
}

// rebuild gives the layout as one block of a list.
func (l *layout) rebuild(b Builder) (inner, length, at int) {
	switch {
	case l.parts != nil:
		list := b.List(len(l.parts)-1, func(i int) (int, int, int) { return l.partLayout(i).rebuild(b) })
		return list, 1, l.at
	case l.inner != nil:
		inner, length, at = l.inner.rebuild(b)
		return repeatAny(b, inner, length, l.count, l.stride), 1, l.at + at
	case l.size > longestCount:
		return repeatAny(b, b.Byte(), 1, l.size, 1), 1, l.at
	}
	return b.Byte(), l.size, l.at
}

// partLayout is an entry of a list as a layout of its own.
func (l *layout) partLayout(i int) *layout {
	p := l.parts[i]
	if p.inner != nil {
		return p.inner
	}
	return &layout{at: p.at, size: l.parts[i+1].start - p.start}
}

// repeatAny is Repeat for any count. A large one becomes whole groups of longestCount, and the rest.
func repeatAny(b Builder, inner, length, count, stride int) int {
	if count <= longestCount {
		return b.Repeat(inner, length, count, stride)
	}
	groups := count / longestCount
	groupStride := longestCount * stride
	group := b.Repeat(inner, length, longestCount, stride)
	whole := repeatAny(b, group, 1, groups, groupStride)
	rest := b.Repeat(inner, length, count%longestCount, stride)
	return b.List(2, func(i int) (int, int, int) {
		if i == 0 {
			return whole, 1, 0
		}
		return rest, 1, groups * groupStride
	})
}
