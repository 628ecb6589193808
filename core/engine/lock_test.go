package engine

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLockAdmitsOneOfManyThreadsAndLosesNone(t *testing.T) {
	const threads, turns = 100, 30
	processors := runtime.GOMAXPROCS(threads + 2)
	defer runtime.GOMAXPROCS(processors)
	lock := Lock{On: true}
	count := 0
	var running sync.WaitGroup
	for range threads {
		running.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			for range turns {
				lock.Acquire()
				lock.Without(Yield)
				before := count
				// A nested call must neither wait for the lock nor give it up.
				lock.Lend(func() {
					lock.Acquire()
					lock.Release()
				})
				Yield()
				count = before + 1
				lock.Release()
			}
		})
	}
	running.Wait()
	assert.Equal(t, threads*turns, count)
	assert.False(t, lock.Wanted())
}
