package process

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// Binding gathers two small records of fixed size from every rank: who it is, and how it fared. All else stays on
// one machine, whose first rank places its ranks. A failure anywhere is carried along, so that every rank returns it.

type digest [16]byte

func digestOf(parts ...any) digest {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return digest(sum[:len(digest{})])
}

func (d digest) number() uint32 { return binary.LittleEndian.Uint32(d[:]) }

// identity tells which ranks share a machine, a host id, and a view of the GPUs. A container has its own host id,
// and a scheduler may give each rank its own devices.
type identity struct{ machine, host, view digest }

type outcome struct {
	gpu             digest // zero on the host
	failed, exposed bool
}

// request is what a rank tells the first rank of its machine.
type request struct {
	Rank bind.Rank
	// Node comes from the first rank with each view, which alone probes the GPUs.
	Node  *bind.Node
	Fault *fault.Error
}

type verdict struct {
	Row   bind.Row
	Fault *fault.Error
}

func (p *Process) Bind(handle abi.Comm, out abi.Ptr[abi.Placement]) error {
	p.Enter()
	defer p.lock.Release()
	c, err := p.Messages.Engine(handle)
	if err != nil {
		return err
	}
	if p.site != nil {
		if err := p.compareSettings(c); err != nil {
			return err
		}
	}
	probe, failure := p.probe()
	hostname, bootID := machine.HostID()
	before, keep := bind.Unbound(probe.Env, probe.Settings)
	ids, err := engine.Share(c, identity{
		digestOf(bootID), digestOf(hostname, bootID),
		digestOf(hostname, bootID, machine.OpenDevices(), bind.Needs(before)),
	})
	if err != nil {
		return err
	}
	v, err := p.placeOnMachine(c, ids, probe, failure)
	if err != nil {
		return err
	}

	var placement abi.Placement
	var own outcome
	if v.Fault == nil {
		placement, own.exposed, failure = p.settle(v.Row, probe)
		v.Fault = faultOn(c.Rank(), failure)
	}
	if own.failed = v.Fault != nil; v.Row.GPU != nil {
		own.gpu = digestOf(bootID, *v.Row.GPU)
	}
	outcomes, err := engine.Share(c, own)
	if err != nil {
		return err
	}
	if first := slices.IndexFunc(outcomes, func(o outcome) bool { return o.failed }); first >= 0 {
		if err := engine.BcastValue(c, &v.Fault, first); err != nil {
			return err
		}
		return v.Fault
	}
	if first := slices.IndexFunc(outcomes, func(o outcome) bool { return o.exposed }); first == c.Rank() {
		p.warnOnce(shm.AboutExposedGPUs, exposedWarning(first))
	}
	if err := show(c, v.Row, probe.Settings.Show && keep == ""); err != nil {
		return err
	}
	return p.complete(handle, c.Rank(), ids, outcomes, placement, out)
}

func faultOn(rank int, err error) *fault.Error {
	if err == nil {
		return nil
	}
	return fault.From(fmt.Errorf("rank %d cannot be bound: %w", rank, err))
}

// placeOnMachine has the machine's first rank place all of them, and returns this rank's verdict.
func (p *Process) placeOnMachine(c engine.Comm, ids []identity, probe machine.Probe, failure error) (verdict, error) {
	me := ids[c.Rank()]
	var neighbours []int
	for rank, id := range ids {
		if id.machine == me.machine {
			neighbours = append(neighbours, rank)
		}
	}
	near, err := c.Split(neighbours[0], 0)
	if err != nil {
		return verdict{}, err
	}
	defer near.Free()

	own := request{Rank: bind.Rank{Env: bind.Relevant(probe.Env), CPUs: machine.Affinity()}}
	if failure == nil && slices.Index(ids, me) == c.Rank() {
		own.Node = new(bind.Node)
		*own.Node, failure = probe.Node()
	}
	own.Fault = faultOn(c.Rank(), failure)
	requests, err := engine.GatherValues(near, own)
	if err != nil {
		return verdict{}, err
	}
	var verdicts []verdict
	if near.Rank() == 0 {
		verdicts = p.judge(neighbours, ids, requests)
	}
	return engine.ScatterValues(near, verdicts)
}

func (p *Process) judge(ranks []int, ids []identity, requests []request) []verdict {
	job := bind.Job{Names: ranks}
	views := map[digest]int{}
	for i, r := range requests {
		if r.Fault != nil {
			return slices.Repeat([]verdict{{Fault: r.Fault}}, len(ranks))
		}
		if r.Node != nil {
			views[ids[ranks[i]].view] = len(job.Nodes)
			job.Nodes = append(job.Nodes, *r.Node)
		}
		r.Rank.Node = views[ids[ranks[i]].view]
		job.Ranks = append(job.Ranks, r.Rank)
	}
	plan, err := bind.Place(&job)
	if err != nil {
		return slices.Repeat([]verdict{{Fault: fault.From(err)}}, len(ranks))
	}
	// Whoever bound the ranks before exec has warned of their masks, but could not know of a clash.
	if _, bound := bind.Bound(requests[0].Rank.Env); !bound {
		p.warnOnce(shm.AboutPlacement, plan.Warnings...)
	}
	host.Complain(fault.Warnings(plan.Clashes...))
	verdicts := make([]verdict, len(ranks))
	for i, rank := range ranks {
		verdicts[i].Row = plan.Ranks[i].Row(rank)
	}
	return verdicts
}

// show prints the table from the first rank, if that rank wants it.
func show(c engine.Comm, row bind.Row, wanted bool) error {
	if err := engine.BcastValue(c, &wanted, 0); err != nil || !wanted {
		return err
	}
	rows, err := engine.GatherValues(c, row)
	if c.Rank() == 0 && err == nil {
		host.Complain(bind.Table(rows, nil))
	}
	return err
}

// complete adds what only the gathers can tell, and makes the three communicators.
func (p *Process) complete(handle abi.Comm, me int, ids []identity, outcomes []outcome, placement abi.Placement, out abi.Ptr[abi.Placement]) error {
	nodes := map[digest]int32{}
	placement.LocalSize, placement.Sharing = 0, 0
	hasGPU, sameGPU := abi.Undefined, abi.Undefined
	for rank, id := range ids {
		if _, seen := nodes[id.host]; !seen {
			nodes[id.host] = int32(len(nodes))
		}
		placement.LocalSize += abi.Flag(id.host == ids[me].host)
		if gpu := outcomes[me].gpu; gpu != (digest{}) && outcomes[rank].gpu == gpu {
			placement.Sharing++
			hasGPU, sameGPU = 0, rank
		}
	}
	placement.Node, placement.NumNodes = nodes[ids[me].host], int32(len(nodes))

	for _, split := range []struct {
		color int
		made  *abi.Comm
	}{{int(placement.Node), &placement.NodeComm}, {hasGPU, &placement.GpuRanksComm}, {sameGPU, &placement.SameGpuComm}} {
		if err := p.Messages.Split(handle, split.color, 0, split.made); err != nil {
			return err
		}
	}
	if out != 0 {
		*out.Ref() = placement
	}
	return nil
}
