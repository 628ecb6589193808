// Package analysis reads traces and says what ran at the same time. Apart from Read, it is pure.
package analysis

import (
	"regexp"
	"slices"
	"time"

	"rankyoke/core/trace"
)

// Timeline is a job's spans, with time counted from the first.
type Timeline struct {
	Spans  []Span
	Names  []Name
	Tracks []Track
	Ranks  []Rank
	Notes  []Note
	// Damaged counts the places at which the file could not be read.
	Damaged int
}

// Span indexes the Timeline's names and tracks.
type Span struct {
	Start, End  time.Duration
	Name, Track int32
	// Calls is above 1 for a run of polling.
	Calls uint32
	// Unfinished spans reach to the last time that is known on their node.
	Unfinished bool
}

// Length is how long it took.
func (s Span) Length() time.Duration { return s.End - s.Start }

// Name is what spans are grouped by.
type Name struct {
	Text string
	Kind trace.Category
}

// Track is a thread, a stream or a queue.
type Track struct {
	// Rank indexes the Timeline's.
	Rank int
	Name string
	Tick time.Duration
	// Runner is the track itself, except for a queue whose work a thread does.
	Runner int32
}

// ticksToJudge is the least length whose error is within a tenth.
const ticksToJudge = 10

// TooShort tells whether the track's timer cannot judge a length.
func (t Track) TooShort(length time.Duration) bool { return length < ticksToJudge*t.Tick }

// Rank is what the file says of one rank.
type Rank struct {
	trace.Rank
	State trace.State
	// Processes is how many wrote as this rank.
	Processes int
}

// Note is something that a rank warned of.
type Note struct {
	Rank int
	Text string
}

// Keep drops the spans whose names do not match, and clips the rest to an interval.
func (t *Timeline) Keep(names *regexp.Regexp, from, to time.Duration) {
	wanted := make([]bool, len(t.Names))
	for i, name := range t.Names {
		wanted[i] = names.MatchString(name.Text)
	}
	t.Spans = slices.DeleteFunc(t.Spans, func(s Span) bool { return !wanted[s.Name] || s.End < from || s.Start > to })
	for i, s := range t.Spans {
		t.Spans[i].Start, t.Spans[i].End = max(s.Start, from), min(s.End, to)
	}
}

// Extent is from the first span's start to the last one's end.
func (t *Timeline) Extent() (from, to time.Duration) {
	for i, s := range t.Spans {
		if i == 0 {
			from = s.Start
		}
		from, to = min(from, s.Start), max(to, s.End)
	}
	return from, to
}

// nodes numbers each rank's node.
func (t *Timeline) nodes() (ofRank []int, count int) {
	numbers := map[string]int{}
	for _, r := range t.Ranks {
		if _, ok := numbers[r.Node]; !ok {
			numbers[r.Node] = len(numbers)
		}
		ofRank = append(ofRank, numbers[r.Node])
	}
	return ofRank, len(numbers)
}
