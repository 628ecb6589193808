package devcomm

import (
	"encoding/binary"
	"runtime"
	"slices"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/nccl"
)

const (
	// ncclLeastBytes is the smallest buffer that goes by NCCL. Below it, the seconds and the memory that a start takes
	// are not repaid.
	ncclLeastBytes = 256 << 10
	// ncclCommLimit bounds NCCL's GPU memory, which is over half a gigabyte for each communicator on a large node.
	ncclCommLimit = 4
	// ncclEndPatience is how long freeing a communicator waits for NCCL, which may be waiting for the other ranks.
	ncclEndPatience = 2 * time.Second

	ncclRemedy = "set NCCL_DEBUG=WARN to learn why, or RYK_NCCL=off"
)

// ncclState is a process's use of NCCL.
type ncclState struct {
	comms []*ncclComm
	// busy says that a thread is in an NCCL collective, or is agreeing on one.
	busy bool
	// failed says that a start has failed, so that no other is tried.
	failed bool
}

// ncclComm is an NCCL communicator. It serves each of our communicators that has the same ranks in the same order.
type ncclComm struct {
	nccl.Comm
	workspace *workspace
	queue     *cuda.Queue
	// members is the nonces of the ranks' workspaces.
	members string
	// serial is positive, and the same on every rank. It tells this from an earlier one with the same members.
	serial int
	// users are the identities of our communicators that have used it. It ends with the last of them.
	users map[uint64]bool
}

// byNCCL wins between GPUs, since NCCL knows their links. It does not combine in rank order.
// It reports false on every rank, with nothing written, if NCCL cannot be used.
//
// NCCL needs all ranks to launch collectives in one order, which threads do not promise. So a collective runs only if
// it finds no other under way on any of its ranks, and holds them all until it is over.
func (c *collective) byNCCL() bool {
	operation, suited := c.suitsNCCL()
	if !suited {
		return false
	}
	state := &c.buffers.nccl
	idle := !state.busy
	if idle {
		state.busy = true
		defer func() { state.busy = false }()
	}
	if !c.allAgree(idle) {
		return false
	}
	pushed := c.Enter()
	defer c.Leave(pushed)
	comm := c.findOrStartNCCL()
	if comm == nil {
		return false
	}
	var err error
	// The rank's other threads may run meanwhile.
	c.buffers.options.Lock.Without(func() { err = c.runOn(comm, operation) })
	if err != nil {
		fault.Raise(fault.New(abi.ErrOther, "NCCL failed: %v", err).Fix(ncclRemedy))
	}
	return true
}

// suitsNCCL gives the same answer on every rank.
func (c *collective) suitsNCCL() (nccl.Operation, bool) {
	gpus := map[[16]byte]bool{}
	largest := 0
	for rank := range c.proposals {
		p := &c.proposals[rank]
		gpus[p.gpu] = true
		largest = max(largest, p.send.size, p.recv.size)
	}
	scalar := c.proposals[0].scalar
	operation, known := nccl.OperationOf(scalar.Op, scalar.Class, scalar.Size)
	switch {
	case len(gpus) < len(c.proposals), largest < ncclLeastBytes:
		return operation, false
	case c.reduces() && !known, c.scans(), !c.call.Send.Uniform():
		return operation, false
	}
	return operation, c.all(func(p *proposal) bool { return p.ncclAllowed })
}

// findOrStartNCCL gives nil on every rank or on none.
func (c *collective) findOrStartNCCL() *ncclComm {
	var members []byte
	for rank := range c.proposals {
		members = binary.NativeEndian.AppendUint64(members, c.proposals[rank].nonce)
	}
	state := &c.buffers.nccl
	identity := c.comm.Identity()
	var comm *ncclComm
	serial := 0
	if i := slices.IndexFunc(state.comms, func(n *ncclComm) bool { return n.members == string(members) }); i >= 0 {
		comm = state.comms[i]
		serial = comm.serial
		// This comes before any wait, in which another thread could free the other users.
		comm.users[identity] = true
	}
	// Ranks may free communicators in different orders, so that some have ended what others still hold.
	least, greatest, err := engine.Extremes(c.comm, serial)
	must(err)
	if least == greatest && comm != nil {
		return comm
	}
	if comm != nil {
		clear(comm.users)
	}
	// After a reset the members are new, and what this communicator used before is of no more use to it.
	c.buffers.Forget(identity)
	comm = c.startNCCL()
	if comm != nil {
		comm.members = string(members)
		comm.users = map[uint64]bool{identity: true}
		state.comms = append(state.comms, comm)
	}
	return comm
}

func (c *collective) runOn(comm *ncclComm, operation nccl.Operation) error {
	err := c.enqueue(comm, operation)
	for done := false; !done && err == nil; engine.Yield() {
		done, err = comm.finished()
	}
	return err
}

func (c *collective) enqueue(comm *ncclComm, operation nccl.Operation) error {
	own := &c.proposals[c.comm.Rank()]
	send, recv := own.send.address, own.recv.address
	switch c.call.Kind {
	case engine.Bcast:
		return comm.Bcast(recv, own.recv.size, c.call.Root)
	case engine.Allgather:
		return comm.Allgather(send, recv, c.call.Recv.Size())
	case engine.Alltoall:
		return comm.Alltoall(send, recv, c.call.Recv.Size())
	}
	count := c.call.Send.Size() / own.scalar.Size
	switch c.call.Kind {
	case engine.Reduce:
		return comm.Reduce(send, recv, count, operation, c.call.Root)
	case engine.ReduceScatter:
		return comm.ReduceScatter(send, recv, count, operation)
	}
	return comm.Allreduce(send, recv, count, operation)
}

// finished tells whether the GPU has completed the latest collective. Blocking on the stream would miss NCCL's errors.
func (n *ncclComm) finished() (bool, error) {
	launched, err := n.Poll()
	if !launched {
		return false, err
	}
	return n.queue.Idle()
}

// Forget implements engine.GPUPaths.
func (b *Buffers) Forget(comm uint64) {
	var unused []*ncclComm
	b.nccl.comms = slices.DeleteFunc(b.nccl.comms, func(n *ncclComm) bool {
		delete(n.users, comm)
		if len(n.users) == 0 {
			unused = append(unused, n)
		}
		return len(n.users) == 0
	})
	endNCCL(unused...)
}

// endNCCL frees communicators. Each is ended on a thread of its own, which is left to finish if the other ranks are
// late, because programs count on MPI_Comm_free not to wait for them.
func endNCCL(comms ...*ncclComm) {
	var pending []chan struct{}
	for _, n := range comms {
		// A reset has freed the memory already, and NCCL would use what is gone.
		if n.queue == nil || !n.workspace.alive() {
			continue
		}
		ended := make(chan struct{})
		pending = append(pending, ended)
		go func() {
			defer close(ended)
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			pushed := n.queue.Enter()
			defer n.queue.Leave(pushed)
			n.Abort()
			n.queue.Close()
		}()
	}
	deadline := time.Now().Add(ncclEndPatience)
	for _, ended := range pending {
		select {
		case <-ended:
		case <-time.After(time.Until(deadline)):
		}
	}
}
