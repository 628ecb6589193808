package site

import (
	"rankyoke/core/base/abi"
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

// findLevels costs one allgather of 16 bytes from each rank and, among several nodes, one split.
func (c *comm) findLevels() *levels {
	type seat struct {
		node, rank int32
		board      uint64
	}
	n := c.node
	seats, err := engine.Share(c.flat(), seat{n.id, int32(n.engine.World().Rank()), n.engine.Reserve()})
	if err != nil {
		fault.Raise(err)
	}
	l := &levels{places: make([]place, c.size)}
	latest := map[int32]place{}
	var members []int32
	var board uint64
	for rank, s := range seats {
		p, seen := latest[s.node]
		if p.rank++; !seen {
			p = place{node: int32(len(latest))}
		}
		if l.places[rank], latest[s.node] = p, p; s.node == n.id {
			if members = append(members, s.rank); !seen {
				board = s.board
			}
		}
	}
	own := l.places[c.rank]
	l.nodes, l.near = len(latest), n.engine.Assemble(members, int(own.rank), board)
	switch {
	case l.nodes == 1 || l.nodes == c.size:
		l.places = nil
	case own.rank == 0:
		l.leaders = c.engine.newComm(c.engine.result(commSplit, c.handle, 0, 0), nil, nil)
	default:
		c.engine.result(commSplit, c.handle, abi.Undefined, 0)
	}
	return l
}

func (l *levels) free() {
	if l.near.Free(); l.leaders != nil {
		l.leaders.Free()
	}
}

// inTwoLevels tells whether the leaders do better than all the ranks. A short broadcast waits for nobody, and only gains a step.
func (l *levels) inTwoLevels(call *engine.Collective) bool {
	const shortestBcast = 4 << 10
	switch {
	case l.places == nil:
		return false
	case call.Kind == engine.Barrier:
		return true
	case call.Kind == engine.Bcast:
		return call.Recv.Size() >= shortestBcast
	}
	return call.Kind <= engine.Allreduce && call.Op.Commutes
}

// steps runs the parts of one collective, and keeps the first error.
type steps struct {
	*levels
	whole *engine.Collective
	err   error
}

func (s *steps) run(c engine.Comm, kind engine.Kind, root int32, send, recv datatype.Buffer) {
	if s.err == nil {
		if s.call = (engine.Collective{Kind: kind, Root: int(root)}); kind >= engine.Reduce {
			s.call.Op = s.whole.Op
		}
		s.call.Send.Buffer, s.call.Recv.Buffer = send, recv
		s.err = c.Run(&s.call)
	}
}

func (s *steps) amongLeaders(kind engine.Kind, root int32, send, recv datatype.Buffer) {
	if s.leaders != nil {
		s.run(s.leaders, kind, root, send, recv)
	}
}

func (l *levels) run(rank int, call *engine.Collective) error {
	s, own, root := steps{levels: l, whole: call}, l.places[rank], l.places[call.Root]
	send, recv, nothing := call.Send.Buffer, call.Recv.Buffer, datatype.Buffer{Type: datatype.Byte}
	switch call.Kind {
	case engine.Barrier:
		s.run(l.near, engine.Barrier, 0, nothing, nothing)
		s.amongLeaders(engine.Barrier, 0, nothing, nothing)
		s.run(l.near, engine.Bcast, 0, nothing, nothing)
	case engine.Bcast:
		if own.node == root.node {
			s.run(l.near, engine.Bcast, root.rank, nothing, recv)
		}
		if s.amongLeaders(engine.Bcast, root.node, nothing, recv); own.node != root.node {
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
	if own.rank == 0 && own != root {
		memory := datatype.NewSpare(send.Size())
		defer memory.Release()
		sum = memory.As(send.Count, send.Type)
	}
	s.run(s.near, engine.Reduce, 0, send, sum)
	s.amongLeaders(engine.Reduce, root.node, sum, sum)
	switch {
	case s.err != nil || own.node != root.node || root.rank == 0:
	case own.rank == 0:
		s.err = s.near.Send(sum, int(root.rank), 0)
	case own == root:
		_, s.err = s.near.Recv(recv, 0, 0)
	}
}
