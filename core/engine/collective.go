package engine

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// Kind names a collective.
type Kind uint8

// The kinds.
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
)

// Collective is one call. A buffer may be in place where MPI allows it, and one that MPI ignores on a rank is zero there.
// A broadcast has only Recv. The buffers of a reduction are plain, and its Send is never in place but may start where Recv does.
type Collective struct {
	Kind Kind
	// Varying tells the ranks other than the root that a gather or scatter has counts.
	Varying    bool
	Root       int
	Send, Recv datatype.Blocks
	Op         reduce.Op
}

// DataType is that of the data that a Description sizes.
func (call *Collective) DataType() *datatype.Type {
	if call.Op.Handle != 0 {
		return call.Send.Type
	}
	return call.Recv.Type
}
