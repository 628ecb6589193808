package bind

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

const threadsVar = "OMP_NUM_THREADS"

// threadsOf reads the outermost level of OMP_NUM_THREADS, or gives 0.
func threadsOf(env config.Env) int {
	outermost, _, _ := strings.Cut(env[threadsVar], ",")
	threads, _ := strconv.Atoi(strings.TrimSpace(outermost))
	return min(max(threads, 0), MaxRanks)
}

// A demand is what a host's unpinned ranks want of its CPUs, apart from being near their GPUs.
type demand struct {
	threads int
	// exactCores, if it is not 0, is the size of a share.
	exactCores int
	// On a shared machine, a job leaves to others the cores that it cannot use.
	shared bool
	// The job has usedUnits of the usableUnits that it could have had.
	usedUnits, usableUnits int
}

// A share is one rank's CPUs, and the part of them that it claims.
type share struct{ cpus, claim cpuset.Set }

// sharing is one host's answer. A large job's hosts are alike, and need not each work it out.
type sharing struct {
	demand  demand
	nearest []int
	shares  []share
}

// shareCPUs gives a host's unpinned ranks disjoint shares of the CPUs that are allowed and that no pinned rank has.
func (p *planner) shareCPUs(ranks []int) {
	var unpinned []*Placement
	var nearest []int
	var taken []cpuset.Set
	for _, rank := range ranks {
		at := &p.plan.Ranks[rank]
		if len(at.CPUs) > 0 {
			taken = append(taken, at.CPUs)
			continue
		}
		at.CPUs = at.group.layout.allowed
		if at.group.Pin {
			unpinned = append(unpinned, at)
			nearest = append(nearest, at.numa())
		}
	}
	if len(unpinned) == 0 {
		return
	}
	wanted := p.demandOf(unpinned)
	node := unpinned[0].Node
	layout := unpinned[0].group.layout
	last := &layout.lastShared
	var shares []share
	switch {
	case taken != nil || len(node.BusyCPUs) > 0:
		shares = divide(node, layout.allowed.Without(cpuset.Union(taken...)), nearest, wanted)
	case last.demand == wanted && slices.Equal(last.nearest, nearest):
		shares = last.shares
	default:
		shares = divide(node, layout.allowed, nearest, wanted)
		*last = sharing{demand: wanted, nearest: nearest, shares: shares}
	}
	for i, s := range shares {
		unpinned[i].CPUs = s.cpus
		unpinned[i].Claim = s.claim
		unpinned[i].Pin = true
	}
}

func (p *planner) demandOf(unpinned []*Placement) demand {
	wanted := demand{exactCores: p.job.CoresPerRank, shared: unpinned[0].Node.Shared}
	used := map[*gpu.Unit]bool{}
	for _, at := range unpinned {
		wanted.threads = max(wanted.threads, at.group.threads)
		if wanted.shared {
			wanted.usableUnits = max(wanted.usableUnits, len(at.group.places))
			for _, unit := range at.Units {
				used[unit] = true
			}
		}
	}
	wanted.usedUnits = len(used)
	return wanted
}

// A domain is the free cores of one NUMA node, and the ranks that are to run there.
type domain struct {
	numa  int
	cores []cpuset.Set
	ranks []int
}

