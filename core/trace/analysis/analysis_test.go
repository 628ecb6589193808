package analysis

import (
	"cmp"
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

// randomTimeline has two ranks on each node, and three tracks on each rank.
func randomTimeline(seed uint64, ranks, names, spans int, extent, longest int64) *Timeline {
	random, t := rand.New(rand.NewPCG(seed, 0)), &Timeline{}
	for i := range ranks {
		t.Ranks = append(t.Ranks, Rank{trace.Rank{Rank: i, Size: ranks, Node: fmt.Sprint("node", i/2)}, trace.Finished, 1})
	}
	for i := range 3 * ranks {
		t.Tracks = append(t.Tracks, Track{Rank: i / 3, Name: "track", Runner: int32(i)})
	}
	for i := range names {
		t.Names = append(t.Names, Name{fmt.Sprint("name <", i), kinds[i%len(kinds)]})
	}
	for range spans {
		start := time.Duration(random.Int64N(extent))
		t.Spans = append(t.Spans, Span{start, start + 1 + time.Duration(random.Int64N(longest)), random.Int32N(int32(names)), random.Int32N(int32(3 * ranks)), 1, false})
	}
	slices.SortFunc(t.Spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return t
}

// eachInstant gives the spans that are under way in each group of tracks, nanosecond by nanosecond.
func eachInstant(t *Timeline, tracksInGroup int32, visit func(group int, spans []Span)) {
	_, end := t.Extent()
	for now := range end {
		groups := map[int][]Span{}
		for _, s := range t.Spans {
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
			peak, overlap := 0, [][]time.Duration{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}
			eachInstant(timeline, tracksInGroup, func(_ int, spans []Span) {
				busy, together := map[int32]bool{}, map[[2]int]bool{}
				for _, a := range spans {
					if timeline.Names[a.Name].Kind.Queued() {
						busy[a.Track] = true
					}
					for _, b := range spans {
						if i, j := slices.Index(names, a.Name), slices.Index(names, b.Name); i >= 0 && j >= 0 && a.Track != b.Track {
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
			require.Equal(t, peak, timeline.Peak(scope, func(n Name) bool { return n.Kind.Queued() }).Tracks, "seed %d", seed)
		}
	}
}

func TestWaitingAgreesWithCountingEachInstant(t *testing.T) {
	for seed := range uint64(200) {
		timeline, waiting := randomTimeline(seed, 3, 5, 30, 100, 20), map[int]time.Duration{}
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
		timeline.Names[1].Kind, timeline.Tracks[0].Tick, timeline.Tracks[1].Tick = trace.CUDA, 1000, 1000
		timeline.Spans = []Span{{0, 10000, 0, 0, 1, false}, {10000 - overlap, 19999 - overlap, 1, 1, 1, false}}
		report := timeline.Report(InRank, 20)
		assert.Contains(t, report, fmt.Sprintf("Peak concurrency: %d,", peak))
		assert.Regexp(t, `name <0 +cuda .*us\n +name <1 +cuda .* \* 1 too short\n`, report)
		assert.Contains(t, report, "*1.00us")
	}
}

func TestKeepClipsToAnInterval(t *testing.T) {
	timeline := randomTimeline(0, 1, 2, 0, 0, 0)
	timeline.Spans = []Span{{0, 4, 0, 0, 1, false}, {0, 30, 0, 1, 1, false}, {12, 14, 1, 0, 1, false}, {21, 25, 0, 0, 1, false}}
	timeline.Keep(regexp.MustCompile("0$"), 10, 20)
	assert.Equal(t, []Span{{10, 20, 0, 1, 1, false}}, timeline.Spans)
}

func TestAMillionSpansGiveAShortReportAndASmallPicture(t *testing.T) {
	timeline := randomTimeline(1, 500, 20000, 1000000, 1e9, 2e6)
	report, picture := timeline.Report(InNode, 20), timeline.SVG()
	assert.Less(t, strings.Count(report, "\n"), 75)
	assert.NotRegexp(t, ".{140}", report)
	assert.Less(t, len(picture), 4<<20)
	assert.Contains(t, picture, "1400 more tracks not drawn")
	assert.NoError(t, xml.Unmarshal([]byte(picture), new(struct{})))
}

func TestTimesHaveThreeDigits(t *testing.T) {
	for d, text := range map[time.Duration]string{0: "0ns", 999: "999ns", 1000: "1.00us", 9996: "10.0us", 99960: "100us", 999600: "1.00ms", time.Hour: "3600s"} {
		assert.Equal(t, text, brief(d))
	}
}
