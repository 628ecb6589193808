package local

import (
	"sync/atomic"

	"rankyoke/core/engine"
	"rankyoke/core/engine/local/board"
	"rankyoke/core/engine/local/collective"
	"rankyoke/core/engine/local/handoff"
	"rankyoke/core/engine/local/transport"
)

// comm implements engine.Comm. The group gives it its messages.
type comm struct {
	transport.Group
	engine      *Engine
	collectives collective.Comm
	gpu         handoff.Comm
	// placed says that it has a room, which it must leave when it is freed.
	placed bool
}

var _ engine.Aside = (*comm)(nil)

// newComm takes the members as numbered in the world, and a room that was reserved for that many.
func (e *Engine) newComm(members []int32, rank int, at room) *comm {
	c := e.newUnplacedComm(members, rank)
	c.place(at, len(members))
	return c
}

func (e *Engine) newUnplacedComm(members []int32, rank int) *comm {
	c := &comm{engine: e}
	c.Init(e.endpoint, members, rank)
	c.collectives.Init(&c.Group, e.collectives)
	c.gpu = handoff.Comm{Whole: c, Collectives: &c.collectives, Endpoint: e.endpoint}
	return c
}

func (c *comm) place(at room, reservedRanks int) {
	c.Open(at.context())
	c.collectives.Board.Init(&c.Group, at.offset(), board.Size(reservedRanks))
	c.placed = true
}

// Run implements engine.Comm.
func (c *comm) Run(call *engine.Collective) error {
	c.collectives.Enter(call.Describe(), call.DataType())
	if c.Endpoint.Checks.Strict {
		// Every rank compares its call with all the others', even where the algorithm would not.
		c.collectives.Synchronize()
	}
	if call.Send.Device != nil || call.Recv.Device != nil {
		return c.gpu.Run(call)
	}
	return c.collectives.Run(call)
}

// Start implements engine.Comm.
func (c *comm) Start(call *engine.Collective) engine.Request { return c.collectives.Start(call) }

// Counter implements engine.Comm.
func (c *comm) Counter() *atomic.Int64 { return c.collectives.Board.Counter() }

// Free implements engine.Comm.
func (c *comm) Free() {
	if !c.placed {
		return
	}
	c.placed = false
	c.gpu.Free()
	c.collectives.Free()
	c.Close()
}
