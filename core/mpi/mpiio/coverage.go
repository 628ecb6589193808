package mpiio

import (
	"math/bits"

	"rankyoke/core/data/datatype"
)

type span struct{ from, to int }

// covered merges pieces, which may overlap, into the spans of a window that they fill. It marks a bit for each byte.
func covered(pieces []datatype.Strip, start int) (spans []span) {
	first, end := window, 0
	for _, s := range pieces {
		first, end = min(first, s.At-start), max(end, s.At-start+(s.Count-1)*s.Stride+s.Size)
	}
	marks := make([]uint64, (end-first)/64+1)
	for _, s := range pieces {
		for i := range s.Count {
			mark(marks, s.At-start-first+i*s.Stride, s.Size)
		}
	}
	var edges []int
	var carry uint64
	for i, word := range marks {
		for changes := word ^ (word<<1 | carry); changes != 0; changes &= changes - 1 {
			edges = append(edges, first+i*64+bits.TrailingZeros64(changes))
		}
		carry = word >> 63
	}
	for i := 0; i < len(edges); i += 2 {
		spans = append(spans, span{edges[i], edges[i+1]})
	}
	return spans
}

func mark(marks []uint64, at, n int) {
	for n > 0 {
		width := min(n, 64-at&63)
		marks[at>>6] |= ^uint64(0) >> (64 - width) << (at & 63)
		at, n = at+width, n-width
	}
}
