// Package analysis reads traces and says what ran at the same time and who waited. Apart from Read, it is pure.
//
//	read.go      parses the files into a Timeline, and steps over damage
//	timeline.go  the Timeline, and the choice of a part of it
//	spans.go     the packed store that keeps the largest trace in a few hundred megabytes
//	totals.go    time by name, and waiting by rank
//	sweep.go     overlap and peak concurrency
//	caveats.go   what is missing or doubtful
//	report.go    the text of rankyoke trace
//	svg.go       its picture
package analysis

import (
	"iter"
	"regexp"
	"time"

	"rankyoke/core/trace"
)

// Timeline is a job's spans, with time counted from the first.
type Timeline struct {
	Names  []Name
	Tracks []Track
	Ranks  []Rank
	Notes  []Note
	// Damaged counts the places at which the file could not be read.
	Damaged int
	// Unnamed counts the spans whose names there was no room to keep. They go by otherNames.
	Unnamed int

	store spanStore
	// unfinishedEnd gives, for each track, the time at which its unfinished spans are taken to end.
	unfinishedEnd []time.Duration
	selection     *selection
	// count, from and to describe what Spans yields.
	count    int
	from, to time.Duration
}

// selection is the part of a timeline that Keep has chosen.
type selection struct {
	names    []bool
	from, to time.Duration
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

// Spans yields the spans in order of start.
func (t *Timeline) Spans() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for s := range t.store.all() {
			if s.Unfinished {
				s.End = t.unfinishedEnd[s.Track]
			}
			if kept := t.selection; kept != nil {
				if s.Start > kept.to {
					return
				}
				if !kept.names[s.Name] || s.End < kept.from {
					continue
				}
				s.Start, s.End = max(s.Start, kept.from), min(s.End, kept.to)
			}
			if !yield(s) {
				return
			}
		}
	}
}

// Keep leaves out the spans whose names do not match, and clips the rest to an interval. It replaces any earlier
// choice.
func (t *Timeline) Keep(names *regexp.Regexp, from, to time.Duration) {
	t.selection = &selection{names: make([]bool, len(t.Names)), from: from, to: to}
	for i, name := range t.Names {
		t.selection.names[i] = names.MatchString(name.Text)
	}
	t.measure()
}

// measure brings Len and Extent up to date.
func (t *Timeline) measure() {
	t.count = 0
	t.from, t.to = 0, 0
	for s := range t.Spans() {
		if t.count == 0 {
			t.from = s.Start
		}
		t.to = max(t.to, s.End)
		t.count++
	}
}

// Len is the number of spans.
func (t *Timeline) Len() int { return t.count }

// Extent is from the first span's start to the last one's end.
func (t *Timeline) Extent() (from, to time.Duration) { return t.from, t.to }

// rankOf gives the number in the job of the rank that has a track.
func (t *Timeline) rankOf(track int32) int { return t.Ranks[t.Tracks[track].Rank].Rank.Rank }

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
