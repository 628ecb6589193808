package transport

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// stepped is a job whose ranks all run on the test's goroutine, so that it decides when each makes progress.
type stepped struct {
	*testing.T
	job    *shm.Job
	groups []Group
	// outgoing and incoming are each rank's buffers.
	outgoing, incoming [][]byte
	version            byte
}

func newStepped(t *testing.T, ranks int) *stepped {
	job, err := shm.Create(ranks, Size(ranks))
	require.NoError(t, err)
	t.Cleanup(job.Close)
	s := &stepped{T: t, job: job, groups: make([]Group, ranks)}
	members := make([]int32, ranks)
	for rank := range ranks {
		members[rank] = int32(rank)
		options := Options{SingleCopy: true, Lock: new(engine.Lock), Checks: new(engine.Checks)}
		e := New(job, rank, job.EngineOffset(), options)
		t.Cleanup(e.Close)
		s.groups[rank].Init(e, members, rank)
		s.groups[rank].Open(0)
		s.outgoing = append(s.outgoing, make([]byte, 2*largestSwapped))
		s.incoming = append(s.incoming, make([]byte, 2*largestSwapped))
	}
	return s
}

func (s *stepped) rewrite() {
	s.version++
	for rank, data := range s.outgoing {
		copy(data, slices.Repeat([]byte{s.version, byte(rank)}, len(data)/2))
	}
}

// send delivers one message, and tells whether it had gone before its receiver did anything.
func (s *stepped) send(from, to, size int) (wasEager bool) {
	buffer := func(data []byte) datatype.Buffer {
		return datatype.Buffer{Addr: abi.AddrOf(data), Count: size, Type: datatype.Byte}
	}
	send := s.groups[from].Isend(buffer(s.outgoing[from]), to, 0)
	wasEager = send.Done()
	receive := s.groups[to].Irecv(buffer(s.incoming[to]), from, 0)
	for !send.Done() || !receive.Done() {
		s.groups[to].Endpoint.Progress()
		s.groups[from].Endpoint.Progress()
	}
	for _, request := range []engine.Request{send, receive} {
		_, err := request.Wait()
		require.NoError(s, err)
	}
	require.True(s, slices.Equal(s.outgoing[from][:size], s.incoming[to][:size]))
	return wasEager
}

// bounce sends new data back and forth until the pair has settled, and tells whether the last went eagerly.
func (s *stepped) bounce(first, second, size int) (wasEager bool) {
	for range arrivalsBeforeSwap + 2 {
		s.rewrite()
		s.send(first, second, size)
		wasEager = s.send(second, first, size)
	}
	return wasEager
}

func (s *stepped) made(rank int) int { return s.groups[rank].Endpoint.swapMade * fragmentLimit }

func TestAnExchangeReusesTheSameBuffers(t *testing.T) {
	for _, size := range []int{inlineLimit + 1, fragmentLimit + 1, EagerLimit + 1, largestSwapped} {
		s := newStepped(t, 2)
		s.bounce(0, 1, size)
		assert.True(t, s.bounce(0, 1, size))
		assert.Equal(t, fragmentsIn(size)*fragmentLimit, s.made(0)+s.made(1))
	}
}

func TestOnlyNewDataOfAnExchangeIsSwappedAboveTheEagerLimit(t *testing.T) {
	const size = 2 * EagerLimit
	s := newStepped(t, 3)
	require.True(t, s.bounce(0, 1, size))
	assert.False(t, s.send(0, 1, size), "unchanged")
	assert.False(t, s.bounce(0, 1, largestSwapped+1), "too large")
	assert.False(t, s.bounce(2, 2, size), "to itself")
	for range 3 * arrivalsBeforeSwap {
		s.rewrite()
		assert.False(t, s.send(2, 0, size), "one way")
	}
	assert.Zero(t, s.made(2))
}

func TestARankMakesNoMoreThanItsShare(t *testing.T) {
	const ranks = 16
	s := newStepped(t, ranks)
	for peer := 1; peer < ranks; peer++ {
		s.bounce(peer, 0, largestSwapped)
	}
	assert.LessOrEqual(t, s.made(0), swapPerRank)
	assert.Greater(t, s.made(0), swapPerRank-largestSwapped)
}

func TestAnExchangeGoesOnWhenTheJobsMemoryIsFull(t *testing.T) {
	s := newStepped(t, 2)
	for size := shm.MaxBytes; size > 0; size /= 2 {
		_, _ = s.job.Reserve(size)
	}
	assert.True(t, s.bounce(0, 1, EagerLimit))
	assert.False(t, s.bounce(0, 1, largestSwapped))
	assert.Zero(t, s.made(0)+s.made(1))
}
