package site

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/engine/local"
)

// node is an embedded engine among those ranks of a connected communicator that share a node.
// The communicators that are made from that one use it too.
type node struct {
	job    *shm.Job
	engine *local.Engine
	// near is the same ranks on the site's MPI. It carries nothing once the node is set up.
	near *comm
	// id is the first of those ranks.
	id int32
	// holds counts the communicators that use it.
	holds int
	// windows is nil until the first window whose ranks are all on this node.
	windows engine.Windows
}

func (n *node) hold() {
	if n != nil {
		n.holds++
	}
}

func (n *node) release() {
	if n == nil {
		return
	}
	n.holds--
	if n.holds == 0 {
		n.engine.Close()
		n.near.Free()
	}
}

// connect is collective. It compares versions, and then sets up the nodes' memory if every rank can.
func (c *comm) connect() error {
	e := c.engine
	if err := c.compareVersions(); err != nil {
		return err
	}
	c.bypass = newBypass(c)
	wanted, err := everywhere(c, e.options.TwoLevels && c.size > 1)
	if !wanted {
		return err
	}
	handle, err := e.try(commSplitType, c.handle, e.CommTypeShared, 0, e.infoNull)
	if err != nil {
		return err
	}
	near := e.newComm(handle, nil)
	n, err := e.joinNode(near, c.rank)
	if err != nil {
		return err
	}
	// Ranks in different containers, or of different users, cannot open each other's memory.
	joined, err := everywhere(c, n != nil)
	n.hold()
	switch {
	case joined:
		c.node = n
	case n == nil:
		near.Free()
	default:
		n.release()
	}
	return err
}

// everywhere tells whether something holds on every rank.
func everywhere(c engine.Comm, holds bool) (bool, error) {
	votes := []int{int(abi.Flag(holds))}
	err := engine.Combine(c, engine.Allreduce, abi.OpMin, votes)
	return err == nil && votes[0] == 1, err
}

// compareVersions is the first thing that ranks exchange. Its form must never change.
func (c *comm) compareVersions() error {
	version := fmt.Sprintf("%s (layout %d)", c.engine.options.Version, shm.LayoutVersion)
	digest := sha256.Sum256([]byte(version))
	own := int(binary.LittleEndian.Uint32(digest[:]))
	least, greatest, err := engine.Extremes(c, own)
	if err != nil || least == greatest {
		return err
	}
	rank, different, first, err := engine.FirstToDiffer(c, version)
	if err != nil {
		return err
	}
	return fault.New(abi.ErrNotSame, "rank 0 has Rankyoke %s, but rank %d has %s", first, rank, different).
		Fix("give every node the same installation, and check LD_LIBRARY_PATH there")
}

// invitation is what a node's first rank tells the others. Address is empty if it could not make the memory.
type invitation struct {
	Rank    int32
	Address string
}

// joinNode is collective over a node's ranks. It returns nil if this rank cannot join.
func (e *Engine) joinNode(near *comm, rank int) (*node, error) {
	cpus, err := e.countCPUs(near)
	if err != nil {
		return nil, err
	}
	var job *shm.Job
	if near.rank == 0 && near.size <= shm.MaxRanks {
		job, _ = local.NewJob(near.size) // without it, collectives go straight to the site's MPI
	}
	first := invitation{Rank: int32(rank)}
	if job != nil {
		job.Crowded = near.size > cpus
		first.Address = job.Address()
	}
	err = engine.BcastValue(near, &first, 0)
	if err != nil || first.Address == "" {
		return nil, err
	}
	if job == nil {
		job, err = shm.Attach(first.Address)
		if err != nil {
			return nil, nil
		}
	}
	options := e.options.Near
	options.Meanwhile = near.nudge
	joined, err := local.Join(job, near.rank, options)
	if err != nil {
		return nil, nil
	}
	return &node{job: job, engine: joined, near: near, id: first.Rank}, nil
}

// countCPUs is collective, and counts those that any of the ranks may use.
func (e *Engine) countCPUs(near *comm) (int, error) {
	mask := make([]int, 64)
	for _, cpu := range e.options.CPUs {
		mask[cpu/64%len(mask)] |= 1 << (cpu % 64)
	}
	err := engine.Combine(near, engine.Allreduce, abi.OpBor, mask)
	count := 0
	for _, word := range mask {
		count += bits.OnesCount(uint(word))
	}
	return count, err
}
