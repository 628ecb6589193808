package mpi_test

import (
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
	"rankyoke/core/gpu/devcomm"
	"rankyoke/core/mpi"
)

const ranks, largest = 3, 20_000

// The buffers are global so that they do not move.
var buffers [ranks]struct {
	in, out  [ranks * largest]float64
	requests [2]abi.Request
	counts   [ranks]int32
}

func everyCall(m *mpi.Calls, rank, count int) (failed bool) {
	const double, world = abi.TypeDouble, abi.CommWorld
	b := &buffers[rank]
	b.counts = [ranks]int32{int32(count), int32(count), int32(count)}
	in, out, requests := abi.AddrOf(b.in[:]), abi.AddrOf(b.out[:]), abi.Ptr[abi.Request](abi.AddrOf(b.requests[:]))
	next, previous := (rank+1)%ranks, (rank+ranks-1)%ranks
	for _, err := range [...]error{
		m.PointToPoint.Isend(mpi.Standard, in, count, double, next, 1, world, requests),
		m.Collectives.Barrier(world).Run(),
		m.PointToPoint.Irecv(out, count, double, abi.AnySource, 1, world, requests+abi.Ptr[abi.Request](unsafe.Sizeof(b.requests[0]))),
		m.Requests.Waitall(2, requests, 0),
		m.PointToPoint.Sendrecv(in, count, double, next, 2, out, count, double, previous, 2, world, 0),
		m.PointToPoint.Send(mpi.Standard, in, 1, double, next, 3, world),
		m.PointToPoint.Recv(out, 1, double, previous, 3, world, 0),
		m.Collectives.Bcast(out, count, double, 1, world).Run(),
		m.Collectives.Reduce(in, out, count, double, abi.OpMax, 0, world).Run(),
		m.Collectives.Allreduce(in, out, count, double, abi.OpSum, world).Run(),
		m.Collectives.Scan(in, out, count, double, abi.OpSum, world).Run(),
		m.Collectives.ReduceScatter(in, out, abi.Counts(abi.AddrOf(b.counts[:])), double, abi.OpSum, world).Run(),
		m.Collectives.Gather(in, count, double, out, count, double, 0, world).Run(),
		m.Collectives.Scatter(in, count, double, out, count, double, 0, world).Run(),
		m.Collectives.Allgather(in, count, double, out, count, double, world).Run(),
		m.Collectives.Alltoall(in, count, double, out, count, double, world).Run(),
	} {
		failed = failed || err != nil
	}
	return failed
}

func TestHotPathAllocatesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(ranks + 1))
	for _, singleCopy := range []bool{true, false} {
		job, err := local.NewJob(ranks)
		require.NoError(t, err)
		job.Crowded = true
		var calls [ranks]*mpi.Calls
		for rank := range calls {
			lock := new(engine.Lock)
			e, err := local.Join(job, rank, local.Options{SingleCopy: singleCopy, Lock: lock})
			require.NoError(t, err)
			calls[rank] = mpi.New(e, mpi.Host{Answers: new(abi.Answers), Lock: lock, Tokens: new(mpi.Tokens), InfoObjects: new(mpi.InfoObjects), Checks: new(engine.Checks), GPUBuffers: devcomm.New(devcomm.Options{})})
			calls[rank].OpenWorld()
		}
		for _, count := range []int{1, 500, largest} {
			// Pools grow to the deepest queue that timing happens to give, so a few allocations remain; one in any call would make 200.
			const turns = 200
			allocations := func() uint64 {
				var before, after runtime.MemStats
				var running sync.WaitGroup
				runtime.ReadMemStats(&before)
				for rank, m := range calls {
					running.Go(func() {
						for range turns {
							if everyCall(m, rank, count) {
								t.Error("a call failed")
							}
						}
					})
				}
				running.Wait()
				runtime.ReadMemStats(&after)
				return after.Mallocs - before.Mallocs
			}
			allocations()
			assert.Less(t, allocations(), uint64(turns/2), "%d elements, single copy %v", count, singleCopy)
		}
	}
}
