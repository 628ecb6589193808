package local

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/enginetest"
)

// inProcess is a way to run a job with each rank as a goroutine.
type inProcess struct {
	Options
	// crowded ranks never spin.
	crowded bool
	// threads lets several goroutines use each rank.
	threads bool
}

func (p inProcess) run(t *testing.T, ranks int, run func(*Engine)) {
	before := runtime.GOMAXPROCS(ranks + 1)
	defer runtime.GOMAXPROCS(before)
	job, err := NewJob(ranks)
	require.NoError(t, err)
	defer job.Close()
	job.Crowded = p.crowded
	var running sync.WaitGroup
	for rank := range ranks {
		attached, err := shm.Attach(job.Address())
		require.NoError(t, err)
		p.Lock = &engine.Lock{On: p.threads}
		e, err := Join(attached, rank, p.Options)
		require.NoError(t, err)
		defer e.Close()
		running.Go(func() { run(e) })
	}
	running.Wait()
}

func (p inProcess) job(t *testing.T, ranks int, run func(engine.Engine)) {
	p.run(t, ranks, func(e *Engine) {
		e.endpoint.Lock.Acquire()
		defer e.endpoint.Lock.Release()
		run(e)
	})
}

func TestContractWhenCrowded(t *testing.T) {
	enginetest.Run(t, inProcess{Options: Options{SingleCopy: true}, crowded: true}.job)
}

// Ranks that each have a core also share large copies, and reduce along a chain.
func TestContractWhenSpinning(t *testing.T) {
	enginetest.RunOn(t, inProcess{Options: Options{SingleCopy: true}}.job, 2, 3, 7)
}

func TestContractWithStreaming(t *testing.T) {
	enginetest.RunOn(t, inProcess{crowded: true}.job, 2, 5)
}

func TestContractWithTheLockOn(t *testing.T) {
	enginetest.RunOn(t, inProcess{Options: Options{SingleCopy: true}, threads: true}.job, 3)
}
