package site

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// trial is one collective on 64-bit integers, whose sizes every rank draws alike.
type trial struct {
	*testing.T
	engine.Comm
	pin runtime.Pinner
	// shared gives the same numbers on every rank, and own does not.
	shared, own *rand.Rand
	// longest is the most elements in a block, and spread the least distance between two blocks.
	longest, spread int
	unmap           [][]byte
}

func newTrial(t *testing.T, c engine.Comm, seed, longest int) *trial {
	return &trial{
		T:       t,
		Comm:    c,
		shared:  rand.New(rand.NewPCG(uint64(seed), 0)),
		own:     rand.New(rand.NewPCG(uint64(seed), uint64(1+c.Rank()))),
		longest: longest,
	}
}

func (t *trial) end() {
	t.pin.Unpin()
	for _, memory := range t.unmap {
		require.NoError(t, unix.Munmap(memory))
	}
}

func (t *trial) run(call *engine.Collective) {
	if t.shared.IntN(2) == 0 {
		require.NoError(t, t.Comm.Run(call))
		return
	}
	_, err := t.Start(call).Wait()
	require.NoError(t, err)
}

// counts has many empty blocks.
func (t *trial) counts() []int {
	counts := make([]int, t.Size())
	for i := range counts {
		counts[i] = t.shared.IntN(3) * t.shared.IntN(1+t.longest/2)
	}
	return counts
}

// blocks gives room in which the elements have gaps on some ranks, and not on others.
func (t *trial) blocks(counts []int) datatype.Blocks {
	element := datatype.Lookup(abi.TypeInt64T)
	if t.own.IntN(2) == 0 {
		var err error
		element, err = datatype.Resized(element, 0, 16)
		require.NoError(t, err)
	}
	blocks := datatype.Blocks{Counts: counts}
	end := 0
	for _, count := range counts {
		blocks.Displs = append(blocks.Displs, end)
		end += count + t.spread
	}
	flags := unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE
	memory, err := unix.Mmap(-1, 0, 1+end*element.Extent, unix.PROT_READ|unix.PROT_WRITE, flags)
	require.NoError(t, err)
	t.unmap = append(t.unmap, memory)
	blocks.Buffer = datatype.Buffer{Addr: abi.AddrOf(memory), Type: element}
	return blocks
}

func (t *trial) single(count int) datatype.Blocks {
	blocks := t.blocks([]int{count})
	return datatype.Blocks{Buffer: blocks.Block(0)}
}

// values are what one rank sends to another.
func values(from, to, count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = from<<40 + to<<20 + i + 1
	}
	return all
}

func (t *trial) fill(block datatype.Buffer, from, to int) {
	datatype.Borrow(&t.pin, values(from, to, block.Count)).CopyTo(block)
}

func (t *trial) expect(block datatype.Buffer, from, to int) {
	got := make([]int, block.Count)
	block.CopyTo(datatype.Borrow(&t.pin, got))
	require.Equal(t, values(from, to, block.Count), got, "from %d to %d", from, to)
}

func (t *trial) gatherv() {
	counts, root, inPlace := t.counts(), t.shared.IntN(t.Size()), t.shared.IntN(2) == 0
	call := engine.Collective{Kind: engine.Gather, Varying: true, Root: root, Send: t.single(counts[t.Rank()])}
	t.fill(call.Send.Buffer, t.Rank(), root)
	if t.Rank() == root {
		call.Recv = t.blocks(counts)
		if inPlace {
			t.fill(call.Recv.Block(root), root, root)
			call.Send = engine.InPlace
		}
	}
	t.run(&call)
	for from := range call.Recv.Counts {
		t.expect(call.Recv.Block(from), from, root)
	}
}

func (t *trial) scatterv() {
	counts, root, inPlace := t.counts(), t.shared.IntN(t.Size()), t.shared.IntN(2) == 0
	call := engine.Collective{Kind: engine.Scatter, Varying: true, Root: root, Recv: t.single(counts[t.Rank()])}
	result := call.Recv.Buffer
	if t.Rank() == root {
		call.Send = t.blocks(counts)
		for to := range counts {
			t.fill(call.Send.Block(to), root, to)
		}
		if inPlace {
			call.Recv = engine.InPlace
			result = call.Send.Block(root)
		}
	}
	t.run(&call)
	t.expect(result, root, t.Rank())
}

func (t *trial) allgatherv() {
	counts := t.counts()
	call := engine.Collective{Kind: engine.Allgather, Send: t.single(counts[t.Rank()]), Recv: t.blocks(counts)}
	t.fill(call.Send.Buffer, t.Rank(), 0)
	t.run(&call)
	for from := range counts {
		t.expect(call.Recv.Block(from), from, 0)
	}
}

func (t *trial) alltoallv() {
	weights := t.counts()
	counts := make([]int, t.Size())
	for peer := range counts {
		counts[peer] = min(weights[peer], weights[t.Rank()])
	}
	call := engine.Collective{Kind: engine.Alltoall, Send: t.blocks(counts), Recv: t.blocks(counts)}
	outgoing := &call.Send
	if t.shared.IntN(2) == 0 {
		call.Send = engine.InPlace
		outgoing = &call.Recv
	}
	t.exchange(&call, outgoing)
}

