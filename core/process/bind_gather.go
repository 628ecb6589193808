package process

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/cpuset"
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

func identityOf(probe machine.Probe) identity {
	hostname, bootID := machine.HostID()
	return identity{
		machine: digestOf(bootID),
		host:    digestOf(hostname, bootID),
		view:    digestOf(hostname, bootID, machine.OpenDevices(), probe.VendorsInSight()),
	}
}

type outcome struct {
	// gpu is the rank's first, or zero on the host.
	gpu             digest
	failed, exposed bool
}

// request is what a rank tells the first rank of its machine.
type request struct {
	Rank bind.Rank
	// Node comes from the first rank with each view, which alone probes the GPUs.
	Node  *bind.Node
	Fault *fault.Error
}

// verdict is the answer.
type verdict struct {
	Row        bind.Row
	Assignment bind.Assignment
	// Job is the name under which the GPUs were claimed.
	Job string
	// Unused goes to the machine's first rank alone.
	Unused []bind.Row
	Fault  *fault.Error
}

// Bind gives each rank of a communicator its GPUs. It is collective.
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
	_, keep := bind.Unbound(probe.Env, probe.Settings)
	ids, err := engine.Share(c, identityOf(probe))
	if err != nil {
		return err
	}
	given, err := p.placeOnMachine(c, ids, probe, failure)
	if err != nil {
		return err
	}
	given.Row.CPUs = machine.Affinity().String()

	var placement abi.Placement
	var own outcome
	if given.Fault == nil {
		placement, own.exposed, failure = p.takeOn(given, probe)
		given.Fault = faultOn(c.Rank(), failure)
	}
	own.failed = given.Fault != nil
	if len(given.Row.GPUs) > 0 {
		own.gpu = digestOf(ids[c.Rank()].machine, given.Row.GPUs[0].UUID)
	}
	outcomes, err := shareOutcomes(c, own, given.Fault)
	if err != nil {
		return err
	}
	if first := slices.IndexFunc(outcomes, func(o outcome) bool { return o.exposed }); first == c.Rank() {
		p.warnOnce(shm.AboutExposedGPUs, exposedWarning(first, probe.Settings))
	}
	if err := show(c, given, probe.Settings.Show && keep == nil); err != nil {
		return err
	}
	if err := p.complete(&placement, handle, c.Rank(), ids, outcomes); err != nil {
		return err
	}
	if out != 0 {
		*out.Ref() = placement
	}
	return nil
}

// shareOutcomes returns on every rank the fault of the first that failed.
func shareOutcomes(c engine.Comm, own outcome, problem *fault.Error) ([]outcome, error) {
	outcomes, err := engine.Share(c, own)
	first := slices.IndexFunc(outcomes, func(o outcome) bool { return o.failed })
	if err != nil || first < 0 {
		return outcomes, err
	}
	if err := engine.BcastValue(c, &problem, first); err != nil {
		return nil, err
	}
	return nil, problem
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

	own := request{Rank: bind.Rank{Env: bind.Relevant(probe.WithoutPinning().Env), CPUs: machine.Affinity()}}
	if failure == nil && slices.Index(ids, me) == c.Rank() {
		own.Node = new(bind.Node)
		*own.Node, failure = probe.NodeOfJob()
	}
	own.Fault = faultOn(c.Rank(), failure)
	requests, err := engine.GatherValues(near, own)
	if err != nil {
		return verdict{}, err
	}
	var verdicts []verdict
	if near.Rank() == 0 {
		verdicts, err = p.judge(probe, neighbours, ids, requests)
	}
	if err != nil {
		verdicts = slices.Repeat([]verdict{{Fault: fault.From(err)}}, len(neighbours))
	}
	return engine.ScatterValues(near, verdicts)
}

// judge places the ranks of this machine.
func (p *Process) judge(probe machine.Probe, ranks []int, ids []identity, requests []request) ([]verdict, error) {
	job, err := jobOf(ranks, ids, requests)
	if err != nil {
		return nil, err
	}
	placed, err := probe.Place(job, probe.JobName())
	if err != nil {
		return nil, err
	}
	// Whoever bound the ranks before exec has warned of their masks, but could not know of a clash.
	if !placed.Ranks[0].Kept() {
		p.warnOnce(shm.AboutPlacement, placed.Warnings...)
	}
	host.Complain(fault.Warnings(placed.Clashes...))
	verdicts := make([]verdict, len(ranks))
	for i, rank := range ranks {
		at := &placed.Ranks[i]
		verdicts[i] = verdict{Row: at.Row(rank), Assignment: at.Assignment(), Job: placed.Job}
	}
	verdicts[0].Unused = placed.UnusedRows()
	return verdicts, nil
}

func jobOf(ranks []int, ids []identity, requests []request) (*bind.Job, error) {
	job := &bind.Job{Names: ranks}
	views := map[digest]int{}
	for i, r := range requests {
		if r.Fault != nil {
			return nil, r.Fault
		}
		view := ids[ranks[i]].view
		if r.Node != nil {
			views[view] = len(job.Nodes)
			job.Nodes = append(job.Nodes, *r.Node)
		}
		r.Rank.Node = views[view]
		job.Ranks = append(job.Ranks, r.Rank)
		// A scheduler may give each rank a cgroup of its own.
		node := &job.Nodes[r.Rank.Node]
		node.AllowedCPUs = cpuset.Union(node.AllowedCPUs, r.Rank.CPUs)
	}
	for i := range job.Ranks {
		rank := &job.Ranks[i]
		if len(rank.CPUs) == len(job.Nodes[rank.Node].AllowedCPUs) {
			rank.CPUs = nil
		}
	}
	return job, nil
}

// show prints the table from the first rank, if that rank wants it.
func show(c engine.Comm, given verdict, wanted bool) error {
	err := engine.BcastValue(c, &wanted, 0)
	if err != nil || !wanted {
		return err
	}
	all, err := engine.GatherValues(c, verdict{Row: given.Row, Unused: given.Unused})
	if c.Rank() != 0 || err != nil {
		return err
	}
	var rows, unused []bind.Row
	for _, v := range all {
		rows = append(rows, v.Row)
		unused = append(unused, v.Unused...)
	}
	host.Complain(bind.Table(rows, unused))
	return nil
}

// complete adds what only the gathers can tell, and makes the three communicators.
func (p *Process) complete(
	placement *abi.Placement, handle abi.Comm, me int, ids []identity, outcomes []outcome,
) error {
	nodes := map[digest]int32{}
	placement.LocalSize = 0
	placement.Sharing = 0
	// These two are colours for a split.
	hasGPU := abi.Undefined
	sameGPU := abi.Undefined
	for rank, id := range ids {
		if _, seen := nodes[id.host]; !seen {
			nodes[id.host] = int32(len(nodes))
		}
		placement.LocalSize += abi.Flag(id.host == ids[me].host)
		if gpu := outcomes[me].gpu; gpu != (digest{}) && outcomes[rank].gpu == gpu {
			placement.Sharing++
			hasGPU = 0
			sameGPU = rank
		}
	}
	placement.Node = nodes[ids[me].host]
	placement.NumNodes = int32(len(nodes))

	if err := p.Messages.Split(handle, int(placement.Node), 0, &placement.NodeComm); err != nil {
		return err
	}
	if err := p.Messages.Split(handle, hasGPU, 0, &placement.GpuRanksComm); err != nil {
		return err
	}
	return p.Messages.Split(handle, sameGPU, 0, &placement.SameGpuComm)
}
