package collective

import "rankyoke/core/engine"

// Candidate is an algorithm that a benchmark can force, within the limits in which it works or could win.
type Candidate struct {
	Name                            string
	LeastBytes, MostBytes, MaxRanks int
	use                             algorithm
}

const unlimited = 1 << 40

var reductionCandidates = []Candidate{
	{Name: "direct", use: reduceDirect, MostBytes: 64 * kib, MaxRanks: unlimited},
	{Name: "owners", use: reduceByOwners, MostBytes: 256 * kib, MaxRanks: unlimited},
	{Name: "sliced", use: reduceSliced, MostBytes: unlimited, MaxRanks: unlimited},
	{Name: "chain", use: reduceChain, LeastBytes: 8 * kib, MostBytes: unlimited, MaxRanks: unlimited},
}

var singleCopyCandidate = Candidate{
	Name: "singlecopy", use: singleCopy, LeastBytes: 2 * kib, MostBytes: unlimited, MaxRanks: unlimited,
}

// Candidates lists each kind's.
var Candidates = [engine.KindCount][]Candidate{
	engine.Bcast: {
		{Name: "pipeline", use: pipelinedBcast, MostBytes: unlimited, MaxRanks: unlimited},
		{Name: "messages", use: byMessages, LeastBytes: 16 * kib, MostBytes: unlimited, MaxRanks: unlimited},
	},
	engine.Reduce: append([]Candidate{
		{Name: "pair", use: reducePair, MostBytes: unlimited, MaxRanks: 2},
		{Name: "halves", use: reduceHalves, LeastBytes: 8 * kib, MostBytes: unlimited, MaxRanks: 2},
	}, reductionCandidates...),
	engine.Allreduce: reductionCandidates,
	engine.Allgather: {
		{Name: "flat", use: flatAllgather, MostBytes: unlimited, MaxRanks: unlimited},
		singleCopyCandidate,
	},
	engine.Alltoall: {
		{Name: "flat", use: flatAlltoall, MostBytes: unlimited, MaxRanks: unlimited},
		singleCopyCandidate,
	},
}

// Force makes every blocking call of a kind take the candidate, until undo is called.
func (c Candidate) Force(kind engine.Kind) (undo func()) {
	before := blockingRules[kind]
	blockingRules[kind] = []rule{{use: c.use}}
	return func() { blockingRules[kind] = before }
}
