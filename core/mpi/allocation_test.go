package mpi_test

import (
	"cmp"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/mpi"
)

const (
	hotRanks     = 3
	largestCount = 20_000
	turns        = 200
)

var hotMemory [hotRanks]struct {
	in, out  [hotRanks * largestCount]float64
	requests [2]abi.Request
	counts   [hotRanks]int32
}

// everyCall gives the first error.
func everyCall(r rank, count int) error {
	memory := &hotMemory[r.number]
	for i := range memory.counts {
		memory.counts[i] = int32(count)
	}
	in := abi.AddrOf(memory.in[:])
	out := abi.AddrOf(memory.out[:])
	counts := abi.Counts(abi.AddrOf(memory.counts[:]))
	next := (r.number + 1) % hotRanks
	previous := (r.number + hotRanks - 1) % hotRanks
	return cmp.Or(
		r.PointToPoint.Isend(mpi.Standard, in, count, double, next, 1, world, to(&memory.requests[0])),
		r.Collectives.Barrier(world).Run(),
		r.PointToPoint.Irecv(out, count, double, abi.AnySource, 1, world, to(&memory.requests[1])),
		r.Requests.Waitall(2, to(&memory.requests[0]), 0),
		r.PointToPoint.Sendrecv(in, count, double, next, 2, out, count, double, previous, 2, world, 0),
		r.PointToPoint.Send(mpi.Standard, in, 1, double, next, 3, world),
		r.PointToPoint.Recv(out, 1, double, previous, 3, world, 0),
		r.Collectives.Bcast(out, count, double, 1, world).Run(),
		r.Collectives.Reduce(in, out, count, double, abi.OpMax, 0, world).Run(),
		r.Collectives.Allreduce(in, out, count, double, abi.OpSum, world).Run(),
		r.Collectives.Scan(in, out, count, double, abi.OpSum, world).Run(),
		r.Collectives.ReduceScatter(in, out, counts, double, abi.OpSum, world).Run(),
		r.Collectives.Gather(in, count, double, out, count, double, 0, world).Run(),
		r.Collectives.Scatter(in, count, double, out, count, double, 0, world).Run(),
		r.Collectives.Allgather(in, count, double, out, count, double, world).Run(),
		r.Collectives.Alltoall(in, count, double, out, count, double, world).Run(),
	)
}

func allocationsInTurns(t *testing.T, ranks []rank, count int) uint64 {
	var before, after runtime.MemStats
	var running sync.WaitGroup
	runtime.ReadMemStats(&before)
	for _, r := range ranks {
		running.Go(func() {
			for range turns {
				if err := everyCall(r, count); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs
}

func TestHotPathAllocatesNothing(t *testing.T) {
	for _, singleCopy := range []bool{true, false} {
		ranks := startJob(t, jobShape{ranks: hotRanks, threads: 1, singleCopy: singleCopy})
		for _, count := range []int{1, 500, largestCount} {
			// The first turns fill the pools. They still grow to the deepest queue that timing happens to give,
			// so a few allocations remain, but one in any call would come in every turn.
			allocationsInTurns(t, ranks, count)
			allocations := allocationsInTurns(t, ranks, count)
			assert.Less(t, allocations, uint64(turns/2), "%d elements, single copy %v", count, singleCopy)
		}
	}
}
