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

func firstBytes(data []byte, size int) datatype.Buffer {
	return datatype.Buffer{Addr: abi.AddrOf(data), Count: size, Type: datatype.Byte}
}

func isStaged(send engine.Request) bool {
	r, isUnderWay := send.(*Request)
	return isUnderWay && r.staged
}

// send delivers one message, and tells whether its data had left before its receiver did anything.
func (s *stepped) send(from, to, size int) (wentAhead bool) {
	send := s.groups[from].Isend(firstBytes(s.outgoing[from], size), to, 0)
	wentAhead = send.Done() || isStaged(send)
	receive := s.groups[to].Irecv(firstBytes(s.incoming[to], size), from, 0)
	for !send.Done() || !receive.Done() {
		s.groups[to].Endpoint.Progress()
		s.groups[from].Endpoint.Progress()
	}
	for _, request := range []engine.Request{send, receive} {
		_, err := request.Wait()
		require.NoError(s, err)
	}
	require.True(s, slices.Equal(s.outgoing[from][:size], s.incoming[to][:size]))
	return wentAhead
}

// bounce sends new data back and forth until the pair has settled, and tells whether the last went ahead.
func (s *stepped) bounce(first, second, size int) (wentAhead bool) {
	for range arrivalsBeforeSwap + 2 {
		s.rewrite()
		s.send(first, second, size)
		wentAhead = s.send(second, first, size)
	}
	return wentAhead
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

func TestOnlyNewDataOfAnExchangeIsStaged(t *testing.T) {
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

// More are cancelled than the credit could cover if any were lost.
func TestAStagedSendWaitsForItsReceiveAndCanBeCancelled(t *testing.T) {
	const size = largestSwapped
	s := newStepped(t, 2)
	sender := &s.groups[0]
	receiver := &s.groups[1]
	require.True(t, s.bounce(0, 1, size))
	for range creditPerRank / size {
		s.rewrite()
		send := sender.Isend(firstBytes(s.outgoing[0], size), 1, 0)
		require.True(t, isStaged(send))
		receiver.Endpoint.Progress()
		sender.Endpoint.Progress()
		require.False(t, send.Done())
		send.Cancel()
		receiver.Endpoint.Progress()
		status, err := send.Wait()
		require.NoError(t, err)
		require.True(t, status.Cancelled)
		_, found := receiver.Probe(0, 0)
		require.False(t, found)
		require.True(t, s.send(1, 0, size))
	}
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
