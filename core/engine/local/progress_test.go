package local

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Rank 0 comes last to every broadcast, and so never waits. The other's send must still be answered.
func TestCallsThatNeverWaitStillMakeProgress(t *testing.T) {
	const broadcasts = 200
	var published atomic.Int32
	inProcess{}.run(t, 2, func(e *Engine) {
		var pin runtime.Pinner
		defer pin.Unpin()
		buf := datatype.Borrow(&pin, []byte{1})
		bcast := &engine.Collective{Kind: engine.Bcast, Root: 1}
		bcast.Recv.Buffer = datatype.Borrow(&pin, []byte{2})
		var request engine.Request
		if e.rank == 0 {
			request = e.world.Irecv(buf, 1, 0)
		} else {
			request = e.world.Issend(buf, 0, 0)
		}
		for i := range int32(broadcasts) {
			for e.rank == 0 && published.Load() <= i {
				engine.Yield()
			}
			err := e.world.Run(bcast)
			assert.NoError(t, err)
			published.Add(int32(e.rank))
		}
		assert.True(t, e.rank == 1 || request.Done())
		_, err := request.Wait()
		assert.NoError(t, err)
	})
}

func TestSendsAreCancelledInAnyOrder(t *testing.T) {
	const sends = 40_000
	inProcess{crowded: true}.run(t, 2, func(e *Engine) {
		nothing := datatype.Buffer{Type: datatype.Byte}
		if e.rank == 0 {
			requests := make([]engine.Request, sends)
			for tag := range requests {
				requests[tag] = e.world.Issend(nothing, 1, tag)
			}
			for tag := sends - 1; tag >= 0; tag-- {
				requests[tag].Cancel()
			}
			cancelled := 0
			for _, request := range requests {
				status, _ := request.Wait()
				if status.Cancelled {
					cancelled++
				}
			}
			assert.Equal(t, sends, cancelled)
		}
		err := e.world.Run(&engine.Collective{Kind: engine.Barrier})
		assert.NoError(t, err)
		_, left := e.Unreceived()
		assert.Zero(t, left)
	})
}

// Each thread has its own tag and its own communicator, and so waits for one thread of the other rank.
func TestHundredsOfThreadsMakeProgress(t *testing.T) {
	const threads, turns = 200, 5
	var finished atomic.Int32
	inProcess{threads: true}.run(t, 2, func(e *Engine) {
		lock := e.endpoint.Lock
		comms := make([]engine.Comm, threads)
		lock.Acquire()
		for i := range comms {
			comms[i], _ = e.world.Dup()
		}
		lock.Release()
		var running sync.WaitGroup
		for tag, own := range comms {
			running.Go(func() {
				for range turns {
					lock.Acquire()
					exchangeAndSum(t, e.world, own, tag)
					lock.Release()
				}
				finished.Add(1)
			})
		}
		running.Wait()
	})
	assert.EqualValues(t, 2*threads, finished.Load())
}

func exchangeAndSum(t *testing.T, world, own engine.Comm, tag int) {
	var pin runtime.Pinner
	defer pin.Unpin()
	other := 1 - world.Rank()
	got := []int{-1}
	send := world.Issend(datatype.Borrow(&pin, []int{tag}), other, tag)
	receive := world.Irecv(datatype.Borrow(&pin, got), other, tag)
	_, err := engine.All{send, receive}.Wait()
	assert.NoError(t, err)
	err = engine.Combine(own, engine.Allreduce, abi.OpSum, got)
	assert.NoError(t, err)
	assert.Equal(t, 2*tag, got[0])
}
