// Package enginetest is the contract that every engine must keep.
package enginetest

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/abi"
	"rankyoke/core/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/reduce"
)

// Job runs a function on each of some ranks, and returns when all have finished.
type Job func(t *testing.T, ranks int, run func(engine.Engine))

// Run checks an engine against the contract.
func Run(t *testing.T, job Job) {
	for name, clause := range map[string]func(*rank){
		"messages do not overtake":            messagesKeepTheirOrder,
		"the earliest posted receive matches": earliestReceiveMatches,
		"communicators do not share messages": communicatorsAreSeparate,
		"reductions combine in rank order":    reductionsKeepRankOrder,
		"rooted collectives may run ahead":    rootedCollectivesRunAhead,
		"requests outlive their communicator": requestsOutliveTheirCommunicator,
	} {
		t.Run(name, func(t *testing.T) {
			for _, ranks := range []int{1, 2, 3, 7, 40} {
				job(t, ranks, func(e engine.Engine) {
					r := &rank{T: t, Comm: e.World()}
					defer r.pin.Unpin()
					clause(r)
					assert.NoError(t, e.Finalize())
				})
			}
		})
	}
}

type rank struct {
	*testing.T
	engine.Comm
	pin runtime.Pinner
	// calls counts the collectives, of which every third is nonblocking.
	calls int
}

func (r *rank) bytes(data []byte) datatype.Buffer { return datatype.Borrow(&r.pin, data) }
func (r *rank) next() int                         { return (r.Rank() + 1) % r.Size() }
func (r *rank) previous() int                     { return (r.Rank() + r.Size() - 1) % r.Size() }

func (r *rank) wait(request engine.Request) engine.Status {
	status, err := request.Wait()
	assert.NoError(r, err)
	return status
}

func (r *rank) whole(data []byte) datatype.Blocks { return datatype.Blocks{Buffer: r.bytes(data)} }

func (r *rank) run(call engine.Collective) {
	if r.calls++; r.calls%3 == 0 {
		r.wait(r.Start(&call))
	} else {
		assert.NoError(r, r.Comm.Run(&call))
	}
}

func pattern(seed, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(seed + i + i>>8)
	}
	return data
}

func messagesKeepTheirOrder(r *rank) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes := make([]int, 300)
	var sends []engine.Request
	for i := range sizes {
		sizes[i] = random.IntN(1 << random.IntN(17))
		sends = append(sends, r.Isend(r.bytes(pattern(i, sizes[i])), r.next(), i%3))
	}
	got := make([]byte, 1<<16)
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
	assert.NoError(r, reversed.Send(r.bytes([]byte{2}), reversed.Rank(), 0))
	r.run(engine.Collective{Kind: engine.Gather, Send: r.whole([]byte{3}), Recv: all})
	assert.False(r, anything.Done())
	assert.NoError(r, r.Send(r.bytes([]byte{1}), r.Rank(), 0))
	r.wait(anything)
	r.wait(reversed.Irecv(r.bytes(got[1:]), abi.AnySource, abi.AnyTag))
	assert.Equal(r, []byte{1, 2}, got)
}

// An operation that is neither commutative nor associative shows any other order.
func reductionsKeepRankOrder(r *rank) {
	op := reduce.Op{Handle: abi.OpSum, Combine: func(dst, a, b []byte) {
		for i := range dst {
			dst[i] = 3*a[i] + b[i]
		}
	}}
	upTo := func(last, size int) []byte {
		result := pattern(0, size)
		for rank := 1; rank <= last; rank++ {
			op.Combine(result, result, pattern(rank, size))
		}
		return result
	}
	for _, size := range []int{0, 1, 104, 105, 4000, 9001, 270_001} {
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
