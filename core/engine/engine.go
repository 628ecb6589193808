// Package engine is what the library asks of a message engine, at the level of MPI's operations.
// Arguments arrive checked, and RYK_PROC_NULL never arrives. Package enginetest holds the contract.
package engine

import (
	"rankyoke/core/datatype"
	"rankyoke/core/reduce"
)

// Engine is one rank's connection to its job.
type Engine interface {
	World() Comm
	Self() Comm
	// Finalize returns once every rank has called it.
	Finalize() error
}

// Comm is a group of ranks with a private space of messages.
type Comm interface {
	Rank() int
	Size() int
	Messages
	Collectives
	// Split is collective. It returns nil to a rank whose color is negative.
	Split(color, key int) (Comm, error)
	// SplitByNode is Split with one color for each node, for the ranks that take part.
	SplitByNode(takePart bool, key int) (Comm, error)
	// Free lets pending requests complete.
	Free()
}

// Messages are the point-to-point operations. A source or tag may be abi.AnySource or abi.AnyTag.
type Messages interface {
	Send(buf datatype.Buffer, dest, tag int) error
	Isend(buf datatype.Buffer, dest, tag int) Request
	Irecv(buf datatype.Buffer, source, tag int) Request
}

// Collectives are the collective operations. A buffer may be in place where MPI allows it,
// and arguments that MPI ignores on a rank are zero there.
type Collectives interface {
	Barrier() error
	Bcast(buf datatype.Buffer, root int) error
	Reduce(send, recv datatype.Buffer, op reduce.Op, root int) error
	Allreduce(send, recv datatype.Buffer, op reduce.Op) error
	Scan(send, recv datatype.Buffer, op reduce.Op, exclusive bool) error
	// ReduceScatter's send is never in place: it is the whole input, and may start where recv does.
	ReduceScatter(send datatype.Blocks, recv datatype.Buffer, op reduce.Op) error
	Gather(send datatype.Buffer, recv datatype.Blocks, root int) error
	Scatter(send datatype.Blocks, recv datatype.Buffer, root int) error
	Allgather(send datatype.Buffer, recv datatype.Blocks) error
	Alltoall(send, recv datatype.Blocks) error
}

// Request is an operation under way.
type Request interface {
	// Test makes progress, and tells whether Wait would return at once.
	Test() bool
	// Wait completes the request, which must not be used again.
	Wait() (Status, error)
}

// Status describes a received message.
type Status struct {
	Source, Tag int
	Bytes       int
}
