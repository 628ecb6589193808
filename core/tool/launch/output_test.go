package launch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// merged gives labelled relays that share one file, and a function that reads it.
func merged(t *testing.T, ranks int) (relays []*relay, written func() string) {
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	o := newOutput(file, file, ranks, true)
	for rank := range ranks {
		to := []*sink{o.stdout, o.stderr}[rank%2]
		relays = append(relays, &relay{to: to, label: fmt.Appendf(nil, "[%d] ", rank)})
	}
	return relays, func() string {
		text, err := os.ReadFile(file.Name())
		require.NoError(t, err)
		return string(text)
	}
}

func TestLinesStayWholeAndInOrderHoweverTheyAreCut(t *testing.T) {
	const ranks = 3
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		relays, written := merged(t, ranks)
		var streams [ranks]string
		for rank := range streams {
			for line := range 50 {
				streams[rank] += strings.Repeat(fmt.Sprint(line, "%\r"), random.IntN(4)) + "\n"
			}
		}
		for left := streams; left != [ranks]string{}; {
			rank := random.IntN(ranks)
			n := min(random.IntN(30), len(left[rank]))
			relays[rank].accept([]byte(left[rank][:n]))
			left[rank] = left[rank][n:]
		}

		var got [ranks]string
		for line := range strings.Lines(written()) {
			require.Regexp(t, `^\[\d\] `, line)
			got[line[1]-'0'] += line[len("[0] "):]
		}
		require.Equal(t, streams, got, "seed %d", seed)
	}
}

func TestPromptIsContinuedByItsRankAndEndedByAnother(t *testing.T) {
	relays, written := merged(t, 2)
	for _, piece := range []struct {
		rank int
		text string
	}{{0, "steps? "}, {0, "ten\nsize? "}, {1, "ready\n"}, {0, "two\n"}} {
		relays[piece.rank].accept([]byte(piece.text))
		relays[piece.rank].flush()
	}
	assert.Equal(t, "[0] steps? ten\n[0] size? \n[1] ready\n[0] two\n", written())
}

func TestOutputWithNoLinesIsNotKept(t *testing.T) {
	relays, written := merged(t, 1)
	relays[0].accept(make([]byte, longestLine))
	assert.Empty(t, relays[0].pending)
	assert.Len(t, written(), len("[0] ")+longestLine)
}
