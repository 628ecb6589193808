package mpi_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/gpu/devcomm"
	"rankyoke/core/mpi"
)

// rank is one of a job whose ranks are all in this process. Goroutines stand for their threads.
type rank struct {
	*mpi.Calls
	number int
	lock   *engine.Lock
	tokens *mpi.Tokens
}

type jobShape struct {
	ranks, threads int
	singleCopy     bool
}

// startJob opens each rank's world, and gives every thread a processor of Go's for the length of the test.
func startJob(t *testing.T, shape jobShape) []rank {
	before := runtime.GOMAXPROCS(shape.ranks*shape.threads + 1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	job, err := local.NewJob(shape.ranks)
	require.NoError(t, err)
	job.Crowded = true
	var ranks []rank
	for number := range shape.ranks {
		r := rank{number: number, lock: &engine.Lock{On: shape.threads > 1}, tokens: new(mpi.Tokens)}
		joined, err := local.Join(job, number, local.Options{SingleCopy: shape.singleCopy, Lock: r.lock})
		require.NoError(t, err)
		r.Calls = mpi.New(joined, mpi.Host{
			Answers:     new(abi.Answers),
			Lock:        r.lock,
			Tokens:      r.tokens,
			InfoObjects: new(mpi.InfoObjects),
			Checks:      new(engine.Checks),
			GPUBuffers:  devcomm.New(devcomm.Options{Lock: r.lock}),
		})
		r.OpenWorld()
		ranks = append(ranks, r)
	}
	return ranks
}

// to passes a variable as a program would. The variable must be global, so that it does not move.
func to[T any](value *T) abi.Ptr[T] { return abi.Ptr[T](abi.AddressOf(value)) }

const (
	double = abi.TypeDouble
	world  = abi.CommWorld
)
