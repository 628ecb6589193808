package enginetest

import (
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

func messagesKeepTheirOrder(r *rank) {
	const tags, sizeBits = 3, 18
	random := rand.New(rand.NewPCG(1, 2))
	sizes := make([]int, min(300, 2000/r.Size()))
	sends := make(engine.All, len(sizes))
	for i := range sizes {
		sizes[i] = random.IntN(1 << random.IntN(sizeBits+1))
		sends[i] = r.Isend(r.bytes(pattern(i, sizes[i])), r.next(), i%tags)
	}
	got := make([]byte, 1<<sizeBits)
	for i, size := range sizes {
		source := oneOf(random, r.previous(), abi.AnySource)
		tag := oneOf(random, i%tags, abi.AnyTag)
		status, err := r.Recv(r.bytes(got), source, tag)
		assert.NoError(r, err)
		assert.Equal(r, engine.Status{Source: int32(r.previous()), Tag: int32(i % tags), Bytes: size}, status)
		r.same(pattern(i, size), got[:size], "message %d", i)
	}
	r.wait(sends)
}

// Pairs of ranks bounce messages, so that each receive begins before its message has come.
func messagesComeBackWhole(r *rank) {
	partner := r.Rank() ^ 1
	if partner == r.Size() {
		return
	}
	for tag, size := range []int{0, 4, 8, 33, 96, 97, 8192, 8193, 32 << 10, 32<<10 + 1, 200_000} {
		data := pattern(tag, size)
		if r.Rank() < partner {
			r.send(data, partner, tag)
		}
		got := make([]byte, size+1)
		status, err := r.Recv(r.bytes(got), partner, tag)
		assert.NoError(r, err)
		assert.Equal(r, size, status.Bytes)
		r.same(append(data, 0), got, "%d bytes", size)
		if r.Rank() > partner {
			r.send(got[:size], partner, tag)
		}
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func earliestReceiveMatches(r *rank) {
	const tag = 5
	wanted := []struct{ source, tag int }{
		{source: abi.AnySource, tag: tag},
		{source: r.previous(), tag: abi.AnyTag},
		{source: r.previous(), tag: tag},
		{source: abi.AnySource, tag: abi.AnyTag},
	}
	got := make([]byte, len(wanted))
	receives := make(engine.All, len(wanted))
	for i, w := range wanted {
		receives[i] = r.Irecv(r.bytes(got[i:i+1]), w.source, w.tag)
	}
	r.barrier()
	for i := range wanted {
		r.send([]byte{byte(i)}, r.next(), tag)
	}
	r.wait(receives)
	assert.Equal(r, []byte{0, 1, 2, 3}, got)
}

func takenMessagesAreKept(r *rank) {
	const tag, size = 4, 50_000
	first := r.Isend(r.bytes(pattern(1, size)), r.next(), tag)
	second := r.Isend(r.bytes([]byte{2}), r.next(), tag)
	var backoff engine.Backoff
	taken, message := r.Take(abi.AnySource, tag)
	for message == nil {
		backoff = r.engine.Idle(backoff)
		taken, message = r.Take(abi.AnySource, tag)
	}
	assert.Equal(r, engine.Status{Source: int32(r.previous()), Tag: tag, Bytes: size}, taken)

	got := make([]byte, size)
	status := r.receive(r.Comm, got, r.previous(), tag)
	assert.Equal(r, 1, status.Bytes)
	receive := message.Irecv(r.bytes(got))
	status = r.wait(receive)
	assert.Equal(r, taken, status)
	r.same(pattern(1, size), got)
	r.wait(engine.All{first, second})
}

func unmatchedReceivesCancel(r *rank) {
	got := []byte{0}
	withdrawn := r.Irecv(r.bytes(got), abi.AnySource, 1)
	matched := r.Irecv(r.bytes(got), r.Rank(), 1)
	withdrawn.Cancel()
	status := r.wait(withdrawn)
	assert.True(r, status.Cancelled)

	send := r.Issend(r.bytes([]byte{7}), r.Rank(), 1)
	r.wait(send)
	matched.Cancel()
	status = r.wait(matched)
	assert.False(r, status.Cancelled)
	assert.Equal(r, []byte{7}, got)
}

func synchronousSendsWait(r *rank) {
	send := r.Issend(r.bytes(nil), r.next(), 0)
	r.barrier()
	assert.False(r, send.Done())
	r.barrier()
	r.receive(r.Comm, nil, r.previous(), 0)
	r.wait(send)
}

func layoutsMatchBySize(r *rank) {
	const count = 30_000
	backwards, err := datatype.Vector(3*count, 1, -1, datatype.Byte)
	assert.NoError(r, err)
	spaced, err := datatype.Struct([]int32{1, 2}, []int{3, 0}, []*datatype.Type{datatype.Byte, datatype.Byte})
	assert.NoError(r, err)
	data := pattern(3, 3*count)
	got := make([]byte, 4*count)
	send := r.Isend(datatype.Buffer{Addr: r.bytes(data).Addr + 3*count - 1, Count: 1, Type: backwards}, r.next(), 0)
	receive := r.Irecv(datatype.Buffer{Addr: r.bytes(got).Addr, Count: count, Type: spaced}, r.previous(), 0)
	r.wait(engine.All{receive, send})

	slices.Reverse(data)
	var wanted []byte
	for three := range slices.Chunk(data, 3) {
		wanted = append(wanted, three[1], three[2], 0, three[0])
	}
	r.same(wanted, got)
}
