package analysis

import (
	"cmp"
	"slices"
	"time"

	"rankyoke/core/trace"
)

// Total is the spans of one name.
type Total struct {
	Name                    int32
	Count, TooShort         int
	Time, Shortest, Longest time.Duration
	CoarsestTick            time.Duration
}

// precedence puts work on devices before the program's other spans, and those before the library's.
func precedence(kind trace.Category) int {
	switch {
	case kind.Queued():
		return 0
	case kind == trace.Host:
		return 1
	}
	return 2
}

// Totals sums the spans of each name, and lists the name with the most time first.
func (t *Timeline) Totals() []Total {
	totals := make([]Total, len(t.Names))
	for s := range t.Spans() {
		total := &totals[s.Name]
		track := t.Tracks[s.Track]
		each := s.Length() / time.Duration(s.Calls)
		if total.Count == 0 {
			*total = Total{Name: s.Name, Shortest: each}
		}
		total.Count += int(s.Calls)
		total.Time += s.Length()
		total.Shortest = min(total.Shortest, each)
		total.Longest = max(total.Longest, each)
		total.CoarsestTick = max(total.CoarsestTick, track.Tick)
		if !s.Unfinished && track.TooShort(each) {
			total.TooShort += int(s.Calls)
		}
	}
	totals = slices.DeleteFunc(totals, func(total Total) bool { return total.Count == 0 })
	slices.SortFunc(totals, func(a, b Total) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name))
	})
	return totals
}

// foremost picks n totals, by precedence and then by time. Within a precedence they are in the order of the file.
func (t *Timeline) foremost(totals []Total, n int) []Total {
	byPrecedence := func(a, b Total) int {
		return cmp.Compare(precedence(t.Names[a.Name].Kind), precedence(t.Names[b.Name].Kind))
	}
	chosen := slices.SortedStableFunc(slices.Values(totals), byPrecedence)[:min(n, len(totals))]
	slices.SortStableFunc(chosen, func(a, b Total) int {
		return cmp.Or(byPrecedence(a, b), cmp.Compare(a.Name, b.Name))
	})
	return chosen
}

// Waiting is one rank's time in calls that wait or poll.
type Waiting struct {
	Rank int
	// Traced is from its first span to its last. Time counts threads that wait together once.
	Traced, Time time.Duration
	// Mostly is the call with the most of it, or -1.
	Mostly int32
}

// Waits has a row for each rank that has a span.
func (t *Timeline) Waits() []Waiting {
	type progress struct {
		first, waitedUntil time.Duration
		byName             map[int32]time.Duration
	}
	waits := make([]Waiting, len(t.Ranks))
	ranks := make([]progress, len(t.Ranks))
	for s := range t.Spans() {
		rank := t.Tracks[s.Track].Rank
		w, p := &waits[rank], &ranks[rank]
		if p.byName == nil {
			*w = Waiting{Rank: rank, Mostly: -1}
			*p = progress{first: s.Start, byName: map[int32]time.Duration{}}
		}
		w.Traced = max(w.Traced, s.End-p.first)
		if !t.Names[s.Name].Kind.Waiting() {
			continue
		}
		w.Time += max(s.End-max(s.Start, p.waitedUntil), 0)
		p.waitedUntil = max(p.waitedUntil, s.End)
		p.byName[s.Name] += s.Length()
		if w.Mostly < 0 || p.byName[s.Name] > p.byName[w.Mostly] {
			w.Mostly = s.Name
		}
	}
	var present []Waiting
	for rank, w := range waits {
		if ranks[rank].byName != nil {
			present = append(present, w)
		}
	}
	return present
}
