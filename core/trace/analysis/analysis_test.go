package analysis

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/trace"
)

var kinds = []trace.Category{trace.CUDA, trace.Host, trace.Wait, trace.OpenCL, trace.Poll}

// span is a finished span of one call.
func span(start, end time.Duration, name, track int32) Span {
	return Span{Start: start, End: end, Name: name, Track: track, Calls: 1}
}

func (t *Timeline) addSpans(spans ...Span) {
	for _, s := range spans {
		t.store.add(s)
	}
	t.store.pack()
	t.measure()
}

// randomTimeline has two ranks on each node, and three tracks on each rank.
func randomTimeline(seed uint64, ranks, names, spans int, extent, longest int64) *Timeline {
	random := rand.New(rand.NewPCG(seed, 0))
	t := &Timeline{}
	for i := range ranks {
		rank := trace.Rank{Rank: i, Size: ranks, Node: fmt.Sprint("node", i/2)}
		t.Ranks = append(t.Ranks, Rank{Rank: rank, State: trace.Finished, Processes: 1})
	}
	for i := range 3 * ranks {
		t.Tracks = append(t.Tracks, Track{Rank: i / 3, Name: "track", Runner: int32(i)})
	}
	for i := range names {
		t.Names = append(t.Names, Name{Text: fmt.Sprint("name <", i), Kind: kinds[i%len(kinds)]})
	}
	for range spans {
		start := time.Duration(random.Int64N(extent))
		end := start + 1 + time.Duration(random.Int64N(longest))
		t.store.add(span(start, end, random.Int32N(int32(names)), random.Int32N(int32(3*ranks))))
	}
	t.addSpans()
	return t
}

// eachInstant gives the spans that are under way in each group of tracks, nanosecond by nanosecond.
func eachInstant(t *Timeline, tracksInGroup int32, visit func(group int, spans []Span)) {
	_, end := t.Extent()
	for now := range end {
		groups := map[int][]Span{}
		for s := range t.Spans() {
			if group := int(s.Track / tracksInGroup); s.Start <= now && now < s.End {
				groups[group] = append(groups[group], s)
			}
		}
		for group, spans := range groups {
			visit(group, spans)
		}
	}
}

func TestOverlapAndPeakAgreeWithCountingEachInstant(t *testing.T) {
	names := []int32{3, 0, 2}
	for seed := range uint64(200) {
		timeline := randomTimeline(seed, 4, 4, int(seed%60), 60, 25)
		for scope, tracksInGroup := range map[Scope]int32{InRank: 3, InNode: 6} {
			peak := 0
			overlap := [][]time.Duration{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}
			eachInstant(timeline, tracksInGroup, func(_ int, spans []Span) {
				busy := map[int32]bool{}
				together := map[[2]int]bool{}
				for _, a := range spans {
					if timeline.Names[a.Name].Kind.Queued() {
						busy[a.Track] = true
					}
					for _, b := range spans {
						i, j := slices.Index(names, a.Name), slices.Index(names, b.Name)
						if i >= 0 && j >= 0 && a.Track != b.Track {
							together[[2]int{i, j}] = true
						}
					}
				}
				for pair := range together {
					overlap[pair[0]][pair[1]]++
				}
				peak = max(peak, len(busy))
			})
			require.Equal(t, overlap, timeline.Overlap(scope, names), "seed %d", seed)
			queued := func(n Name) bool { return n.Kind.Queued() }
			require.Equal(t, peak, timeline.Peak(scope, queued).Tracks, "seed %d", seed)
		}
	}
}

func TestWaitingAgreesWithCountingEachInstant(t *testing.T) {
	for seed := range uint64(200) {
		timeline := randomTimeline(seed, 3, 5, 30, 100, 20)
		waiting := map[int]time.Duration{}
		eachInstant(timeline, 3, func(rank int, spans []Span) {
			if slices.ContainsFunc(spans, func(s Span) bool { return timeline.Names[s.Name].Kind.Waiting() }) {
				waiting[rank]++
			}
		})
		for _, w := range timeline.Waits() {
			require.Equal(t, waiting[w.Rank], w.Time, "seed %d", seed)
			require.LessOrEqual(t, w.Time, w.Traced)
			delete(waiting, w.Rank)
		}
		require.Empty(t, waiting)
	}
}

func TestWhatIsWithinATickIsNotJudged(t *testing.T) {
	for overlap, peak := range map[time.Duration]int{1000: 1, 1001: 2} {
		timeline := randomTimeline(0, 1, 2, 0, 0, 0)
		timeline.Names[1].Kind = trace.CUDA
		timeline.Tracks[0].Tick = 1000
		timeline.Tracks[1].Tick = 1000
		timeline.addSpans(span(0, 10000, 0, 0), span(10000-overlap, 19999-overlap, 1, 1))
		report := timeline.Report(InRank, 20)
		assert.Contains(t, report, fmt.Sprintf("Peak concurrency: %d,", peak))
		assert.Regexp(t, `name <0 +cuda .*us\n +name <1 +cuda .* \* 1 too short\n`, report)
		assert.Contains(t, report, "*1.00us")
	}
}

func TestKeepClipsToAnInterval(t *testing.T) {
	timeline := randomTimeline(0, 1, 2, 0, 0, 0)
	timeline.addSpans(span(0, 4, 0, 0), span(0, 30, 0, 1), span(12, 14, 1, 0), span(21, 25, 0, 0))
	timeline.Keep(regexp.MustCompile("0$"), 10, 20)
	assert.Equal(t, []Span{span(10, 20, 0, 1)}, slices.Collect(timeline.Spans()))
}

func TestPackedSpansComeBackWholeAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var store spanStore
	var wanted []Span
	for i := range int32(5000) {
		start := time.Duration(random.Int64N(2000)-1000) << random.IntN(45)
		s := span(start, start+time.Duration(random.Int64N(1<<random.IntN(60))), random.Int32(), i)
		s.Calls = random.Uint32()
		s.Unfinished = random.IntN(10) == 0
		wanted = append(wanted, s)
		store.add(s)
		if random.IntN(300) == 0 {
			store.pack()
		}
	}
	store.pack()
	slices.SortFunc(wanted, compareSpans)
	require.Greater(t, len(store.runs), 5)
	assert.Equal(t, wanted, slices.Collect(store.all()))
}

func TestAMillionSpansGiveAShortReportAndASmallPicture(t *testing.T) {
	timeline := randomTimeline(1, 500, 20000, 1000000, 1e9, 2e6)
	report, picture := timeline.Report(InNode, 20), timeline.SVG()
	packed := 0
	for _, run := range timeline.store.runs {
		packed += cap(run.bytes)
	}
	assert.Less(t, packed, 14*timeline.Len(), "the 46 million spans of the largest trace must fit well within 1 GiB")
	assert.Less(t, strings.Count(report, "\n"), 75)
	assert.NotRegexp(t, ".{140}", report)
	assert.Less(t, len(picture), 4<<20)
	assert.Contains(t, picture, "1400 more tracks not drawn")
	assert.NoError(t, xml.Unmarshal([]byte(picture), new(struct{})))
}

func TestTimesHaveThreeDigits(t *testing.T) {
	for d, text := range map[time.Duration]string{
		0: "0ns", 999: "999ns", 1000: "1.00us", 9996: "10.0us", 99960: "100us", 999600: "1.00ms", time.Hour: "3600s",
	} {
		assert.Equal(t, text, brief(d))
	}
}
