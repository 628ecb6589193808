package shm

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
)

func TestAttachRefusesAnythingButTheJob(t *testing.T) {
	job := newJob(t, 3)
	_, err := Attach("yes")
	assert.ErrorContains(t, err, "not what the launcher sets")
	_, err = Attach(fmt.Sprintf("%d:%d:%x", os.Getpid(), job.file.number, job.nonce+1))
	assert.ErrorContains(t, err, "cannot open the memory of the job")
	job.version++
	_, err = Attach(job.Address())
	assert.ErrorContains(t, err, "memory layout")
}

func TestARankIsPresentUntilItsProcessLetsGo(t *testing.T) {
	launcher := newJob(t, 2)
	crashing := attach(t, launcher)
	finishing := attach(t, launcher)
	assert.False(t, launcher.Vanished(0), "before it has joined")
	require.True(t, crashing.Occupy(0))
	require.True(t, finishing.Occupy(1))
	finishing.Mailboxes[1].State.Store(Finalized)

	// A program may close every descriptor.
	crashing.file.close()
	assert.False(t, launcher.Vanished(0))
	assert.False(t, launcher.Departed(1))

	crashing.Close()
	finishing.Close()
	assert.True(t, launcher.Vanished(0))
	assert.False(t, launcher.Vanished(1))
	assert.True(t, launcher.Departed(1))
	assert.False(t, launcher.Occupy(0), "a second time")
}

func TestOneRankSpeaksForTheJob(t *testing.T) {
	job := newJob(t, 8)
	var reports, warnings, stalls atomic.Int32
	var ranks sync.WaitGroup
	for range job.Size {
		ranks.Go(func() {
			reports.Add(abi.Flag(job.ClaimReport()))
			warnings.Add(abi.Flag(job.ClaimWarning(AboutTypes)))
			stalls.Add(abi.Flag(job.ClaimStall(time.Hour)))
		})
	}
	ranks.Wait()
	assert.Equal(t, []int32{1, 1, 1}, []int32{reports.Load(), warnings.Load(), stalls.Load()})
	assert.True(t, job.ClaimWarning(AboutCounts))

	_, ended := job.Ending()
	assert.False(t, ended)
	job.End(0)
	job.End(3)
	status, ended := job.Ending()
	assert.True(t, ended)
	assert.Zero(t, status)
}

// A lost wake-up would leave this test hanging.
func TestAWakeUpIsNeverLost(t *testing.T) {
	job := newJob(t, 1)
	mailbox := &job.Mailboxes[0]
	for state := uint32(1); state < 200; state++ {
		mailbox.Asleep.Store(state)
		go mailbox.Wake()
		for mailbox.Asleep.Load() == state {
			mailbox.Sleep(state, Forever)
		}
		require.Zero(t, mailbox.Asleep.Load())
	}
}

func TestCopyingBetweenProcessesReportsABadAddress(t *testing.T) {
	pid := int32(os.Getpid())
	there := NewHeap(newJob(t, 1)).Allocate(Alignment)
	require.True(t, WriteProcess(pid, []byte("hello"), uintptr(there)))
	got := make([]byte, 5)
	require.True(t, ReadProcess(pid, got, uintptr(there)))
	assert.Equal(t, "hello", string(got))
	assert.False(t, ReadProcess(pid, got, 8))
	assert.False(t, WriteProcess(pid, got, 8))
}
