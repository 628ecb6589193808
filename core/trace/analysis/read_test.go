package analysis

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// The samples are what format version 1 wrote, less their blanks. Every later release must read them. The first is from
// an H100.
var samples = []string{"v1-ten-streams", "v1-failed-job"}

func stored(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func readTexts(t *testing.T, texts ...string) (*Timeline, error) {
	var paths []string
	for _, text := range texts {
		paths = append(paths, t.TempDir()+"/run.json")
		require.NoError(t, os.WriteFile(paths[len(paths)-1], []byte(text), 0o644))
	}
	return Read(paths...)
}

func TestStoredTracesGiveTheSameReportHoweverTheyWereSaved(t *testing.T) {
	for _, sample := range samples {
		text := stored(t, sample+".json")
		var parsed map[string]any
		require.NoError(t, json.Unmarshal([]byte(text), &parsed))
		sorted, _ := json.MarshalIndent(parsed, "", "\t")
		var compact bytes.Buffer
		require.NoError(t, json.Compact(&compact, []byte(text)))
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		for _, saved := range []string{text, windows, string(sorted), compact.String(), wide} {
			timeline, err := readTexts(t, saved)
			require.NoError(t, err)
			assert.Equal(t, stored(t, sample+".txt"), timeline.Report(InRank, 20))
		}
	}
}

func TestWhatIsNotATraceIsRefused(t *testing.T) {
	later := strings.Replace(stored(t, samples[0]+".json"), `"version":1`, `"version":2`, 1)
	for text, words := range map[string]string{
		later:                "version 2, and this Rankyoke reads up to version 1",
		"":                   "does not start with a JSON object",
		"[]":                 "does not start with a JSON object",
		`{"traceEvents":[]}`: "does not give the format",
		`{"otherData":{"format":"rankyoke-trace","version":1}}`: "no traceEvents",
	} {
		_, err := readTexts(t, text)
		assert.ErrorContains(t, err, words)
	}
}

func TestDamageCostsOneEventAndIsTold(t *testing.T) {
	text := stored(t, samples[0]+".json")
	whole, err := readTexts(t, text)
	require.NoError(t, err)
	for old, wrong := range map[string]string{
		`"cat":"cuda"`: `"cat":"cudo"`, `"dur":`: `"dur":NaN`, `"ts":`: `"ts":null,"was":`,
	} {
		changed, err := readTexts(t, strings.ReplaceAll(strings.Replace(text, old, wrong, 1), "\n,{", ",\r\n  {"))
		require.NoError(t, err)
		assert.Equal(t, whole.Len()-1, changed.Len())
		assert.Equal(t, 1, changed.Damaged)
	}
	start := strings.Index(text, `,{"name":"kernel 5"`)
	end := start + strings.Index(text[start:], "\n")
	for cut := start + 1; cut < end; cut++ {
		torn, err := readTexts(t, text[:cut]+strings.Repeat(" ", end-cut)+text[end:])
		require.NoError(t, err)
		require.Equal(t, whole.Len()-1, torn.Len(), text[start:cut])
		require.Contains(t, torn.Caveats()[0], "damaged in 1 place")
		short, err := readTexts(t, text[:cut])
		require.NoError(t, err)
		require.Equal(t, strings.Count(text[:start], `"ph":"X"`), short.Len())
		require.Equal(t, 1, short.Damaged)
	}
}

func TestNamesBeyondTheirMemoryAreCountedTogether(t *testing.T) {
	r := &reader{names: map[Name]int32{}, nameBytes: nameMemory - 1}
	var indices []int32
	for _, text := range []string{"kept", "second", "third", "kept"} {
		indices = append(indices, r.name(Name{Text: text}))
	}
	assert.Equal(t, []int32{0, 1, 1, 0}, indices)
	assert.Contains(t, r.Caveats()[0], "2 spans count as (other names)")
}

func TestEachNodesFileIsJoinedOnTheWallClock(t *testing.T) {
	file := func(origin, rank string) string {
		return `{"otherData":{"format":"rankyoke-trace","version":1,"origin":` + origin + `},` +
			`"traceEvents":[{"name":"a","ph":"X","ts":5,"dur":1,"pid":` + rank + `}]}`
	}
	timeline, err := readTexts(t, file("102", "1"), file("100", "0"))
	require.NoError(t, err)
	assert.Equal(t, []Span{span(0, 1000, 0, 1), span(2e9, 2e9+1000, 0, 0)}, slices.Collect(timeline.Spans()))
	assert.Equal(t, 1, timeline.Tracks[0].Rank)
}
