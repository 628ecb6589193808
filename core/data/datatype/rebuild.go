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

// Rebuild describes an element's bytes to a Builder, in as many calls as the layout has nodes.
func Rebuild(t *Type, b Builder) int {
	return b.List(1, func(int) (int, int, int) { return t.layout.rebuild(b) })
}

const longestCount = 1 << 30

// rebuild gives the layout as one block of a list.
func (l *layout) rebuild(b Builder) (inner, length, at int) {
	switch {
	case l.parts != nil:
		return b.List(len(l.parts)-1, func(i int) (int, int, int) {
			p := l.parts[i]
			if p.inner == nil {
				p.inner = &layout{at: p.at, size: l.parts[i+1].start - p.start}
			}
			return p.inner.rebuild(b)
		}), 1, l.at
	case l.inner != nil:
		inner, length, at = l.inner.rebuild(b)
		return repeatAny(b, inner, length, l.count, l.stride), 1, l.at + at
	case l.size > longestCount:
		return repeatAny(b, b.Byte(), 1, l.size, 1), 1, l.at
	}
	return b.Byte(), l.size, l.at
}

func repeatAny(b Builder, inner, length, count, stride int) int {
	if count <= longestCount {
		return b.Repeat(inner, length, count, stride)
	}
	whole, span := count/longestCount, longestCount*stride
	parts := [2]int{repeatAny(b, b.Repeat(inner, length, longestCount, stride), 1, whole, span), b.Repeat(inner, length, count%longestCount, stride)}
	return b.List(2, func(i int) (int, int, int) { return parts[i], 1, i * whole * span })
}
