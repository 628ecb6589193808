package mpi_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/mpi"
)

// These tests are for go test -race.

const (
	threadedRanks = 2
	threads       = 3
	threadedMost  = 10_000
)

var threadMemory [threadedRanks][threads]cells

// cells are the variables that one thread passes.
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

type thread struct {
	rank
	*cells
	t     *testing.T
	index int
}

// call holds the lock for one call, as an export does.
func (th thread) call(method func() error) {
	th.lock.Acquire()
	defer th.lock.Release()
	assert.NoError(th.t, method())
}

// inThreads gives each thread a communicator of its own, and runs them all.
func inThreads(t *testing.T, singleCopy bool, run func(thread)) {
	var running sync.WaitGroup
	for _, r := range startJob(t, jobShape{ranks: threadedRanks, threads: threads, singleCopy: singleCopy}) {
		running.Go(func() {
			for index := range threads {
				th := thread{rank: r, cells: &threadMemory[r.number][index], t: t, index: index}
				th.call(func() error { return th.Comms.CommDup(world, to(&th.comm)) })
				running.Go(func() { run(th) })
			}
		})
	}
	running.Wait()
}

func (th thread) messages(count int, mark float64) {
	in := abi.AddrOf(th.in[:])
	out := abi.AddrOf(th.out[:])
	peer := 1 - th.number
	tag := th.index
	th.in[count-1] = mark
	th.out[count-1] = -1
	th.call(func() error {
		return th.PointToPoint.Irecv(out, count, double, abi.AnySource, tag, world, to(&th.requests[0]))
	})
	th.call(func() error {
		return th.PointToPoint.Isend(mpi.Standard, in, count, double, peer, tag, world, to(&th.requests[1]))
	})
	for th.flag = 0; th.flag == 0; {
		th.call(func() error { return th.Requests.ReportAll(mpi.Complete, 2, to(&th.requests[0]), to(&th.flag), 0) })
	}
	assert.Equal(th.t, mark, th.out[count-1])

	th.out[count-1] = -1
	status := to(&th.status)
	th.call(func() error {
		return th.PointToPoint.Sendrecv(in, count, double, peer, tag, out, count, double, peer, tag, world, status)
	})
	assert.Equal(th.t, mark, th.out[count-1])
}

func (th thread) collectives(count int, mark float64) {
	in := abi.AddrOf(th.in[:])
	out := abi.AddrOf(th.out[:])
	clear(th.in[:])
	th.in[0] = mark
	th.call(func() error { return th.Comms.CommSplit(th.comm, 0, -th.number, to(&th.made)) })
	th.call(func() error { return th.Types.TypeVector(false, count, 1, 2, double, to(&th.vector)) })
	th.call(func() error { return th.Types.TypeCommit(to(&th.vector)) })
	for _, sum := range []func() error{
		func() error { return th.Collectives.Allreduce(in, out, count, double, abi.OpSum, th.comm).Run() },
		func() error {
			return th.Collectives.Allreduce(in, out, 1, th.vector, abi.OpSum, th.made).Start(to(&th.requests[0]))
		},
		func() error { return th.Collectives.SumExact(to(&th.in[0]), count, to(&th.out[0]), th.made) },
	} {
		th.out[0] = -1
		th.call(sum)
		th.call(func() error { return th.Requests.Wait(to(&th.requests[0]), 0) })
		assert.Equal(th.t, threadedRanks*mark, th.out[0])
	}
	th.call(func() error { return th.Collectives.Alltoall(in, count, double, out, count, double, th.comm).Run() })
	th.call(func() error { return th.Types.TypeFree(to(&th.vector)) })
	th.call(func() error { return th.Comms.CommFree(to(&th.made)) })
}

func TestThreadsMixMessagesCollectivesAndObjects(t *testing.T) {
	counts := []int{1, 300, threadedMost}
	for _, singleCopy := range []bool{true, false} {
		inThreads(t, singleCopy, func(th thread) {
			for turn := range 30 {
				count := counts[(turn+th.index)%len(counts)]
				mark := float64(turn*threads + th.index)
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
				return th.PointToPoint.ProbeCancellable(abi.AnySource, abi.AnyTag, th.comm, th.token,
					to(&th.flag), to(&th.message), 0)
			})
			assert.Zero(t, th.flag)
			cancelling.Wait()
			assert.NoError(t, th.tokens.Free(to(&th.token)))
		}
	})
}
