package enginetest

import (
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

func messagesKeepTheirOrder(r *rank) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes := make([]int, 300)
	var sends []engine.Request
	for i := range sizes {
		sizes[i] = random.IntN(1 << random.IntN(19))
		sends = append(sends, r.Isend(r.bytes(pattern(i, sizes[i])), r.next(), i%3))
	}
	got := make([]byte, 1<<18)
	buffer := r.bytes(got)
	for i, size := range sizes {
		source, tag := []int{r.previous(), abi.AnySource}[random.IntN(2)], []int{i % 3, abi.AnyTag}[random.IntN(2)]
		assert.Equal(r, engine.Status{Source: int32(r.previous()), Tag: int32(i % 3), Bytes: size}, r.wait(r.Irecv(buffer, source, tag)))
		assert.True(r, slices.Equal(pattern(i, size), got[:size]), "message %d", i)
	}
	for _, send := range sends {
		r.wait(send)
	}
}

func earliestReceiveMatches(r *rank) {
	got := make([]byte, 4)
	var receives []engine.Request
	for i, p := range [][2]int{{abi.AnySource, 5}, {r.previous(), abi.AnyTag}, {r.previous(), 5}, {abi.AnySource, abi.AnyTag}} {
		receives = append(receives, r.Irecv(r.bytes(got[i:i+1]), p[0], p[1]))
	}
	r.run(engine.Collective{Kind: engine.Barrier})
	for i := range byte(4) {
		assert.NoError(r, r.Send(r.bytes([]byte{i}), r.next(), 5))
	}
	for _, receive := range receives {
		r.wait(receive)
	}
	assert.Equal(r, []byte{0, 1, 2, 3}, got)
}

func communicatorsAreSeparate(r *rank) {
	reversed, err := r.Split(0, -r.Rank())
	assert.NoError(r, err)
	defer reversed.Free()
	assert.Equal(r, r.Size()-1-r.Rank(), reversed.Rank())
	got, all := make([]byte, 2), datatype.Blocks{Buffer: r.bytes(make([]byte, r.Size()))}
	all.Count = 1
	anything := r.Irecv(r.bytes(got[:1]), abi.AnySource, abi.AnyTag)
	toSelf := reversed.Isend(r.bytes([]byte{2}), reversed.Rank(), 0)
	r.run(engine.Collective{Kind: engine.Gather, Send: r.whole([]byte{3}), Recv: all})
	assert.False(r, anything.Done())
	assert.NoError(r, r.Send(r.bytes([]byte{1}), r.Rank(), 0))
	r.wait(anything)
	r.wait(reversed.Irecv(r.bytes(got[1:]), abi.AnySource, abi.AnyTag))
	r.wait(toSelf)
	assert.Equal(r, []byte{1, 2}, got)
}

// Each byte is a map x -> (2p+1)x + q modulo 16. Composing them is associative, and shows any other order.
func reductionsKeepRankOrder(r *rank) {
	op := reduce.Op{Handle: abi.OpSum, Combine: func(dst, a, b []byte) {
		for i := range dst {
			p, q := a[i]>>4, b[i]>>4
			dst[i] = (p+q+2*p*q)<<4 | ((2*q+1)*a[i]+b[i])&15
		}
	}}
	upTo := func(last, size int) []byte {
		result := pattern(0, size)
		for rank := 1; rank <= last; rank++ {
			op.Combine(result, result, pattern(rank, size))
		}
		return result
	}
	for _, size := range []int{0, 1, 112, 113, 1000, 4000, 9001, 270_001} {
		in, out := r.whole(pattern(r.Rank(), size)), make([]byte, size)
		r.run(engine.Collective{Kind: engine.Scan, Send: in, Recv: r.whole(out), Op: op})
		assert.True(r, slices.Equal(upTo(r.Rank(), size), out), "scan of %d", size)
		r.run(engine.Collective{Kind: engine.Allreduce, Send: in, Recv: r.whole(out), Op: op})
		assert.True(r, slices.Equal(upTo(r.Size()-1, size), out), "allreduce of %d", size)
	}
}

