package analysis

import (
	"iter"
	"math"
	"slices"
	"time"
)

// edge is a span's start, with a step of 1, or its end, with -1.
type edge struct {
	at          time.Duration
	name, track int32
	step        int32
}

// edges yields the starts and ends in order of time. An end comes before a start at the same time, since spans that
// only touch do not overlap. length gives how much of each span counts, which may be nothing.
func (t *Timeline) edges(length func(Span) time.Duration) iter.Seq[edge] {
	return func(yield func(edge) bool) {
		ends := &minHeap[edge]{less: func(a, b edge) bool { return a.at < b.at }}
		yieldEnds := func(until time.Duration) bool {
			for ends.Len() > 0 && ends.items[0].at <= until {
				if !yield(ends.items[0]) {
					return false
				}
				ends.removeFirst()
			}
			return true
		}
		for s := range t.Spans() {
			counted := length(s)
			if counted <= 0 {
				continue
			}
			runner := t.Tracks[s.Track].Runner
			if !yieldEnds(s.Start) || !yield(edge{at: s.Start, name: s.Name, track: runner, step: 1}) {
				return
			}
			ends.add(edge{at: s.Start + counted, name: s.Name, track: runner, step: -1})
		}
		yieldEnds(math.MaxInt64)
	}
}

// outermost tells whether the edge, which has left a depth of nesting, starts or ends a span that is in no other.
func (e edge) outermost(depth int32) bool { return depth == max(e.step, 0) }

// Scope says which tracks are compared with each other.
type Scope int

// Nodes are never compared, because they have no clock in common.
const (
	InRank Scope = iota
	InNode
)

// String is the scope's name in the report.
func (s Scope) String() string {
	if s == InNode {
		return "node"
	}
	return "rank"
}

// groups gives the rank or the node of each track.
func (t *Timeline) groups(scope Scope) (ofTrack []int, count int) {
	nodeOf, count := t.nodes()
	if scope == InRank {
		count = len(t.Ranks)
	}
	for _, track := range t.Tracks {
		if scope == InRank {
			ofTrack = append(ofTrack, track.Rank)
		} else {
			ofTrack = append(ofTrack, nodeOf[track.Rank])
		}
	}
	return ofTrack, count
}

// Peak is the most tracks that were busy at once.
type Peak struct {
	Tracks int
	// At is when it was first reached, and Rank indexes a rank that took part.
	At   time.Duration
	Rank int
}

// Peak counts nested spans once. An overlap within the timer's tick does not count, since it may be rounding.
func (t *Timeline) Peak(scope Scope, counts func(Name) bool) (peak Peak) {
	groupOf, groups := t.groups(scope)
	depth := make([]int32, len(t.Tracks))
	busy := make([]int, groups)
	length := func(s Span) time.Duration {
		if !counts(t.Names[s.Name]) {
			return 0
		}
		return max(s.Length()-t.Tracks[s.Track].Tick, 1)
	}
	for e := range t.edges(length) {
		group := groupOf[e.track]
		depth[e.track] += e.step
		if e.outermost(depth[e.track]) {
			busy[group] += int(e.step)
		}
		if busy[group] > peak.Tracks {
			peak = Peak{Tracks: busy[group], At: e.at, Rank: t.Tracks[e.track].Rank}
		}
	}
	return peak
}

// Overlap gives, for each pair of the names, how long both were under way on different tracks, summed over the ranks or
// nodes. A name paired with itself gets the time for which it was on two tracks or more.
func (t *Timeline) Overlap(scope Scope, names []int32) [][]time.Duration {
	n := len(names)
	place := slices.Repeat([]int{-1}, len(t.Names))
	table := make([][]time.Duration, n)
	for i, name := range names {
		place[name] = i
		table[i] = make([]time.Duration, n)
	}
	// presence is where a name is under way. A pair's time is brought up to date only when one of its names changes.
	type presence struct {
		// tracks counts the tracks, and sum adds up their indices, so that it identifies a track that is alone.
		tracks, sum int
		changed     time.Duration
	}
	groupOf, groups := t.groups(scope)
	present := make([]presence, groups*n)
	depths := make([]int32, len(t.Tracks)*n)
	length := func(s Span) time.Duration {
		if place[s.Name] < 0 {
			return 0
		}
		return s.Length()
	}
	for e := range t.edges(length) {
		i := place[e.name]
		group := present[groupOf[e.track]*n:][:n]
		depth := &depths[int(e.track)*n+i]
		*depth += e.step
		if !e.outermost(*depth) {
			continue
		}
		own := group[i]
		for j, other := range group {
			if together := own.tracks * other.tracks; together > 1 || together == 1 && own.sum != other.sum {
				table[i][j] += e.at - max(own.changed, other.changed)
				table[j][i] = table[i][j]
			}
		}
		group[i] = presence{tracks: own.tracks + int(e.step), sum: own.sum + int(e.step*e.track), changed: e.at}
	}
	return table
}
