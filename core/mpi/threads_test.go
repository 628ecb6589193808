package mpi_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/gpu/devcomm"
	"rankyoke/core/mpi"
)

// These tests are for go test -race. Goroutines stand for the threads of ranks at RYK_THREAD_MULTIPLE.

const threadedRanks, threads, threadedMost = 2, 3, 10_000

// threadMemory is global so that it does not move.
var threadMemory [threadedRanks][threads]cells

type cells struct {
	in, out  [threadedRanks * threadedMost]float64
	requests [2]abi.Request
	comm     abi.Comm
	made     abi.Comm
	vector   abi.Datatype
	message  abi.Message
	token    abi.Token
	flag     int32
	status   abi.Status
}

func to[T any](value *T) abi.Ptr[T] { return abi.Ptr[T](abi.AddressOf(value)) }

type thread struct {
	*cells
	t           *testing.T
	m           *mpi.Calls
	lock        *engine.Lock
	tokens      *mpi.Tokens
	rank, index int
}

// call holds the lock for one call, as an export does.
func (th thread) call(method func() error) {
	th.lock.Acquire()
	defer th.lock.Release()
	assert.NoError(th.t, method())
}

// inThreads gives each thread a communicator of its own, and runs them all.
func inThreads(t *testing.T, singleCopy bool, run func(thread)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threadedRanks*threads + 1))
	job, err := local.NewJob(threadedRanks)
	require.NoError(t, err)
	job.Crowded = true
	var running sync.WaitGroup
	for rank := range threadedRanks {
		lock, tokens := &engine.Lock{On: true}, new(mpi.Tokens)
		e, err := local.Join(job, rank, local.Options{SingleCopy: singleCopy, Lock: lock})
		require.NoError(t, err)
		m := mpi.New(e, mpi.Host{Answers: new(abi.Answers), Lock: lock, Tokens: tokens, InfoObjects: new(mpi.InfoObjects), Checks: new(engine.Checks), GPUBuffers: devcomm.New(devcomm.Options{Lock: lock})})
		m.OpenWorld()
		running.Go(func() {
			for index := range threads {
				th := thread{&threadMemory[rank][index], t, m, lock, tokens, rank, index}
				th.call(func() error { return m.Comms.CommDup(abi.CommWorld, to(&th.comm)) })
				running.Go(func() { run(th) })
			}
		})
	}
	running.Wait()
}

func (th thread) messages(count int, mark float64) {
	const double, world = abi.TypeDouble, abi.CommWorld
	m, in, out, peer, tag := th.m, abi.AddrOf(th.in[:]), abi.AddrOf(th.out[:]), 1-th.rank, th.index
	th.in[count-1], th.out[count-1] = mark, -1
	th.call(func() error {
		return m.PointToPoint.Irecv(out, count, double, abi.AnySource, tag, world, to(&th.requests[0]))
	})
	th.call(func() error {
		return m.PointToPoint.Isend(mpi.Standard, in, count, double, peer, tag, world, to(&th.requests[1]))
	})
	for th.flag = 0; th.flag == 0; {
		th.call(func() error { return m.Requests.ReportAll(mpi.Complete, 2, to(&th.requests[0]), to(&th.flag), 0) })
	}
	assert.Equal(th.t, mark, th.out[count-1])
	th.out[count-1] = -1
	th.call(func() error {
		return m.PointToPoint.Sendrecv(in, count, double, peer, tag, out, count, double, peer, tag, world, to(&th.status))
	})
	assert.Equal(th.t, mark, th.out[count-1])
}

func (th thread) collectives(count int, mark float64) {
	const double = abi.TypeDouble
	m, in, out := th.m, abi.AddrOf(th.in[:]), abi.AddrOf(th.out[:])
	clear(th.in[:])
	th.in[0] = mark
	th.call(func() error { return m.Comms.CommSplit(th.comm, 0, -th.rank, to(&th.made)) })
	th.call(func() error { return m.Types.TypeVector(false, count, 1, 2, double, to(&th.vector)) })
	th.call(func() error { return m.Types.TypeCommit(to(&th.vector)) })
	for _, sum := range []func() error{
		func() error { return m.Collectives.Allreduce(in, out, count, double, abi.OpSum, th.comm).Run() },
		func() error {
			return m.Collectives.Allreduce(in, out, 1, th.vector, abi.OpSum, th.made).Start(to(&th.requests[0]))
		},
		func() error { return m.Collectives.SumExact(to(&th.in[0]), count, to(&th.out[0]), th.made) },
	} {
		th.out[0] = -1
		th.call(sum)
		th.call(func() error { return m.Requests.Wait(to(&th.requests[0]), 0) })
		assert.Equal(th.t, threadedRanks*mark, th.out[0])
	}
	th.call(func() error { return m.Collectives.Alltoall(in, count, double, out, count, double, th.comm).Run() })
	th.call(func() error { return m.Types.TypeFree(to(&th.vector)) })
	th.call(func() error { return m.Comms.CommFree(to(&th.made)) })
}

func TestThreadsMixMessagesCollectivesAndObjects(t *testing.T) {
	for _, singleCopy := range []bool{true, false} {
		inThreads(t, singleCopy, func(th thread) {
			for turn := range 30 {
				count, mark := []int{1, 300, threadedMost}[(turn+th.index)%3], float64(turn*threads+th.index)
				th.messages(count, mark)
				th.collectives(count, mark)
			}
		})
	}
}

func TestThreadsCancelEachOthersProbes(t *testing.T) {
	inThreads(t, true, func(th thread) {
		for range 50 {
			var cancelling sync.WaitGroup
			assert.NoError(t, th.tokens.Create(to(&th.token)))
			cancelling.Go(func() { assert.NoError(t, th.tokens.Cancel(th.token)) })
			th.flag = 1
			th.call(func() error {
				return th.m.PointToPoint.ProbeCancellable(abi.AnySource, abi.AnyTag, th.comm, th.token, to(&th.flag), to(&th.message), 0)
			})
			assert.Zero(t, th.flag)
			cancelling.Wait()
			assert.NoError(t, th.tokens.Free(to(&th.token)))
		}
	})
}