// divide shares CPUs among ranks whose GPUs are on the NUMA nodes in nearest. With too few CPUs it gives nil,
// because the kernel shares crowded ones better than a fixed plan.
func divide(node *Node, free cpuset.Set, nearest []int, wanted demand) []share {
	ranks := len(nearest)
	if len(free) < ranks {
		return nil
	}
	_, allCores := domainsOf(node, free, node.Cores)
	threadsPerCore := len(free) / allCores
	leastCPUs := max(wanted.threads, wanted.exactCores*threadsPerCore, 1)
	if idle := free.Without(node.BusyCPUs); len(idle) >= ranks*leastCPUs {
		free = idle
	}

	domains, cores := domainsOf(node, free, node.Cores)
	leastCores := (leastCPUs + threadsPerCore - 1) / threadsPerCore
	if cores < ranks || cores < ranks*leastCores && len(free) >= ranks*leastCPUs {
		// Whole cores will not go round, so each hardware thread counts as one.
		domains, cores = domainsOf(node, free, nil)
		leastCores = leastCPUs
	}
	anyNear := sendToDomains(nearest, domains)
	var coresOf [][]cpuset.Set
	switch {
	case keepsNear(domains, cores, ranks, min(leastCores, cores/ranks), anyNear):
		coresOf = shareDomains(domains, ranks)
	case anyNear:
		coresOf = shareEqually(domains, cores, ranks)
	default:
		coresOf = shareDomains([]*domain{merge(domains)}, ranks)
	}

	most := wanted.mostCores(allCores, ranks)
	shares := make([]share, ranks)
	for i, own := range coresOf {
		// A rank that is free to spread claims only the cores that it is sure to use.
		claimed := own[:1]
		if most > 0 {
			own = own[:min(most, len(own))]
			claimed = own
		} else if wanted.threads > 0 {
			claimed = own[:min(wanted.threads, len(own))]
		}
		shares[i] = share{cpus: cpuset.Union(own...), claim: cpuset.Union(claimed...)}
	}
	return shares
}

// mostCores limits a rank's share, or is 0. The cores that go with a GPU which the job leaves idle are left with it.
func (d demand) mostCores(cores, ranks int) int {
	switch {
	case d.exactCores > 0:
		return d.exactCores
	case d.shared && d.threads > 0:
		return d.threads
	case d.shared && 0 < d.usedUnits && d.usedUnits < d.usableUnits:
		return max(cores*d.usedUnits/d.usableUnits/ranks, 1)
	}
	return 0
}

// domainsOf sorts CPUs into cores, and those into NUMA nodes. A last domain has the CPUs that no NUMA node lists.
func domainsOf(node *Node, free cpuset.Set, siblings []cpuset.Set) (domains []*domain, cores int) {
	coreOf := map[int]cpuset.Set{}
	for _, core := range siblings {
		for _, cpu := range core {
			coreOf[cpu] = core
		}
	}
	given := make([]bool, free[len(free)-1]+1)
	add := func(numa int, cpus cpuset.Set) {
		d := &domain{numa: numa}
		for i, cpu := range cpus {
			if given[cpu] {
				continue
			}
			core := cpus[i : i+1]
			if threads := coreOf[cpu]; threads != nil {
				core = slices.DeleteFunc(threads.Within(cpus), func(thread int) bool { return given[thread] })
			}
			for _, thread := range core {
				given[thread] = true
			}
			d.cores = append(d.cores, core)
		}
		cores += len(d.cores)
		if len(d.cores) > 0 {
			domains = append(domains, d)
		}
	}
	for _, numa := range slices.Sorted(maps.Keys(node.NUMA)) {
		add(numa, node.NUMA[numa].Within(free))
	}
	add(-1, free)
	return domains, cores
}

// sendToDomains puts each rank near its GPU. The others go where there is most room, neighbours together.
func sendToDomains(nearest []int, domains []*domain) (anyNear bool) {
	var anywhere []int
	for rank, numa := range nearest {
		home := slices.IndexFunc(domains, func(d *domain) bool { return numa >= 0 && d.numa == numa })
		if home < 0 {
			anywhere = append(anywhere, rank)
			continue
		}
		domains[home].ranks = append(domains[home].ranks, rank)
		anyNear = true
	}
	guests := make([]int, len(domains))
	coresEach := func(i int) float64 {
		return float64(len(domains[i].cores)) / float64(len(domains[i].ranks)+guests[i]+1)
	}
	for range anywhere {
		roomiest := 0
		for i := range domains {
			if coresEach(i) > coresEach(roomiest) {
				roomiest = i
			}
		}
		guests[roomiest]++
	}
	for i, d := range domains {
		d.ranks = append(d.ranks, anywhere[:guests[i]]...)
		anywhere = anywhere[guests[i]:]
	}
	return anyNear
}

