package deadlock

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/source"
)

func TestAnyJobFitsOnAScreenAndHasACause(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		job := make([]Rank, 1+random.IntN(300))
		message := func() Message {
			return Message{
				Sends: random.IntN(3) == 0,
				Peer:  random.IntN(len(job)),
				Tag:   random.IntN(1 + int(seed)),
				Comm:  Comm{ID: uint64(random.IntN(2))},
			}
		}
		for rank := range job {
			place := source.Place{File: "a.c", Line: random.IntN(3)}
			job[rank] = Rank{Call: "ryk_wait", Place: place, Awaits: []Message{message()}}
			if m := &job[rank].Awaits[0]; !m.Sends && random.IntN(9) == 0 {
				m.Peer = abi.AnySource
			}
			if random.IntN(50) == 0 {
				job[rank].Unreceived = []Message{message()}
			}
		}
		odd := random.IntN(len(job))
		job[odd].Place.Line = 99
		report := Deadlock(job)
		require.LessOrEqual(t, strings.Count(report.Cause, "\n"), lineLimit+2, "seed %d", seed)
		require.Contains(t, report.Cause, "a.c:99", "the odd one out is shown, seed %d", seed)
		require.NotEmpty(t, report.Remedy)
	}
}
