package engine

import "rankyoke/core/data/datatype"

// GPUPaths is the ways between the GPU buffers of a node's ranks that do not pass through the host.
// An engine needs none of them, since any buffer can be packed and unpacked.
type GPUPaths interface {
	// Ticket lets another rank reach a buffer. It is nil if none can.
	Ticket(buf datatype.Buffer) []byte
	// GPU is a number for the card that holds a buffer, the same in every process.
	GPU(buf datatype.Buffer) uint64
	// SameGPU tells whether a ticket is to memory on the card that holds a buffer.
	SameGPU(buf datatype.Buffer, ticket []byte) bool
	// Fetch fills a buffer from a ticket's, and Deliver is the reverse. They report false if they have done nothing.
	Fetch(buf datatype.Buffer, ticket []byte) bool
	Deliver(buf datatype.Buffer, ticket []byte) bool

	// Propose describes this rank's part in a blocking collective, unless it has to be staged.
	Propose(call *Collective, rank, ranks int, into []byte) bool
	// Meet is collective, and follows if every rank has proposed. It reads the proposals before it uses c,
	// whose Identity is the same on every rank.
	Meet(c Comm, call *Collective, proposalOf func(rank int) []byte) Verdict
	// Forget frees what Meet has kept for a communicator, given its Identity. It is not collective.
	Forget(comm uint64)
}

// ProposalLimit is the room for a proposal.
const ProposalLimit = 632

// Verdict says what is left of a collective after Meet. It is the same on every rank.
type Verdict uint8

// The verdicts.
const (
	// ByStaging leaves all of it to do, through the host.
	ByStaging Verdict = iota
	// ByMessages leaves all of it to do, and messages can go from GPU to GPU.
	ByMessages
	// Done leaves nothing.
	Done
)
