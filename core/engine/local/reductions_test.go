package local

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

// addends span many powers of two, so that nearly any other order of addition changes a sum's last bits.
func addends(rank, count int) []float64 {
	random := rand.New(rand.NewPCG(uint64(rank), uint64(count)))
	values := make([]float64, count)
	for i := range values {
		values[i] = random.NormFloat64() * float64(int(1)<<random.IntN(20))
	}
	return values
}

func sumInRankOrder(ranks, count int) []float64 {
	total := addends(0, count)
	for rank := 1; rank < ranks; rank++ {
		for i, value := range addends(rank, count) {
			total[i] += value
		}
	}
	return total
}

// floatSum is one reduction, whose buffers are checked afterwards.
type floatSum struct {
	kind        engine.Kind
	root, count int
	send, recv  abi.Addr
}

func (s floatSum) check(t *testing.T, c engine.Comm) {
	double := datatype.Lookup(abi.TypeDouble)
	copy(abi.Ptr[float64](s.send).Slice(s.count), addends(c.Rank(), s.count))
	call := engine.Collective{Kind: s.kind, Root: s.root}
	call.Send.Buffer = datatype.Buffer{Addr: s.send, Count: s.count, Type: double}
	call.Recv.Type = double
	getsResult := s.kind == engine.Allreduce || c.Rank() == s.root
	if getsResult {
		call.Recv.Buffer = datatype.Buffer{Addr: s.recv, Count: s.count, Type: double}
	}
	call.Op, _ = reduce.Lookup(abi.OpSum, double, call.Send.Size())
	err := c.Run(&call)
	assert.NoError(t, err)
	if getsResult {
		got := abi.Ptr[float64](s.recv).Slice(s.count)
		wanted := sumInRankOrder(c.Size(), s.count)
		assert.True(t, slices.Equal(wanted, got), "%v on %d ranks", call.Describe(), c.Size())
	}
}

// private is memory that no other rank can map. It lasts until the test ends.
func private(t *testing.T, count int) abi.Addr {
	values := make([]float64, count)
	t.Cleanup(func() { clear(values) })
	return abi.AddrOf(values)
}

func TestEveryAlgorithmGivesTheBitsOfRankOrder(t *testing.T) {
	const most = 70_001
	for _, ranks := range []int{2, 3, 8, 13} {
		inProcess{Options: Options{SingleCopy: true}}.run(t, ranks, func(e *Engine) {
			sum := floatSum{send: private(t, most), recv: private(t, most)}
			for _, count := range []int{1, 2, 7, 14, 15, 100, 300, 1025, 2500, 5000, 13_000, most} {
				sum.count = count
				sum.kind = engine.Allreduce
				sum.root = 0
				sum.check(t, e.world)
				sum.kind = engine.Reduce
				for _, sum.root = range []int{count % ranks, ranks - 1} {
					sum.check(t, e.world)
				}
			}
		})
	}
}

// Such a result is stored past the caches, in whole lines where it can be. This one starts and ends within a line.
func TestAResultLargerThanTheCaches(t *testing.T) {
	const count = 1<<20 + 3
	for _, p := range []inProcess{{}, {crowded: true}} {
		p.run(t, 3, func(e *Engine) {
			sum := floatSum{kind: engine.Allreduce, count: count, send: private(t, count)}
			sum.recv = private(t, count+1) + 8
			sum.check(t, e.world)
		})
	}
}

func TestBuffersInSharedMemoryAreReducedWhereTheyLie(t *testing.T) {
	const count = 100_003
	for _, ranks := range []int{2, 5} {
		inProcess{}.run(t, ranks, func(e *Engine) {
			heap := shm.NewHeap(e.job)
			send := heap.Allocate(8*count+8) + 8
			recv := heap.Allocate(8 * count)
			for _, sum := range []floatSum{
				{kind: engine.Allreduce, count: count, send: send, recv: recv},
				{kind: engine.Allreduce, count: count, send: recv, recv: recv},
				{kind: engine.Reduce, root: 1, count: count, send: send, recv: recv},
				{kind: engine.Reduce, root: ranks - 1, count: 4096, send: send, recv: send},
			} {
				lane := &e.world.collectives.Board.Blocking
				before := lane.Round()
				sum.check(t, e.world)
				// On the board, the first three would take more rounds than these, or one that starts a chain.
				assert.EqualValues(t, 2, lane.Round()-before)
			}
		})
	}
}

func TestOneRankWithPrivateBuffersSendsAllBackToTheBoard(t *testing.T) {
	const ranks, count = 4, 20_000
	inProcess{}.run(t, ranks, func(e *Engine) {
		heap := shm.NewHeap(e.job)
		shared := floatSum{count: count, send: heap.Allocate(8 * count), recv: heap.Allocate(8 * count)}
		for turn := range 4 * ranks {
			sum := shared
			if turn%2 == 0 {
				sum.kind = engine.Allreduce
			} else {
				sum.kind = engine.Reduce
			}
			// Every third call is mapped again.
			if turn%3 != 0 && turn%ranks == e.rank {
				sum.send = private(t, count)
			}
			sum.check(t, e.world)
		}
	})
}