func (t *trial) alltoall() {
	count := 1 + t.shared.IntN(t.longest)
	call := engine.Collective{Kind: engine.Alltoall, Send: t.single(count * t.Size()), Recv: t.single(count * t.Size())}
	call.Send.Count = count
	call.Recv.Count = count
	t.exchange(&call, &call.Send)
}

func (t *trial) exchange(call *engine.Collective, outgoing *datatype.Blocks) {
	for to := range t.Size() {
		t.fill(outgoing.Block(to), t.Rank(), to)
	}
	t.run(call)
	for from := range t.Size() {
		t.expect(call.Recv.Block(from), from, t.Rank())
	}
}

func (t *trial) bcast() {
	call := engine.Collective{Kind: engine.Bcast, Recv: t.single(t.shared.IntN(t.longest))}
	if t.Rank() == 0 {
		t.fill(call.Recv.Buffer, 0, 0)
	}
	t.run(&call)
	t.expect(call.Recv.Buffer, 0, 0)
}

// sums adds the values of the first ranks.
func sums(ranks, count int) []int {
	total := make([]int, count)
	for rank := range ranks {
		for i, value := range values(rank, 0, count) {
			total[i] += value
		}
	}
	return total
}

func (t *trial) reductions() {
	count := t.shared.IntN(t.longest)
	for _, kind := range []engine.Kind{engine.Allreduce, engine.Scan} {
		own := values(t.Rank(), 0, count)
		t.run(engine.Reduction(&t.pin, kind, abi.OpSum, own))
		ranks := t.Size()
		if kind == engine.Scan {
			ranks = t.Rank() + 1
		}
		require.Equal(t, sums(ranks, count), own)
	}

	counts := t.counts()
	starts := []int{0}
	for rank, count := range counts {
		starts = append(starts, starts[rank]+count)
	}
	total := starts[t.Size()]
	own := values(t.Rank(), 0, total)
	call := engine.Reduction(&t.pin, engine.ReduceScatter, abi.OpSum, own)
	call.Send.Counts = counts
	call.Send.Displs = starts[:t.Size()]
	call.Recv.Count = counts[t.Rank()]
	t.run(call)
	require.Equal(t, sums(t.Size(), total)[starts[t.Rank()]:starts[t.Rank()+1]], own[:counts[t.Rank()]])
}

var withCounts = []func(*trial){(*trial).gatherv, (*trial).scatterv, (*trial).allgatherv, (*trial).alltoallv}

// The limit is lowered, so that small buffers take the paths of those beyond 2^31.
func TestCountsBeyondTheLimit(t *testing.T) {
	onRanks(t, []job{{library: openMPI, ranks: 4}, {library: mpich, ranks: 2}}, func(t *testing.T, e *Engine) {
		e.countLimit = 200
		reversed, err := e.World().Split(0, -e.World().Rank())
		require.NoError(t, err)
		all := append(slices.Clone(withCounts), (*trial).alltoall, (*trial).bcast, (*trial).reductions)
		for seed := range 40 * len(all) {
			trial := newTrial(t, reversed, seed, []int{8, 30, 500}[seed%3])
			trial.spread = trial.own.IntN(2) * 150
			all[seed%len(all)](trial)
			trial.end()
		}
	})
}

func TestDisplacementsBeyond32Bits(t *testing.T) {
	onRanks(t, []job{{library: openMPI, ranks: 2}, {library: mpich, ranks: 2}}, func(t *testing.T, e *Engine) {
		for seed := range 5 * len(withCounts) {
			trial := newTrial(t, e.World(), seed, 100)
			trial.spread = math.MaxInt32
			withCounts[seed%len(withCounts)](trial)
			trial.end()
		}
	})
}

// Each of these fails or hangs if it is passed on to Debian 12's Open MPI or MPICH as it is.
func TestFaultsOfTheSitesMPIAreAvoided(t *testing.T) {
	onRanks(t, []job{{library: openMPI, ranks: 17}, {library: mpich, ranks: 3}}, func(t *testing.T, e *Engine) {
		cases := []struct {
			run     func(*trial)
			longest int
		}{
			{run: (*trial).alltoallv, longest: 6},
			{run: (*trial).alltoall, longest: 3},
			{run: (*trial).allgatherv, longest: 300_000 / e.World().Size()},
		}
		for seed := range 6 * len(cases) {
			c := cases[seed%len(cases)]
			trial := newTrial(t, e.World(), seed, c.longest)
			c.run(trial)
			trial.end()
		}

		var pin runtime.Pinner
		defer pin.Unpin()
		duplicate, err := e.World().Dup()
		require.NoError(t, err)
		own := values(duplicate.Rank(), 0, 1000)
		pending := duplicate.Start(engine.Reduction(&pin, engine.Allreduce, abi.OpSum, own))
		duplicate.Free()
		_, err = pending.Wait()
		require.NoError(t, err)
		require.Equal(t, sums(e.World().Size(), 1000), own)
	})
}
