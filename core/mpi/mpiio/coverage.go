package mpiio

import (
	"math"
	"math/bits"

	"rankyoke/core/data/datatype"
)

// reachOf is the part of the file from the first of some rising pieces to the last.
func reachOf(pieces []datatype.Strip) span {
	whole := span{from: math.MaxInt}
	for _, s := range pieces {
		whole.from = min(whole.from, s.At)
		whole.to = max(whole.to, s.LastRun()+s.Size)
	}
	return whole
}

// covered merges pieces, which may overlap, into the spans that they fill. It marks a bit for each byte.
func covered(pieces []datatype.Strip) (spans []span) {
	whole := reachOf(pieces)
	// There is at least one bit more than needed, so that the last span ends.
	marks := make([]uint64, whole.length()/64+1)
	for _, s := range pieces {
		for i := range s.Count {
			mark(marks, s.At-whole.from+i*s.Stride, s.Size)
		}
	}
	inSpan := false
	var previousBit uint64
	for i, word := range marks {
		// An edge is a bit that differs from the one before it.
		for edges := word ^ (word<<1 | previousBit); edges != 0; edges &= edges - 1 {
			offset := whole.from + i*64 + bits.TrailingZeros64(edges)
			if inSpan {
				spans[len(spans)-1].to = offset
			} else {
				spans = append(spans, span{from: offset})
			}
			inSpan = !inSpan
		}
		previousBit = word >> 63
	}
	return spans
}

// mark sets n bits, from bit number at.
func mark(marks []uint64, at, n int) {
	for n > 0 {
		width := min(n, 64-at&63)
		marks[at>>6] |= ^uint64(0) >> (64 - width) << (at & 63)
		at += width
		n -= width
	}
}
