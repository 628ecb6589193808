package site

import (
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// levels is a communicator seen as nodes. Each node's first rank is its leader.
type levels struct {
	near    engine.Comm
	leaders *comm // nil on the other ranks, and if there is one node
	nodes   int
	// places holds each rank's node and its rank there. It is nil if there is one node.
	places []place
	// call is scratch, so that a step allocates nothing.
	call engine.Collective
}

type place struct{ node, rank int32 }

func (p place) leads() bool { return p.rank == 0 }

// membership is what each rank tells the others of itself.
type membership struct {
	// node is its node's id, and rank its rank in that node's engine.
	node, rank int32
	// room is where a communicator would lie in the node's memory. The leader's is used.
	room uint64
}

// findLevels costs one allgather of 16 bytes from each rank and, among several nodes, one split.
func (c *comm) findLevels() *levels {
	e, n := c.engine, c.node
	own := membership{node: n.id, rank: int32(n.engine.World().Rank()), room: n.engine.Reserve()}
	all, err := engine.Share(c.flat(), own)
	if err != nil {
		fault.Raise(err)
	}
	l := new(levels)
	l.places, l.nodes = placesOf(all)
	here := l.places[c.rank]

	var members []int32
	var room uint64
	for rank, m := range all {
		if m.node != n.id {
			continue
		}
		members = append(members, m.rank)
		if l.places[rank].leads() {
			room = m.room
		}
	}
	if !here.leads() {
		n.engine.Unreserve(own.room)
	}
	l.near = n.engine.Assemble(members, int(here.rank), room)

	switch {
	case l.nodes == 1 || l.nodes == c.size:
		l.places = nil
	case here.leads():
		l.leaders = e.newComm(e.result(commSplit, c.handle, 0, 0), nil)
	default:
		e.result(commSplit, c.handle, e.Undefined, 0)
	}
	return l
}

// placesOf numbers the nodes in the order of their first ranks, and the ranks of each node in their own order.
func placesOf(all []membership) (places []place, nodes int) {
	next := map[int32]place{}
	for _, m := range all {
		p, seen := next[m.node]
		if !seen {
			p = place{node: int32(len(next))}
		}
		places = append(places, p)
		next[m.node] = place{node: p.node, rank: p.rank + 1}
	}
	return places, len(next)
}

func (l *levels) free() {
	l.near.Free()
	if l.leaders != nil {
		l.leaders.Free()
	}
}

// inTwoLevels tells whether the leaders do better than all the ranks.
func (l *levels) inTwoLevels(call *engine.Collective) bool {
	// A shorter broadcast waits for nobody, and would only gain a step.
	const shortestBcast = 4 << 10
	if l.places == nil {
		return false
	}
	switch call.Kind {
	case engine.Barrier:
		return true
	case engine.Bcast:
		return call.Recv.Size() >= shortestBcast
	case engine.Reduce, engine.Allreduce:
		return call.Op.Commutes
	}
	return false
}

// steps runs the parts of one collective, and keeps the first error.
type steps struct {
	*levels
	whole *engine.Collective
	err   error
}

func (s *steps) run(c engine.Comm, kind engine.Kind, root int32, send, recv datatype.Buffer) {
	if s.err != nil {
		return
	}
	s.call = engine.Collective{Kind: kind, Root: int(root)}
	s.call.Send.Buffer = send
	s.call.Recv.Buffer = recv
	if kind == engine.Reduce || kind == engine.Allreduce {
		s.call.Op = s.whole.Op
	}
	s.err = c.Run(&s.call)
}

func (s *steps) amongLeaders(kind engine.Kind, root int32, send, recv datatype.Buffer) {
	if s.leaders != nil {
		s.run(s.leaders, kind, root, send, recv)
	}
}

func (l *levels) run(rank int, call *engine.Collective) error {
	s := steps{levels: l, whole: call}
	own, root := l.places[rank], l.places[call.Root]
	send, recv := call.Send.Buffer, call.Recv.Buffer
	nothing := datatype.Buffer{Type: datatype.Byte}
	switch call.Kind {
	case engine.Barrier:
		s.run(l.near, engine.Barrier, 0, nothing, nothing)
		s.amongLeaders(engine.Barrier, 0, nothing, nothing)
		s.run(l.near, engine.Bcast, 0, nothing, nothing)
	case engine.Bcast:
		if own.node == root.node {
			s.run(l.near, engine.Bcast, root.rank, nothing, recv)
		}
		s.amongLeaders(engine.Bcast, root.node, nothing, recv)
		if own.node != root.node {
			s.run(l.near, engine.Bcast, 0, nothing, recv)
		}
	case engine.Allreduce:
		s.run(l.near, engine.Reduce, 0, send, recv)
		s.amongLeaders(engine.Allreduce, 0, recv, recv)
		s.run(l.near, engine.Bcast, 0, nothing, recv)
	default:
		s.reduce(own, root, send, recv)
	}
	return s.err
}

// reduce ends at the leader of the root's node, which hands the result on if it is not the root.
func (s *steps) reduce(own, root place, send, recv datatype.Buffer) {
	sum := recv
	if own.leads() && own != root {
		memory := datatype.NewSpare(send.Size())
		defer memory.Release()
		sum = memory.As(send.Count, send.Type)
	}
	s.run(s.near, engine.Reduce, 0, send, sum)
	s.amongLeaders(engine.Reduce, root.node, sum, sum)
	if s.err != nil || own.node != root.node || root.leads() {
		return
	}
	if own.leads() {
		s.err = s.near.Send(sum, int(root.rank), 0)
	} else if own == root {
		_, s.err = s.near.Recv(recv, 0, 0)
	}
}
