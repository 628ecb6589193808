package site

import (
	"runtime"
	"slices"
	"sync/atomic"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
)

// comm implements engine.Comm on a communicator of the site's that nobody else has.
type comm struct {
	engine     *Engine
	handle     int
	rank, size int
	// members is nil for the world until it is asked for.
	members []int32
	// node is nil if collectives go straight to the site's MPI. Otherwise levels is found by the first one.
	node   *node
	levels *levels
	// counter is for a communicator of one rank.
	counter atomic.Int64
}

func (e *Engine) newComm(handle int, members []int32, n *node) *comm {
	n.hold()
	return &comm{engine: e, handle: handle, rank: e.result(commRank, handle), size: e.result(commSize, handle), members: members, node: n}
}

func (c *comm) Rank() int { return c.rank }
func (c *comm) Size() int { return c.size }

func (c *comm) Identity() uint64 { return uint64(c.handle) }

func (c *comm) Members() []int32 {
	for rank := len(c.members); rank < c.size; rank++ {
		c.members = append(c.members, int32(rank))
	}
	return c.members
}

// flat is the same communicator without its levels, for setting them up and for calls that are made once.
func (c *comm) flat() *comm {
	return &comm{engine: c.engine, handle: c.handle, rank: c.rank, size: c.size}
}

// learnMembers gathers, because translating a group takes some MPIs the square of its size.
func (c *comm) learnMembers() (err error) {
	c.members, err = engine.Share(c.flat(), int32(c.engine.worldComm.rank))
	return err
}

func (c *comm) Dup() (engine.Comm, error) {
	handle, err := c.engine.try(commDup, c.handle)
	if err != nil {
		return nil, err
	}
	return c.engine.newComm(handle, c.members, c.node), nil
}

func (c *comm) StartDup() (engine.Comm, engine.Request) {
	e, r := c.engine, c.engine.newRequest()
	made := &comm{engine: e, rank: c.rank, size: c.size, members: c.members, node: c.node}
	c.node.hold()
	r.after = append(r.after, func() { made.handle = r.other })
	return made, r.started(e.call(commIdup, c.handle, at(&r.other), at(&r.handle)))
}

// divided wraps the result of a split. Every ABI has the same value for RYK_UNDEFINED.
func (c *comm) divided(handle int, err error) (engine.Comm, error) {
	if err != nil || handle == c.engine.commNull {
		return nil, err
	}
	made := c.engine.newComm(handle, nil, c.node)
	return made, made.learnMembers()
}

func (c *comm) Split(color, key int) (engine.Comm, error) {
	if color < 0 {
		color = abi.Undefined
	}
	return c.divided(c.engine.try(commSplit, c.handle, color, key))
}

func (c *comm) SplitByNode(takePart bool, key int) (engine.Comm, error) {
	kind := c.engine.splitShared
	if !takePart {
		kind = abi.Undefined
	}
	return c.divided(c.engine.try(commSplitType, c.handle, kind, key, c.engine.infoNull))
}

func (c *comm) Subset(ranks []int32, tag int) (engine.Comm, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	e, members := c.engine, slices.Clone(ranks)
	all := e.result(commGroup, c.handle)
	some := e.result(groupIncl, all, len(ranks), lend(&pin, ranks))
	handle, err := e.try(commCreateGroup, c.handle, some, tag)
	e.change(groupFree, all)
	if e.change(groupFree, some); err != nil {
		return nil, err
	}
	e.must(commSetErrhandler, handle, e.errorsReturn)
	for i, rank := range ranks {
		members[i] = c.Members()[rank]
	}
	return e.newComm(handle, members, c.node), nil
}

func (c *comm) Counter() *atomic.Int64 {
	switch {
	case c.size == 1:
		return &c.counter
	case c.levels != nil && c.levels.nodes == 1:
		return c.levels.near.Counter()
	}
	return nil
}

func (c *comm) Free() {
	if c.levels != nil {
		c.levels.free()
	}
	c.engine.change(commFree, c.handle)
	c.node.release()
}