func rootedCollectivesRunAhead(r *rank) {
	random := rand.New(rand.NewPCG(3, 4))
	sum, _ := reduce.Lookup(abi.OpSum, datatype.Lookup(abi.TypeUint8T), 0)
	for i := range 200 {
		size, root := 1+random.IntN(1<<random.IntN(13)), i/50%r.Size()
		data, total := pattern(i+r.Rank(), size), make([]byte, size)
		if i%50 < 25 {
			r.run(engine.Collective{Kind: engine.Bcast, Recv: r.whole(data), Root: root})
			assert.True(r, slices.Equal(pattern(i+root, size), data), "bcast %d", i)
		} else if r.run(engine.Collective{Kind: engine.Reduce, Send: r.whole(data), Recv: r.whole(total), Op: sum, Root: root}); r.Rank() == root {
			assert.Equal(r, byte(i*r.Size()+r.Size()*(r.Size()-1)/2), total[0], "reduce %d", i)
		}
	}
}

func requestsOutliveTheirCommunicator(r *rank) {
	twin, err := r.Split(0, 0)
	assert.NoError(r, err)
	got := make([]byte, 100_000)
	receive, send := twin.Irecv(r.bytes(got), r.previous(), 0), twin.Isend(r.bytes(pattern(9, len(got))), r.next(), 0)
	twin.Free()
	r.wait(receive)
	r.wait(send)
	assert.True(r, slices.Equal(pattern(9, len(got)), got))
}

func takenMessagesAreKept(r *rank) {
	first, second := r.Isend(r.bytes(pattern(1, 50_000)), r.next(), 4), r.Isend(r.bytes([]byte{2}), r.next(), 4)
	status, message := r.Take(abi.AnySource, 4)
	for w := (engine.Backoff{}); message == nil; status, message = r.Take(abi.AnySource, 4) {
		w = r.engine.Idle(w)
	}
	assert.Equal(r, engine.Status{Source: int32(r.previous()), Tag: 4, Bytes: 50_000}, status)
	got := make([]byte, 50_000)
	assert.Equal(r, 1, r.wait(r.Irecv(r.bytes(got), r.previous(), 4)).Bytes)
	assert.Equal(r, status, r.wait(message.Irecv(r.bytes(got))))
	assert.True(r, slices.Equal(pattern(1, len(got)), got))
	r.wait(engine.All{first, second})
}

func unmatchedReceivesCancel(r *rank) {
	got := []byte{0}
	withdrawn, matched := r.Irecv(r.bytes(got), abi.AnySource, 1), r.Irecv(r.bytes(got), r.Rank(), 1)
	withdrawn.Cancel()
	assert.True(r, r.wait(withdrawn).Cancelled)
	r.wait(r.Issend(r.bytes([]byte{7}), r.Rank(), 1))
	matched.Cancel()
	assert.False(r, r.wait(matched).Cancelled)
	assert.Equal(r, []byte{7}, got)
}

func synchronousSendsWait(r *rank) {
	send := r.Issend(r.bytes(nil), r.next(), 0)
	r.run(engine.Collective{Kind: engine.Barrier})
	assert.False(r, send.Done())
	r.run(engine.Collective{Kind: engine.Barrier})
	_, err := r.Recv(r.bytes(nil), r.previous(), 0)
	assert.NoError(r, err)
	r.wait(send)
}

func layoutsMatchBySize(r *rank) {
	const count = 30_000
	backwards, _ := datatype.Vector(3*count, 1, -1, datatype.Byte)
	spaced, _ := datatype.Struct([]int32{1, 2}, []int{3, 0}, []*datatype.Type{datatype.Byte, datatype.Byte})
	data, got := pattern(3, 3*count), make([]byte, 4*count)
	send := r.Isend(datatype.Buffer{Addr: r.bytes(data).Addr + 3*count - 1, Count: 1, Type: backwards}, r.next(), 0)
	r.wait(engine.All{r.Irecv(datatype.Buffer{Addr: r.bytes(got).Addr, Count: count, Type: spaced}, r.previous(), 0), send})
	slices.Reverse(data)
	var wanted []byte
	for three := range slices.Chunk(data, 3) {
		wanted = append(wanted, three[1], three[2], 0, three[0])
	}
	assert.True(r, slices.Equal(wanted, got))
}

func constructorsKnowTheirMembers(r *rank) {
	twin, started := r.StartDup()
	r.wait(started)
	defer twin.Free()
	var odd []int32
	for rank := r.Size() - 1; rank >= 0; rank -= 2 {
		odd = append(odd, int32(rank))
	}
	if slices.Contains(odd, int32(r.Rank())) {
		some, err := twin.Subset(odd, 5)
		assert.NoError(r, err)
		defer some.Free()
		members, err := engine.Share(some, r.Members()[r.Rank()])
		assert.NoError(r, err)
		assert.Equal(r, members, some.Members())
	}
}
