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

// Each byte is a map x -> (2p+1)x + q modulo 16. Composing them is associative, and shows any other order.
func compose(dst, a, b []byte) {
	for i := range dst {
		p := a[i] >> 4
		q := b[i] >> 4
		dst[i] = (p+q+2*p*q)<<4 | ((2*q+1)*a[i]+b[i])&15
	}
}

// blockSizes lie on both sides of the limits at which an engine changes its algorithm.
var blockSizes = []int{0, 1, 8, 24, 112, 113, 300, 1100, 2100, 4200, 8400, 16_500, 33_000, 90_000, 270_001}

// mostTrafficBytes bounds a block's size times the square of the number of ranks.
const mostTrafficBytes = 5 << 20

// trial is one collective, with the check that follows it.
type trial struct {
	*rank
	call engine.Collective
	// seed makes its data differ from that of other trials.
	seed, size int
	// shared draws the same numbers on every rank.
	shared           *rand.Rand
	inPlace, varying bool
	expectations     []expectation
}

type expectation struct {
	buf    datatype.Buffer
	wanted []byte
}

var preparations = [...]func(*trial){
	engine.Barrier:       func(*trial) {},
	engine.Bcast:         (*trial).bcast,
	engine.Reduce:        (*trial).reduction,
	engine.Allreduce:     (*trial).reduction,
	engine.Scan:          (*trial).reduction,
	engine.Exscan:        (*trial).reduction,
	engine.ReduceScatter: (*trial).reduceScatter,
	engine.Allgather:     (*trial).allgather,
	engine.Alltoall:      (*trial).alltoall,
	engine.Gather:        (*trial).gather,
	engine.Scatter:       (*trial).scatter,
}

// trials prepares one of each kind, for each size in turn.
func (r *rank) trials(seed int, visit func([]*trial)) {
	shared := rand.New(rand.NewPCG(uint64(seed), uint64(r.Size())))
	for _, size := range blockSizes {
		if size*r.Size()*r.Size() > mostTrafficBytes {
			return
		}
		var all []*trial
		for kind, prepare := range preparations {
			t := &trial{rank: r, seed: shared.IntN(256), size: size, shared: shared}
			t.call.Kind = engine.Kind(kind)
			if t.call.Kind.HasRoot() {
				t.call.Root = shared.IntN(r.Size())
			}
			t.inPlace = shared.IntN(3) == 0
			t.varying = shared.IntN(4) == 0
			prepare(t)
			all = append(all, t)
		}
		visit(all)
		r.pin.Unpin()
	}
}

func blockingCollectivesAreRight(r *rank) {
	// Small jobs are quick, and have algorithms of their own.
	for seed := range max(1, 6/r.Size()) {
		r.trials(seed, func(all []*trial) {
			for _, t := range all {
				err := r.Comm.Run(&t.call)
				assert.NoError(r, err)
				t.check()
			}
		})
	}
}

// Several are under way at once, a blocking one passes them, and they are completed from the last.
func nonblockingCollectivesAreRight(r *rank) {
	r.trials(-1, func(all []*trial) {
		requests := make([]engine.Request, len(all))
		for i, t := range all {
			requests[i] = r.Start(&t.call)
		}
		err := r.Comm.Run(&engine.Collective{Kind: engine.Barrier})
		assert.NoError(r, err)
		for i, t := range slices.Backward(all) {
			r.wait(requests[i])
			t.check()
		}
	})
}

func (t *trial) expect(buf datatype.Buffer, wanted []byte) {
	t.expectations = append(t.expectations, expectation{buf: buf, wanted: wanted})
}

func (t *trial) check() {
	for i, e := range t.expectations {
		got := make([]byte, e.buf.Size())
		e.buf.Pack(got, 0)
		t.same(e.wanted, got, "%v, rank %d of %d, block %d of about %d bytes, in place %v, with counts %v",
			t.call.Describe(), t.Rank(), t.Size(), i, t.size, t.inPlace, t.varying)
	}
}

// data is what one rank has for another.
func (t *trial) data(from, to, size int) []byte { return pattern(t.seed+from+41*to, size) }

func (t *trial) fill(block datatype.Buffer, from, to int) {
	block.Unpack(t.data(from, to, block.Size()), 0)
}

func (t *trial) expectData(block datatype.Buffer, from, to int) {
	t.expect(block, t.data(from, to, block.Size()))
}

// room is for so many bytes. On some ranks, in some trials, there is a gap after each.
func (t *trial) room(count int) datatype.Blocks {
	element := datatype.Byte
	if (t.seed+t.Rank())%5 == 0 && !t.call.Kind.Reduces() {
		element, _ = datatype.Resized(datatype.Byte, 0, 2)
	}
	memory := t.bytes(make([]byte, 1+count*element.Extent))
	return datatype.Blocks{Buffer: datatype.Buffer{Addr: memory.Addr, Count: count, Type: element}}
}

// counts are those of the ranks' blocks.
func (t *trial) counts() []int {
	counts := slices.Repeat([]int{t.size}, t.Size())
	for rank := 0; t.varying && rank < len(counts); rank++ {
		counts[rank] = oneOf(t.shared, 0, t.size/2, t.size)
	}
	return counts
}

// blocks is room for one block for each rank.
func (t *trial) blocks(counts []int) datatype.Blocks {
	blocks := t.room(t.size * len(counts))
	blocks.Count = t.size
	if t.varying {
		blocks.Counts = counts
		end := 0
		for _, count := range counts {
			blocks.Displs = append(blocks.Displs, end)
			end += count
		}
	}
	return blocks
}

