package trace

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func startWriter(t testing.TB, path string, mapped bool, rank int) *Writer {
	file, err := Open(path, "one job")
	require.NoError(t, err)
	w, err := newWriter(file, mapped, Rank{Rank: rank, Size: 3, Node: "node"}, func(err error) { t.Error(err) })
	require.NoError(t, err)
	t.Cleanup(w.Close)
	return w
}

func finishedSpans(t *testing.T, path string) map[string][2]float64 {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var file struct {
		TraceEvents []struct {
			Ph, Name string
			Ts, Dur  float64
		}
	}
	require.NoError(t, json.Unmarshal(text, &file))
	spans := map[string][2]float64{}
	for _, e := range file.TraceEvents {
		if e.Ph == "X" {
			spans[e.Name] = [2]float64{e.Ts, e.Dur}
		}
	}
	return spans
}

func at(when time.Duration) func() time.Duration { return func() time.Duration { return when } }

// A writer that is not mapped is what a network file system gets.
func TestWritersShareAFileThatIsAlwaysJSON(t *testing.T) {
	for _, mapped := range []bool{true, false} {
		path := t.TempDir() + "/run.json"
		random := rand.New(rand.NewPCG(1, 2))
		wanted := map[string][2]float64{}
		writers := make([]*Writer, 3)
		tracks := make([]Track, 3)
		open := make([][]Span, 3)
		for rank := range writers {
			writers[rank] = startWriter(t, path, mapped, rank)
			tracks[rank] = writers[rank].NewTrack("thread", 1)
		}
		for now := time.Duration(-5000); now < 15000; now++ {
			rank := random.IntN(len(writers))
			w := writers[rank]
			depth := len(open[rank])
			switch {
			case random.IntN(1000) == 0:
				w.Settle(Running)
				assert.LessOrEqual(t, len(finishedSpans(t, path)), len(wanted))
			case depth == 0 || random.IntN(2) == 0:
				open[rank] = append(open[rank], w.Begin(tracks[rank], Poll, fmt.Sprint(`"`, now), at(now)))
			default:
				span := open[rank][depth-1]
				w.End(span, span.Start, 1)
				w.End(span, now, random.Int())
				open[rank] = open[rank][:depth-1]
				name := fmt.Sprint(`"`, span.Start)
				wanted[name] = [2]float64{float64(span.Start) / 1000, float64(now-span.Start) / 1000}
			}
		}
		for _, w := range writers {
			w.Settle(Finished)
		}
		assert.Equal(t, wanted, finishedSpans(t, path))
	}
}

func TestWindowThatIsNotMappedIsSavedEverySecond(t *testing.T) {
	path := t.TempDir() + "/run.json"
	w := startWriter(t, path, false, 0)
	track := w.NewTrack("thread", 1)
	w.End(w.Begin(track, Host, "early", at(0)), time.Millisecond, 1)
	assert.Empty(t, finishedSpans(t, path))
	w.Begin(track, Host, "late", at(2*time.Second))
	assert.Contains(t, finishedSpans(t, path), "early")
}

func TestSpansAllocateNothing(t *testing.T) {
	w := startWriter(t, t.TempDir()+"/run.json", true, 0)
	track := w.NewTrack("thread", 1)
	when := at(1)
	assert.Zero(t, testing.AllocsPerRun(10000, func() { w.End(w.Begin(track, Call, "ryk_send", when), 2, 1) }))
}
