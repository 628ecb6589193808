package collective

import (
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/transport"
)

// algorithm names a way to run a collective.
type algorithm uint8

const (
	// byMessages serves every collective, in exchange.go.
	byMessages algorithm = iota

	flatBarrier
	pipelinedBcast
	slotBcast
	flatAllgather
	flatAlltoall
	unevenAlltoall
	singleCopy
	linearGather
	linearScatter

	reduceDirect
	slotReduce
	reducePair
	reduceHalves
	reduceByOwners
	reduceSliced
	reduceChain
	flatReduceScatter

	algorithmCount
)

// schedules are the algorithms that are nothing but rounds, and so can run without blocking. The short ways with a
// few bytes publish what their general forms do, so each rank may choose between the two for itself.
var schedules = [algorithmCount]*schedule{
	flatBarrier:       &barrierSchedule,
	pipelinedBcast:    &bcastSchedule,
	slotBcast:         &bcastSchedule,
	flatAllgather:     &allgatherSchedule,
	flatAlltoall:      &alltoallSchedule,
	reduceDirect:      &directSchedule,
	slotReduce:        &directSchedule,
	reducePair:        &pairSchedule,
	reduceByOwners:    &ownersSchedule,
	reduceSliced:      &slicedSchedule,
	reduceChain:       &chainSchedule,
	flatReduceScatter: &reduceScatterSchedule,
}

// general is each kind's algorithm where no rule applies.
var general = [engine.KindCount]algorithm{
	engine.Barrier:       flatBarrier,
	engine.Bcast:         pipelinedBcast,
	engine.Reduce:        reduceDirect,
	engine.Allreduce:     reduceDirect,
	engine.Scan:          reduceDirect,
	engine.Exscan:        reduceDirect,
	engine.ReduceScatter: flatReduceScatter,
	engine.Allgather:     flatAllgather,
	engine.Alltoall:      flatAlltoall,
	engine.Gather:        linearGather,
	engine.Scatter:       linearScatter,
}

// fallback is what runs if the kernel cannot copy between the ranks.
func fallback(failed algorithm, kind engine.Kind) algorithm {
	if failed == reduceHalves {
		return reducePair
	}
	return general[kind]
}

// cutsElements tells whether an algorithm needs a predefined operation, which can be given any part of the data.
func (a algorithm) cutsElements() bool { return a == reduceSliced || a == reduceChain }

// rule says where an algorithm wins. It looks at nothing that can differ between ranks. A limit of zero is none.
type rule struct {
	use algorithm
	// The data, or one block of it, must exceed aboveBytes, and also abovePerRank for each rank.
	aboveBytes, abovePerRank int
	minRanks, maxRanks       int
	// uncrowded is for an algorithm that needs the ranks to run at the same time.
	uncrowded bool
}

func (r *rule) applies(call *engine.Collective, bytes, ranks int, crowded bool) bool {
	return bytes > r.aboveBytes && bytes > r.abovePerRank*ranks &&
		ranks >= r.minRanks && (r.maxRanks == 0 || ranks <= r.maxRanks) &&
		(!r.uncrowded || !crowded) && (!call.Op.Own || !r.use.cutsElements())
}

// rules lists each kind's. They are for several ranks and for more data than a slot holds. The first that applies
// is taken. BenchmarkAlgorithms shows where the limits lie on a machine.
type rules [engine.KindCount][]rule

const kib = 1 << 10

var (
	scanRules = []rule{
		{use: reduceChain, aboveBytes: 16 * kib, minRanks: 3, uncrowded: true},
	}
	reduceRules = []rule{
		{use: reducePair, maxRanks: 2},
		{use: reduceChain, aboveBytes: 64 * kib, abovePerRank: 6 * kib, minRanks: 3, uncrowded: true},
		{use: reduceSliced, aboveBytes: 32 * kib},
		{use: reduceSliced, minRanks: 32},
		{use: reduceByOwners, aboveBytes: 1 * kib, minRanks: 12},
		{use: reduceByOwners, aboveBytes: 8 * kib, minRanks: 6},
		{use: reduceSliced, aboveBytes: 8 * kib},
	}
	allreduceRules = []rule{
		{use: reduceChain, aboveBytes: 256 * kib, abovePerRank: 12 * kib, uncrowded: true},
		{use: reduceSliced, aboveBytes: 32 * kib},
		{use: reduceSliced, aboveBytes: 8 * kib, minRanks: 3},
		{use: reduceSliced, aboveBytes: 256, minRanks: 24},
		{use: reduceByOwners, minRanks: 6},
		{use: reduceSliced, aboveBytes: 2 * kib, minRanks: 4},
	}
)

var blockingRules = rules{
	engine.Bcast:     {{use: byMessages, aboveBytes: 32 * kib, maxRanks: 2}},
	engine.Allgather: {{use: singleCopy, aboveBytes: 16 * kib, maxRanks: 2}},
	engine.Alltoall:  {{use: singleCopy, aboveBytes: 16 * kib}},
	engine.Reduce:    append([]rule{{use: reduceHalves, aboveBytes: 32 * kib, maxRanks: 2}}, reduceRules...),
	engine.Allreduce: allreduceRules,
	engine.Scan:      scanRules,
	engine.Exscan:    scanRules,
}

// A large message moves in one step, while its sender computes, and from one GPU to another if it can. On the board
// it would need every rank to call again and again.
var largeAsMessages = []rule{{use: byMessages, aboveBytes: transport.EagerLimit}}

var nonblockingRules = rules{
	engine.Bcast:     largeAsMessages,
	engine.Allgather: largeAsMessages,
	engine.Alltoall:  {{use: byMessages, aboveBytes: 4 * kib}},
	engine.Reduce:    reduceRules,
	engine.Allreduce: allreduceRules,
	engine.Scan:      scanRules,
	engine.Exscan:    scanRules,
}

// blockBytes is the size of the data, or of its largest block. It is 0 unless every rank knows it.
func blockBytes(call *engine.Collective) int {
	blocks := &call.Recv
	if call.Op.Handle != 0 {
		blocks = &call.Send
	} else if !call.SizesAreKnownToAll() {
		return 0
	}
	if blocks.Uniform() {
		return blocks.Size()
	}
	return blocks.Largest()
}

// choose picks the algorithm for a call. A nonblocking call whose algorithm has no schedule goes by messages.
func choose(table *rules, call *engine.Collective, bytes, ranks int, crowded bool) algorithm {
	kind := call.Kind
	switch {
	case call.Op.Own && bytes > min(foldBlock, areaShare(ranks)):
		// The board might cut an element of the program's own operation in two.
		return byMessages
	case bytes <= board.SlotLimit && bytes > 0 && hasOneResult(kind) && inHostMemory(call):
		return slotReduce
	case kind == engine.Bcast && bytes <= board.SlotLimit && call.Recv.Type.Plain && inHostMemory(call):
		return slotBcast
	case kind == engine.Alltoall && !call.Recv.Uniform():
		return unevenAlltoall
	case bytes <= board.SlotLimit || ranks == 1:
		return general[kind]
	}
	for i := range table[kind] {
		if r := &table[kind][i]; r.applies(call, bytes, ranks, crowded) {
			return r.use
		}
	}
	return general[kind]
}

func inHostMemory(call *engine.Collective) bool {
	return call.Send.Device == nil && call.Recv.Device == nil
}

// hasOneResult tells whether a collective combines all the ranks' data, and gives that whole to any rank that gets it.
func hasOneResult(kind engine.Kind) bool { return kind == engine.Allreduce || kind == engine.Reduce }
