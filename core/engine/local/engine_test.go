package local

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/engine/enginetest"
)

// inProcess runs each rank as a goroutine.
func inProcess(options Options) enginetest.Job {
	return func(t *testing.T, ranks int, run func(engine.Engine)) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(ranks + 1))
		job, err := NewJob(ranks)
		require.NoError(t, err)
		job.Crowded = true
		var running sync.WaitGroup
		for rank := range ranks {
			options.Lock = new(engine.Lock)
			e, err := Join(job, rank, options)
			require.NoError(t, err)
			running.Go(func() { run(e) })
		}
		running.Wait()
	}
}

func TestContractWithSingleCopy(t *testing.T) {
	enginetest.Run(t, inProcess(Options{SingleCopy: true}))
}

func TestContractWithStreaming(t *testing.T) { enginetest.Run(t, inProcess(Options{})) }

// The model is MPI's rule as the standard words it: two lists, searched from the front.
func TestMatcherAgreesWithTwoLists(t *testing.T) {
	matches := func(receive, message envelope) bool { return message.as(receive.pattern()) == receive }
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var m matcher
		var pool messagePool
		var receives []*request
		var messages []*message
		for step := range 2000 {
			e := envelope{2 * random.Uint64N(2), random.Int32N(4), random.Int32N(60)}
			if random.IntN(2000) > step {
				var wanted *request
				if i := slices.IndexFunc(receives, func(r *request) bool { return matches(r.envelope, e) }); i >= 0 {
					wanted = receives[i]
					receives = slices.Delete(receives, i, i+1)
				} else {
					messages = append(messages, pool.get())
					messages[len(messages)-1].envelope = e
					m.addMessage(messages[len(messages)-1])
				}
				require.True(t, wanted == m.takeReceive(e), "seed %d, step %d", seed, step)
				continue
			}
			e = e.as(pattern(random.IntN(patterns) * random.IntN(2)))
			if i := slices.IndexFunc(messages, func(m *message) bool { return matches(e, m.envelope) }); i >= 0 {
				require.True(t, messages[i] == m.takeMessage(e), "seed %d, step %d", seed, step)
				messages = slices.Delete(messages, i, i+1)
				continue
			}
			require.Nil(t, m.takeMessage(e))
			r := &request{transfer: transfer{envelope: e}}
			r.posted.item, receives = r, append(receives, r)
			m.addReceive(r)
		}
	}
	assert.Equal(t, everything, envelope{0, abi.AnySource, abi.AnyTag}.pattern())
}
