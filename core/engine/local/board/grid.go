package board

import "rankyoke/core/base/abi"

// Grid is a round in which each rank publishes one piece for each rank. In every second use of a large area the pieces
// are transposed, and lie in their readers' areas. So a rank writes the lines that it read last time, which are still
// in its cache, and need not take its own back from the others. Small areas have ClaimAhead for that.
type Grid struct {
	row        Row
	piece      int
	transposed bool
}

// Grid follows Begin for one piece for each rank, and every rank must call it in that round.
func (l *Lane) Grid(piece int) Grid {
	g := Grid{row: l.Row(l.round, piece*l.Size), piece: piece}
	if piece*l.Size > smallLimit {
		next := &l.transposesNext[l.round%largeDepth]
		g.transposed = *next
		*next = !*next
	}
	return g
}

// From gives the pieces that a rank writes, by reader.
func (g Grid) From(writer int) Row { return g.line(writer, g.transposed) }

// To gives the pieces that a rank reads, by writer.
func (g Grid) To(reader int) Row { return g.line(reader, !g.transposed) }

func (g Grid) line(rank int, acrossAreas bool) Row {
	if acrossAreas {
		return Row{First: g.row.First + abi.Addr(rank*g.piece), Stride: g.row.Stride}
	}
	return Row{First: g.row.Of(rank), Stride: g.piece}
}

// IsTransposed is false if what a rank writes is its own area, in order.
func (g Grid) IsTransposed() bool { return g.transposed }

// markDefined follows any round with a large area, since any may be a Grid's next, and a Grid writes to all of them.
func (l *Lane) markDefined() {
	for rank := range l.Size {
		l.endpoint.MarkDefined(l.Area(rank, l.round, l.begun))
	}
}