func (t *trial) bcast() {
	t.call.Recv = t.room(t.size)
	t.fill(t.call.Recv.Buffer, t.Rank(), 0)
	t.expectData(t.call.Recv.Buffer, t.call.Root, 0)
}

func (t *trial) allgather() {
	counts := t.counts()
	t.call.Recv = t.blocks(counts)
	t.contribute(counts[t.Rank()], t.inPlace)
	for from := range counts {
		t.expectData(t.call.Recv.Block(from), from, 0)
	}
}

func (t *trial) contribute(count int, inPlace bool) {
	if inPlace {
		t.call.Send = engine.InPlace
		t.fill(t.call.Recv.Block(t.Rank()), t.Rank(), 0)
		return
	}
	t.call.Send = t.room(count)
	t.fill(t.call.Send.Buffer, t.Rank(), 0)
}

func (t *trial) gather() {
	t.call.Varying = t.varying
	if t.Rank() == t.call.Root {
		t.allgather()
		return
	}
	counts := t.counts()
	t.contribute(counts[t.Rank()], false)
}

func (t *trial) scatter() {
	t.call.Varying = t.varying
	counts := t.counts()
	root := t.call.Root
	if t.Rank() == root {
		t.call.Send = t.blocks(counts)
		for to := range counts {
			t.fill(t.call.Send.Block(to), root, to)
		}
	}
	if t.Rank() == root && t.inPlace {
		t.call.Recv = engine.InPlace
		return
	}
	t.call.Recv = t.room(counts[t.Rank()])
	t.expectData(t.call.Recv.Buffer, root, t.Rank())
}

func (t *trial) alltoall() {
	// Two ranks give each other the same amount, as they must in place.
	counts := t.counts()
	own := counts[t.Rank()]
	for peer := range counts {
		counts[peer] = min(counts[peer], own)
	}
	t.call.Recv = t.blocks(counts)
	t.call.Send = t.blocks(counts)
	outgoing := &t.call.Send
	if t.inPlace {
		t.call.Send = engine.InPlace
		outgoing = &t.call.Recv
	}
	for peer := range counts {
		t.fill(outgoing.Block(peer), t.Rank(), peer)
		t.expectData(t.call.Recv.Block(peer), peer, t.Rank())
	}
}

// chooseOperation takes a predefined one, or one that does not commute, which may be the program's own.
func (t *trial) chooseOperation() *datatype.Type {
	switch t.shared.IntN(4) {
	case 0:
		t.call.Op = reduce.Op{Handle: abi.OpSum, Combine: compose}
	case 1:
		t.call.Op = reduce.Op{Handle: abi.Op(abi.FirstValid), Combine: compose, Nature: reduce.Nature{Own: true}}
	default:
		element := datatype.Lookup(abi.TypeUint8T)
		t.call.Op, _ = reduce.Lookup(abi.OpSum, element, t.size)
		return element
	}
	return datatype.Byte
}

// combined is the result of the first ranks' data for one rank.
func (t *trial) combined(ranks, to, size int) []byte {
	result := t.data(0, to, size)
	for rank := 1; rank < ranks; rank++ {
		t.call.Op.Combine(result, result, t.data(rank, to, size))
	}
	return result
}

// prepareResult follows the filling in of the input.
func (t *trial) prepareResult(count int) {
	t.call.Recv = t.room(count)
	t.call.Recv.Type = t.call.Send.Type
	if t.inPlace {
		t.call.Recv.Addr = t.call.Send.Addr
	}
}

func (t *trial) reduction() {
	t.call.Send = t.room(t.size)
	t.call.Send.Type = t.chooseOperation()
	t.fill(t.call.Send.Buffer, t.Rank(), 0)
	ranks := t.Size()
	switch {
	case t.call.Kind == engine.Scan:
		ranks = t.Rank() + 1
	case t.call.Kind == engine.Exscan:
		ranks = t.Rank()
	case t.call.Kind == engine.Reduce && t.Rank() != t.call.Root:
		ranks = 0
	}
	if ranks == 0 {
		t.call.Recv.Type = t.call.Send.Type
		return
	}
	t.prepareResult(t.size)
	t.expect(t.call.Recv.Buffer, t.combined(ranks, 0, t.size))
}

func (t *trial) reduceScatter() {
	counts := t.counts()
	t.call.Send = t.blocks(counts)
	t.call.Send.Type = t.chooseOperation()
	for to := range counts {
		t.fill(t.call.Send.Block(to), t.Rank(), to)
	}
	t.prepareResult(counts[t.Rank()])
	t.expect(t.call.Recv.Buffer, t.combined(t.Size(), t.Rank(), counts[t.Rank()]))
}

// Runs of broadcasts, and then of reductions, let some ranks get far ahead of others.
func rootedCollectivesRunAhead(r *rank) {
	const runLength = 40
	shared := rand.New(rand.NewPCG(3, 4))
	for i := range 4 * runLength {
		t := &trial{rank: r, seed: i, size: 1 + shared.IntN(1<<shared.IntN(13)), shared: shared}
		t.call.Root = i / (2 * runLength) % r.Size()
		if i/runLength%2 == 0 {
			t.call.Kind = engine.Bcast
			t.bcast()
		} else {
			t.call.Kind = engine.Reduce
			t.reduction()
		}
		r.run(t.call)
		t.check()
	}
}
