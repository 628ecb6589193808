package engine

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// Kind names a collective.
type Kind uint8

// The kinds of collective. Construct and Finalize are never run, and only describe a call.
const (
	Barrier Kind = iota
	Bcast
	Reduce
	Allreduce
	Scan
	Exscan
	ReduceScatter
	Allgather
	Alltoall
	Gather
	Scatter
	Construct
	Finalize
)

// KindCount is the length of a table that has a row for each kind.
const KindCount = len(kindNames)

var kindNames = [...]string{
	Barrier:       "barrier",
	Bcast:         "bcast",
	Reduce:        "reduce",
	Allreduce:     "allreduce",
	Scan:          "scan",
	Exscan:        "exscan",
	ReduceScatter: "reduce_scatter",
	Allgather:     "allgather",
	Alltoall:      "alltoall",
	Gather:        "gather",
	Scatter:       "scatter",
	Construct:     "comm_dup or ryk_comm_split",
	Finalize:      "finalize",
}

// String is the call's ryk_ name.
func (k Kind) String() string { return "ryk_" + kindNames[k] }

// Reduces tells whether the collective combines the ranks' data with an operation.
func (k Kind) Reduces() bool {
	return k == Reduce || k == Allreduce || k == Scan || k == Exscan || k == ReduceScatter
}

// HasRoot tells whether the collective names one rank as its root.
func (k Kind) HasRoot() bool { return k == Bcast || k == Reduce || k == Gather || k == Scatter }

// Collective is one call. A buffer may be in place where MPI allows it, and one that MPI ignores on a rank is zero
// there. A broadcast has only Recv. The buffers of a reduction are plain, and its Send is never in place but may start
// where Recv does.
type Collective struct {
	Kind Kind
	// Varying tells the ranks other than the root that a gather or scatter has counts.
	Varying bool
	// Step marks a call that the library makes as one step of the collective PartOf, which is what reports name.
	Step   bool
	PartOf Kind

	Root       int
	Send, Recv datatype.Blocks
	Op         reduce.Op
}

// DataType is that of the data that a Description sizes.
func (call *Collective) DataType() *datatype.Type {
	if call.Kind.Reduces() {
		return call.Send.Type
	}
	return call.Recv.Type
}

// SizesAreKnownToAll is false if only the two ends of each block know its size, or if there are no blocks.
func (call *Collective) SizesAreKnownToAll() bool {
	switch call.Kind {
	case Barrier, Gather, Scatter:
		return false
	case Alltoall:
		return call.Recv.Uniform()
	}
	return true
}
