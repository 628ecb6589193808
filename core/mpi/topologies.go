package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/mpi/topology"
)

// Topologies owns the calls about grids and graphs. A topology is kept in its communicator, and never reorders ranks.
type Topologies struct {
	calls *Calls
}

// checkConstructor starts the checks of a call that gives a communicator a topology.
func (ts *Topologies) checkConstructor(comm abi.Comm) checker {
	a := ts.calls.checkCollective(comm)
	a.intra()
	return a
}

// arrange is collective. It gives a new communicator a topology, and a channel for the neighbour collectives.
func (c *communicator) arrange(t *topology.Topology) error {
	channel, err := c.Dup()
	if err != nil {
		return err
	}
	c.topology = t
	c.channel = channel
	return nil
}

// splitAndArrange splits a communicator, and gives each rank of each part the topology that describe makes for it.
func (a *checker) splitAndArrange(color int, newcomm abi.Ptr[abi.Comm],
	describe func(rank int) *topology.Topology,
) error {
	c, err := a.split(color, 0, newcomm.Ref())
	if c == nil {
		return err
	}
	return c.arrange(describe(c.rank))
}

// ifAmongFirst gives a color or a new rank to the first so many ranks, and RYK_UNDEFINED to the others.
func (a *checker) ifAmongFirst(ranks, value int) int {
	if a.comm.rank < ranks {
		return value
	}
	return abi.Undefined
}

var topologyMakers = map[int]string{
	abi.Cart:      "ryk_cart_create",
	abi.Graph:     "ryk_graph_create",
	abi.DistGraph: "ryk_dist_graph_create_adjacent",
}

// topology checks that the communicator has one of a kind.
func (a *checker) topology(kind int) *topology.Topology {
	if t := a.comm.topology; t != nil && t.Kind == kind {
		return t
	}
	a.fail(fault.New(abi.ErrTopology, "%s does not have the topology that this call is for", a.comm.title()).
		Fix("pass the communicator that %s gave", topologyMakers[kind]))
	return &topology.Topology{}
}

// TopoTest gives the kind of a communicator's topology, or RYK_UNDEFINED.
func (ts *Topologies) TopoTest(comm abi.Comm, kind abi.Ptr[int32]) error {
	a := ts.calls.check(comm)
	if t := a.comm.topology; t != nil {
		return give(nil, kind, int32(t.Kind))
	}
	return give(a.err, kind, abi.Undefined)
}

// CountPeers tells the Fortran layer how long a call's arrays are: the number of peers, of incoming edges and of
// outgoing ones. It leaves it to the call itself to report a bad communicator.
func (ts *Topologies) CountPeers(comm abi.Comm, counts abi.Ptr[int32]) error {
	c := ts.calls.check(comm).comm
	counts.Set(int32(c.peers))
	if c.topology != nil {
		counts.At(1).Set(int32(len(c.topology.In.Ranks)))
		counts.At(2).Set(int32(len(c.topology.Out.Ranks)))
	}
	return nil
}
