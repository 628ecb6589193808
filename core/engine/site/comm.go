package site

import (
	"runtime"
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
	// bypass is nil on the communicators that the engine makes for itself.
	bypass *bypass
	// lineage is the same on every member, and differs between communicators. children counts those made from it.
	lineage, children uint64
	// started counts the nonblocking collectives under way, and freed says that the handle waits only for them.
	started int
	freed   bool
	// counter is for a communicator of one rank.
	counter atomic.Int64
}

func (e *Engine) newComm(handle int, members []int32) *comm {
	return &comm{
		engine:  e,
		handle:  handle,
		rank:    e.result(commRank, handle),
		size:    e.result(commSize, handle),
		members: members,
	}
}

// adopt gives a new communicator what it shares with the one from which it was made.
func (c *comm) adopt(child *comm, birth uint64) *comm {
	const golden = 0x9e3779b97f4a7c15
	child.node = c.node
	child.node.hold()
	child.bypass = c.bypass
	child.bypass.hold()
	child.lineage = (c.lineage ^ c.lineage>>29 + birth) * golden
	return child
}

// nextBirth numbers a constructor that every member calls.
func (c *comm) nextBirth() uint64 {
	c.children++
	return c.children
}

// Rank implements engine.Comm.
func (c *comm) Rank() int { return c.rank }

// Size implements engine.Comm.
func (c *comm) Size() int { return c.size }

// Identity implements engine.Comm.
func (c *comm) Identity() uint64 { return uint64(c.handle) }

// Members implements engine.Comm.
func (c *comm) Members() []int32 {
	for rank := len(c.members); rank < c.size; rank++ {
		c.members = append(c.members, int32(rank))
	}
	return c.members
}

// SetName implements engine.Named, for the reports of the site's MPI and of the watcher.
func (c *comm) SetName(name string) {
	// Every MPI takes a name of this length.
	const longest = 63
	name = name[:min(len(name), longest)]
	var pin runtime.Pinner
	defer pin.Unpin()
	c.engine.must(commSetName, c.handle, lend(&pin, append([]byte(name), 0)))
}

// onOneNode is false until a collective has shown that it is so.
func (c *comm) onOneNode() bool { return c.levels != nil && c.levels.nodes == 1 }

// flat is the same communicator without its levels, for setting them up and for calls that are made once.
func (c *comm) flat() *comm {
	return &comm{engine: c.engine, handle: c.handle, rank: c.rank, size: c.size}
}

// learnMembers gathers, because translating a group takes some MPIs the square of its size.
func (c *comm) learnMembers() (err error) {
	c.members, err = engine.Share(c.flat(), int32(c.engine.worldComm.rank))
	return err
}

// Dup implements engine.Comm.
func (c *comm) Dup() (engine.Comm, error) {
	birth := c.nextBirth()
	handle, err := c.engine.try(commDup, c.handle)
	if err != nil {
		return nil, err
	}
	return c.adopt(c.engine.newComm(handle, c.members), birth), nil
}

// StartDup implements engine.Comm.
func (c *comm) StartDup() (engine.Comm, engine.Request) {
	e := c.engine
	made := c.adopt(&comm{engine: e, rank: c.rank, size: c.size, members: c.members}, c.nextBirth())
	r := e.newRequest()
	r.then(func() { made.handle = r.other })
	c.keepUntilDone(r)
	err := e.call(commIdup, c.handle, at(&r.other), at(&r.handle))
	return made, r.started(err)
}

// divide makes a call that splits the communicator.
func (c *comm) divide(f function, values ...int) (engine.Comm, error) {
	birth := c.nextBirth()
	handle, err := c.engine.try(f, values...)
	if err != nil || handle == c.engine.commNull {
		return nil, err
	}
	made := c.adopt(c.engine.newComm(handle, nil), birth)
	return made, made.learnMembers()
}

// Split implements engine.Comm.
func (c *comm) Split(color, key int) (engine.Comm, error) {
	if color < 0 {
		color = c.engine.Undefined
	}
	return c.divide(commSplit, c.handle, color, key)
}

// SplitByNode implements engine.Comm.
func (c *comm) SplitByNode(takePart bool, key int) (engine.Comm, error) {
	kind := c.engine.CommTypeShared
	if !takePart {
		kind = abi.Undefined
	}
	return c.divide(commSplitType, c.handle, kind, key, c.engine.infoNull)
}

// Subset implements engine.Comm.
func (c *comm) Subset(ranks []int32, tag int) (engine.Comm, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	e := c.engine
	all := e.result(commGroup, c.handle)
	some := e.result(groupIncl, all, len(ranks), lend(&pin, ranks))
	handle, err := e.try(commCreateGroup, c.handle, some, tag)
	e.change(groupFree, all)
	e.change(groupFree, some)
	if err != nil {
		return nil, err
	}
	e.must(commSetErrhandler, handle, e.errorsReturn)
	members := make([]int32, len(ranks))
	for i, rank := range ranks {
		members[i] = c.Members()[rank]
	}
	made := e.newComm(handle, members)

	// The members may have made different numbers of subsets, so they agree on a number that is new to each.
	birth := []int{e.subsets + 1}
	err = engine.Combine(made, engine.Allreduce, abi.OpMax, birth)
	e.subsets = max(e.subsets, birth[0])
	return c.adopt(made, uint64(birth[0])<<32), err
}

// Counter implements engine.Comm.
func (c *comm) Counter() *atomic.Int64 {
	switch {
	case c.size == 1:
		return &c.counter
	case c.onOneNode():
		return c.levels.near.Counter()
	}
	return nil
}

// keepUntilDone holds the handle for a nonblocking collective, because Open MPI 4.1 crashes if it is freed sooner.
func (c *comm) keepUntilDone(r *request) {
	c.started++
	r.keeps = c
}

func (c *comm) collectiveDone() {
	c.started--
	c.freeIfUnused()
}

// Free implements engine.Comm.
func (c *comm) Free() {
	if c.levels != nil {
		c.levels.free()
	}
	c.freed = true
	c.freeIfUnused()
	c.node.release()
	c.bypass.release()
}

func (c *comm) freeIfUnused() {
	if c.freed && c.started == 0 {
		c.engine.change(commFree, c.handle)
	}
}
