package analysis

import (
	"cmp"
	"slices"
	"time"
)

// edge is a span's start, with a step of 1, or its end, with -1.
type edge struct {
	at          time.Duration
	name, track int32
	step        int32
}

// edges puts an end before a start at the same time, since spans that only touch do not overlap.
// length gives what counts of each span, which may be nothing.
func (t *Timeline) edges(length func(Span) time.Duration) []edge {
	var edges []edge
	for _, s := range t.Spans {
		if counted := length(s); counted > 0 {
			runner := t.Tracks[s.Track].Runner
			edges = append(edges, edge{s.Start, s.Name, runner, 1}, edge{s.Start + counted, s.Name, runner, -1})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.step, b.step)) })
	return edges
}

// Scope says which tracks are compared with each other.
type Scope int

// Nodes are never compared, because they have no clock in common.
const (
	InRank Scope = iota
	InNode
)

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
	depth, busy := make([]int32, len(t.Tracks)), make([]int, groups)
	for _, e := range t.edges(func(s Span) time.Duration {
		if !counts(t.Names[s.Name]) {
			return 0
		}
		return max(s.Length()-t.Tracks[s.Track].Tick, 1)
	}) {
		group := groupOf[e.track]
		if depth[e.track] += e.step; depth[e.track] == max(e.step, 0) {
			busy[group] += int(e.step)
		}
		if busy[group] > peak.Tracks {
			peak = Peak{busy[group], e.at, t.Tracks[e.track].Rank}
		}
	}
	return peak
}

// Overlap gives, for each pair of the names, how long both were under way on different tracks, summed over the ranks or nodes.
// A name paired with itself gets the time for which it was on two tracks or more.
func (t *Timeline) Overlap(scope Scope, names []int32) [][]time.Duration {
	n := len(names)
	place := slices.Repeat([]int{-1}, len(t.Names))
	table := make([][]time.Duration, n)
	for i, name := range names {
		place[name], table[i] = i, make([]time.Duration, n)
	}
	// A pair's time is brought up to date only when one of its names changes. With one track, sum says which.
	type presence struct {
		tracks, sum int
		changed     time.Duration
	}
	groupOf, groups := t.groups(scope)
	present, depth := make([]presence, groups*n), make([]int32, len(t.Tracks)*n)
	for _, e := range t.edges(func(s Span) time.Duration {
		if place[s.Name] < 0 {
			return 0
		}
		return s.Length()
	}) {
		i, group := place[e.name], present[groupOf[e.track]*n:][:n]
		if depth[int(e.track)*n+i] += e.step; depth[int(e.track)*n+i] != max(e.step, 0) {
			continue
		}
		own := group[i]
		for j, other := range group {
			if together := own.tracks * other.tracks; together > 1 || together == 1 && own.sum != other.sum {
				table[i][j] += e.at - max(own.changed, other.changed)
				table[j][i] = table[i][j]
			}
		}
		group[i] = presence{own.tracks + int(e.step), own.sum + int(e.step*e.track), e.at}
	}
	return table
}
