package local

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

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
