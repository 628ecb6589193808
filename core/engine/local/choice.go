package local

import "rankyoke/core/engine"

// algorithm names a way to run a blocking collective. Each has a file that says why it wins where it does.
type algorithm uint8

const (
	// onBoard is a kind's plain algorithm: bcast.go, allgather.go, alltoall.go or reduce_direct.go.
	onBoard algorithm = iota
	byMessages
	readDirectly
	inPair
	inHalves
	atRoot
	inSlices
)

// rule applies above a size in bytes, of the data or of one block, and from and up to a number of ranks.
type rule struct {
	above, fromRanks, toRanks int
	algorithm
}

const many = 1 << 30

// rules depend on nothing that can differ between ranks. The first that applies is taken, and otherwise onBoard.
var rules = [engine.Scatter + 1][]rule{
	engine.Bcast:     {{32 << 10, 2, 2, byMessages}},
	engine.Allgather: {{4 << 10, 2, 2, readDirectly}},
	engine.Alltoall:  {{4 << 10, 2, 8, readDirectly}, {16 << 10, 2, many, readDirectly}},
	engine.Reduce:    {{32 << 10, 2, 2, inHalves}, {slotLimit, 2, 2, inPair}, {4 << 10, 3, many, inSlices}, {2 << 10, 8, many, inSlices}, {slotLimit, 32, many, inSlices}},
	engine.Allreduce: {{8 << 10, 2, many, inSlices}, {2 << 10, 4, many, inSlices}, {1 << 10, 6, many, inSlices}, {256, 24, many, inSlices}, {slotLimit, 6, many, atRoot}},
}

func choose(kind engine.Kind, bytes, ranks int) algorithm {
	if bytes > slotLimit {
		for _, r := range rules[kind] {
			if bytes > r.above && ranks >= r.fromRanks && ranks <= r.toRanks {
				return r.algorithm
			}
		}
	}
	return onBoard
}

const (
	// bcastChunk is small enough that readers start early, and large enough that a round's cost is lost in the copy.
	bcastChunk = 64 << 10
	// pairChunk is smaller, because its one reader has more to do.
	pairChunk = 32 << 10
	// foldBlock is how much is combined across all the ranks at a time, so that the running result stays in the first-level cache.
	foldBlock = 8 << 10
	// fetchLimit is how much of each rank's data is asked for ahead. Beyond it the hardware has seen the pattern.
	fetchLimit = 2 << 10
	// rootShare is the least that is worth another root in allreduceRooted.
	rootShare = 256
	// sharedFrom is the least message that the sender helps to copy, in pieces of at least half of it.
	sharedFrom = 64 << 10
)

// parcelByMessages tells whether one copy by the kernel beats two through the board, for the blocks that one rank sends in a gather or a scatter.
func parcelByMessages(blockBytes, blocks int) bool {
	return blockBytes > eagerLimit || blocks > 1 && blockBytes*blocks > bcastChunk
}

// stageShare is a stage divided among the ranks, in whole cache lines, and so in whole elements.
func stageShare(ranks int) int { return stageSize / ranks &^ (lineSize - 1) }

// rootSlice is how much each root of allreduceRooted combines. The elements of a program's own operation cannot be cut.
func rootSlice(own bool, bytes, ranks int) int {
	if own {
		return bytes
	}
	return min(bytes, max(rootShare, bytes/ranks&^(lineSize-1)+lineSize))
}

// reduceByMessages tells whether the board could cut the elements of a program's own operation in two.
func reduceByMessages(own bool, bytes, ranks int) bool {
	return own && (bytes > foldBlock || bytes > stageShare(ranks))
}

// sliceOwners is how many ranks share the combining in a reduction made of messages.
func sliceOwners(bytes, ranks int) int { return min(ranks, 1+bytes*ranks/(64<<10)) }
