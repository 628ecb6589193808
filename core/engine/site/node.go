package site

import (
	"cmp"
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

// node is an embedded engine among the ranks of a connected communicator that share a node. Those derived from it use it too.
type node struct {
	job    *shm.Job
	engine *local.Engine
	// near is the same ranks on the site's MPI. It carries nothing once the node is set up.
	near *comm
	// id is the first of those ranks.
	id    int32
	holds int
}

func (n *node) hold() {
	if n != nil {
		n.holds++
	}
}

func (n *node) release() {
	if n != nil {
		if n.holds--; n.holds == 0 {
			n.engine.Close()
			n.near.Free()
		}
	}
}

// connect is collective. It compares versions, and then sets up the nodes' memory if every rank can.
func (c *comm) connect() error {
	e := c.engine
	if err := c.compareVersions(); err != nil {
		return err
	}
	if wanted, err := everywhere(c, e.options.TwoLevels && c.size > 1); !wanted {
		return err
	}
	handle, err := e.try(commSplitType, c.handle, e.splitShared, 0, e.infoNull)
	if err != nil {
		return err
	}
	near := e.newComm(handle, nil, nil)
	n, err := e.joinNode(near, c.rank)
	if err != nil {
		return err
	}
	// Ranks in different containers, or of different users, cannot open each other's memory.
	joined, err := everywhere(c, n != nil)
	switch n.hold(); {
	case joined:
		c.node = n
	case n == nil:
		near.Free()
	default:
		n.release()
	}
	return err
}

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
	if least, greatest, err := engine.Extremes(c, own); err != nil || least == greatest {
		return err
	}
	other, theirs, ours, err := engine.FirstToDiffer(c, version)
	return cmp.Or[error](err, fault.New(abi.ErrNotSame, "rank 0 has Rankyoke %s, but rank %d has %s", ours, other, theirs).
		Fix("give every node the same installation, and check LD_LIBRARY_PATH there"))
}

// joinNode returns nil if this rank cannot.
func (e *Engine) joinNode(near *comm, rank int) (*node, error) {
	cpus := make([]int, 64)
	for _, cpu := range e.options.CPUs {
		cpus[cpu/64%len(cpus)] |= 1 << (cpu % 64)
	}
	if err := engine.Combine(near, engine.Allreduce, abi.OpBor, cpus); err != nil {
		return nil, err
	}
	var job *shm.Job
	first := struct {
		Rank    int32
		Address string
	}{Rank: int32(rank)}
	if near.rank == 0 && near.size <= shm.MaxRanks {
		if job, _ = local.NewJob(near.size); job != nil {
			job.Crowded, first.Address = near.size > countBits(cpus), job.Address()
		}
	}
	if err := engine.BcastValue(near, &first, 0); err != nil || first.Address == "" {
		return nil, err
	}
	if job == nil {
		var err error
		if job, err = shm.Attach(first.Address); err != nil {
			return nil, nil
		}
	}
	options := e.options.Near
	// A probe that finds nothing makes the site's pending requests move, the program's own too.
	options.Meanwhile = func() { near.Probe(abi.AnySource, 0) }
	joined, err := local.Join(job, near.rank, options)
	if err != nil {
		return nil, nil
	}
	return &node{job: job, engine: joined, near: near, id: first.Rank}, nil
}

func countBits(words []int) (count int) {
	for _, word := range words {
		count += bits.OnesCount(uint(word))
	}
	return count
}
