// Package handoff offers a blocking collective whose buffers are on a GPU to engine.GPUPaths, which can do it without
// passing through the host. That needs every rank's buffers to be there, and no rank knows of the others' beforehand.
// So each such rank first publishes a proposal, and waits to learn whether all do. If not, the usual algorithms run,
// and stage the buffers through the host.
package handoff

import (
	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/collective"
	"rankyoke/core/engine/local/transport"
)

// Comm is one communicator's state.
type Comm struct {
	// Whole is the communicator that the GPU paths may use for their own collectives.
	Whole       engine.Comm
	Collectives *collective.Comm
	Endpoint    *transport.Endpoint
	proposals   board.Proposals
	// hasMet says that the GPU paths may be keeping something for it.
	hasMet bool
}

// Run does a collective that has been entered, on a rank that has a buffer on a GPU.
func (c *Comm) Run(call *engine.Collective) error {
	verdict := engine.ByStaging
	if c.Whole.Size() > 1 && call.SizesAreKnownToAll() {
		verdict = c.meet(call)
	}
	switch verdict {
	case engine.Done:
		return nil
	case engine.ByMessages:
		return c.Collectives.RunAsMessages(call)
	}
	return c.stage(call)
}

func (c *Comm) meet(call *engine.Collective) engine.Verdict {
	paths := c.Endpoint.GPUPaths
	lane := &c.Collectives.Board.Blocking
	c.proposals = c.Collectives.Board.NextProposals(board.OnGPUs)
	proposed := paths.Propose(call, lane.Rank, lane.Size, c.proposals.Of(lane.Rank))
	if !proposed {
		return engine.ByStaging
	}
	unanimous := c.proposals.Offer()
	if !unanimous {
		return engine.ByStaging
	}
	lane.Synchronize()
	c.hasMet = true
	// The meeting's own collectives must not stand between this call and its fallback.
	entered := lane.Call
	proposals := c.proposals
	verdict := paths.Meet(c.Whole, call, proposals.Of)
	lane.Call = entered
	return verdict
}

// stage makes a stream of each buffer that the algorithms read or write from its start to its end.
func (c *Comm) stage(call *engine.Collective) error {
	streamed := *call
	kind := call.Kind
	if kind == engine.Allgather || kind.Reduces() && kind != engine.ReduceScatter {
		streamed.Send.Buffer = call.Send.Stream()
		defer streamed.Send.EndStream()
	}
	if kind == engine.Bcast || kind.Reduces() {
		streamed.Recv.Buffer = call.Recv.Stream()
		defer streamed.Recv.EndStream()
	}
	return c.Collectives.Run(&streamed)
}

// Free lets the GPU paths drop what they keep for the communicator.
func (c *Comm) Free() {
	if c.hasMet {
		c.Endpoint.GPUPaths.Forget(c.Whole.Identity())
	}
}
