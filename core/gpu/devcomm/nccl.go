package devcomm

import (
	"cmp"
	"errors"
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/nccl"
)

// clique is an NCCL communicator of some stations, each on a GPU of its own. It lasts as long as the process,
// because ending one is collective, and serves all the communicators that have those ranks.
type clique struct {
	nccl.Comm
	queue *cuda.Queue
}

// cliqueLimit bounds the device memory that NCCL takes, which is tens of MiB for each.
const cliqueLimit = 16

// byNCCL wins between GPUs, since it knows their links. It does not combine in rank order.
func (m *meeting) byNCCL() bool {
	call, gpus, key := m.call, map[[16]byte]bool{}, []byte(nil)
	for rank := range m.all {
		gpus[m.all[rank].gpu], key = true, append(key, bytesOf(&m.all[rank].station)...)
	}
	scalar := m.all[0].scalar
	operation, known := nccl.OperationOf(scalar.Op, scalar.Class, scalar.Size)
	if len(gpus) < len(m.all) || !m.each(func(p *proposal) bool { return p.nccl }) ||
		scalar.Op != 0 && !known || call.Kind == engine.Scan || call.Kind == engine.Exscan || !call.Send.Uniform() {
		return false
	}
	if !m.each(func(p *proposal) bool { return !p.threads }) {
		// Threads may reach two communicators in different orders on different ranks.
		key = fmt.Append(key, m.comm.Identity())
	}
	defer m.Leave(m.Enter())
	c, tried := m.devices.cliques[string(key)]
	if !tried {
		c = m.newClique()
		m.devices.cliques[string(key)] = c
	}
	if c != nil {
		if err := m.await(c, func() error { return m.enqueue(c, operation) }); err != nil {
			fault.Raise(fault.New(abi.ErrOther, "NCCL failed: %v", err).Fix("set NCCL_DEBUG=WARN to learn why, or RYK_NCCL=off"))
		}
	}
	return c != nil
}

func (m *meeting) enqueue(c *clique, o nccl.Operation) error {
	own, call := &m.all[m.comm.Rank()], m.call
	send, recv := own.send.address, own.recv.address
	switch call.Kind {
	case engine.Bcast:
		return c.Bcast(recv, own.recv.size, call.Root)
	case engine.Allgather:
		return c.Allgather(send, recv, call.Recv.Size())
	case engine.Alltoall:
		return c.Alltoall(send, recv, call.Recv.Size())
	case engine.Reduce:
		return c.Reduce(send, recv, call.Send.Size()/own.scalar.Size, o, call.Root)
	case engine.ReduceScatter:
		return c.ReduceScatter(send, recv, call.Send.Size()/own.scalar.Size, o)
	}
	return c.Allreduce(send, recv, call.Send.Size()/own.scalar.Size, o)
}

// await lets this rank's other threads in, since the other ranks may be waiting for one of them.
func (m *meeting) await(c *clique, enqueue func() error) (err error) {
	m.devices.options.Lock.Without(func() { err = cmp.Or(enqueue(), c.queue.Wait()) })
	return err
}

func (m *meeting) allAgree(own bool) bool {
	least, _, err := engine.Extremes(m.comm, int(abi.Flag(own)))
	must(err)
	return least == 1
}

// newClique gives nil on every rank unless NCCL starts on every rank, and then gives a known answer.
func (m *meeting) newClique() *clique {
	if !m.allAgree(nccl.Load() && m.devices.cliqueCount() < cliqueLimit && m.scratch() != 0) {
		return nil
	}
	c, rank, ids := new(clique), m.comm.Rank(), make([]nccl.ID, 1)
	var err error
	if c.queue, err = cuda.NewQueue(m.context); err == nil && rank == 0 {
		ids[0], err = nccl.NewID()
	}
	must(engine.BcastSlice(m.comm, ids, 0))
	if m.allAgree(err == nil) {
		m.devices.options.Lock.Without(func() { c.Comm, err = nccl.Join(ids[0], rank, len(m.all), c.queue.Stream()) })
		if m.allAgree(err == nil) {
			if err = m.testClique(c); m.allAgree(err == nil) {
				return c
			}
		}
	}
	if err != nil {
		m.devices.options.Warn(fmt.Sprintf("NCCL is installed but is not used: %v\n  remedy: set NCCL_DEBUG=WARN to learn why, or RYK_NCCL=off", err))
	}
	return nil
}

func (d *Buffers) cliqueCount() (count int) {
	for _, c := range d.cliques {
		count += int(abi.Flag(c != nil))
	}
	return count
}

// testClique adds up the stations' nonces, which are in their beacons.
func (m *meeting) testClique(c *clique) error {
	var wanted uint64
	for rank := range m.all {
		wanted += m.all[rank].station
	}
	sum, _ := nccl.OperationOf(abi.OpSum, 'u', 8)
	result, err := cuda.Alloc(8)
	if !m.allAgree(err == nil) {
		return cmp.Or(err, cuda.Free(result), cuda.ErrNoMemory)
	}
	defer func() { _ = cuda.Free(result) }()
	if err := m.await(c, func() error { return c.Allreduce(m.exports.beaconAt, result, 1, sum) }); err != nil {
		return err
	}
	if got, ok := m.readWord(result); !ok || got != wanted {
		return errors.New("a test sum gave a wrong answer")
	}
	return nil
}