// keepsNear tells whether every rank can stay in its domain: each gets the least that it needs and half of an equal
// share, and at most half of the cores are idle. Idle cores are a price worth paying only to be near a GPU.
func keepsNear(domains []*domain, cores, ranks, least int, anyNear bool) bool {
	used := 0
	for _, d := range domains {
		if len(d.ranks) == 0 {
			continue
		}
		if each := len(d.cores) / len(d.ranks); each < least || 2*each < cores/ranks {
			return false
		}
		used += len(d.cores)
	}
	return used == cores || anyNear && 2*used >= cores
}

// merge makes one domain of all, so that a rank that spans NUMA nodes gets neighbouring ones.
func merge(domains []*domain) *domain {
	whole := &domain{numa: -1}
	for _, d := range domains {
		whole.cores = append(whole.cores, d.cores...)
		whole.ranks = append(whole.ranks, d.ranks...)
	}
	return whole
}

// shareDomains divides each domain among its own ranks.
func shareDomains(domains []*domain, ranks int) [][]cpuset.Set {
	coresOf := make([][]cpuset.Set, ranks)
	for _, d := range domains {
		for i, rank := range d.ranks {
			coresOf[rank] = d.cores[i*len(d.cores)/len(d.ranks) : (i+1)*len(d.cores)/len(d.ranks)]
		}
	}
	return coresOf
}

// shareEqually gives every rank the same number of cores, give or take one, from its own domain while that lasts.
func shareEqually(domains []*domain, cores, ranks int) [][]cpuset.Set {
	coresOf := make([][]cpuset.Set, ranks)
	lacking := make([]int, ranks)
	var served []int
	var spare []cpuset.Set
	for _, d := range domains {
		left := d.cores
		for _, rank := range d.ranks {
			due := (len(served)+1)*cores/ranks - len(served)*cores/ranks
			near := min(due, len(left))
			coresOf[rank] = left[:near]
			lacking[rank] = due - near
			left = left[near:]
			served = append(served, rank)
		}
		spare = append(spare, left...)
	}
	for _, rank := range served {
		coresOf[rank] = slices.Concat(coresOf[rank], spare[:lacking[rank]])
		spare = spare[lacking[rank]:]
	}
	return coresOf
}

// warnOfThreads tells once for a host that its ranks' OpenMP threads have too few CPUs.
func (p *planner) warnOfThreads(ranks []int) {
	var all []cpuset.Set
	threads := 0
	for _, rank := range ranks {
		at := &p.plan.Ranks[rank]
		if at.group.threads < 2 || len(at.CPUs) == 0 {
			continue
		}
		if len(at.CPUs) < at.group.threads {
			p.warnOfFewCPUs(at)
			return
		}
		threads += at.group.threads
		if len(all) == 0 || !slices.Equal(at.CPUs, all[len(all)-1]) {
			all = append(all, at.CPUs)
		}
	}
	// Each has enough, but they may be the same ones.
	if all == nil || p.plan.Ranks[ranks[0]].Pin {
		return
	}
	if cpus := len(cpuset.Union(all...)); cpus < threads {
		p.warnf("%s asks for %d threads in all on %s, whose ranks share %s; lower it, or run fewer ranks",
			threadsVar, threads, p.plan.Ranks[ranks[0]].Node.Hostname, fault.Count(cpus, "CPU"))
	}
}

func (p *planner) warnOfFewCPUs(at *Placement) {
	remedy := "have the launcher give each rank more, as with srun -c or mpirun --map-by slot:PE=N"
	if at.Pin || len(at.CPUs) == len(at.group.layout.allowed) {
		remedy = "run fewer ranks, or ask for more CPUs"
	}
	p.warnf("%s is %d, but a rank on %s has %s, so its threads will take turns; lower it, or %s",
		threadsVar, at.group.threads, at.Node.Hostname, fault.Count(len(at.CPUs), "CPU"), remedy)
}
