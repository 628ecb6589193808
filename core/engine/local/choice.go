package local

// The sizes at which one algorithm gives way to the next. They depend on nothing that can differ between ranks.

// reduceInSlices tells whether each rank should combine a slice, in two rounds, and not all of the data in one.
func reduceInSlices(bytes, ranks int) bool {
	return bytes > slotLimit && ranks > 1 && (bytes > 8<<10 || bytes*(ranks-2) > 4<<10)
}

// alltoallByMessages tells whether one copy by the kernel beats two through the board.
func alltoallByMessages(blockBytes int) bool { return blockBytes > eagerLimit }

// bcastChunk is small enough that readers start early, and large enough that a round's cost is lost in the copy.
const bcastChunk = 64 << 10

// pairChunk is smaller, because its one reader has more to do.
const pairChunk = 32 << 10

// foldBlock is how much is combined across all the ranks at a time, so that the running result stays in the first-level cache.
const foldBlock = 8 << 10

// stageShare is a stage divided among the ranks, in whole cache lines, and so in whole elements.
func stageShare(ranks int) int { return stageSize / ranks &^ (lineSize - 1) }

// reduceByMessages tells whether the board could cut the elements of a program's own operation in two.
func reduceByMessages(own bool, bytes, ranks int) bool {
	return own && (bytes > foldBlock || bytes > stageShare(ranks))
}

// sliceOwners is how many ranks share the combining in a reduction made of messages.
func sliceOwners(bytes, ranks int) int { return min(ranks, 1+bytes*ranks/(64<<10)) }
