package bind

import (
	"maps"
	"slices"

	"rankyoke/core/base/cpuset"
)

// A domain is the free cores of one NUMA node, and the ranks that are to run there.
type domain struct {
	numa  int
	cores []cpuset.Set
	ranks []int
}

// shareCPUs gives a host's unpinned ranks disjoint shares of the CPUs that are allowed and that no pinned rank has.
func (p *planner) shareCPUs(hostRanks []int, groups []*group) {
	var unpinned []int
	var taken []cpuset.Set
	for _, rank := range hostRanks {
		at := &p.plan.Ranks[rank]
		if len(at.CPUs) > 0 {
			taken = append(taken, at.CPUs)
			continue
		}
		if at.CPUs = p.views[p.job.Ranks[rank].Node].cpus; groups[rank].Pin {
			unpinned = append(unpinned, rank)
		}
	}
	if len(unpinned) == 0 {
		return
	}
	first, last := p.plan.Ranks[unpinned[0]], p.lastShared
	nearest := make([]int, len(unpinned))
	for i, rank := range unpinned {
		if nearest[i] = -1; p.plan.Ranks[rank].Unit != nil {
			nearest[i] = p.plan.Ranks[rank].Unit.NUMA
		}
	}
	if taken == nil && last.node != nil && last.node.sameCPUs(first.Node) && slices.Equal(last.nearest, nearest) {
		for i, rank := range unpinned {
			p.plan.Ranks[rank].CPUs, p.plan.Ranks[rank].Pin = last.shares[i].CPUs, last.shares[i].Pin
		}
		return
	}
	if p.divide(unpinned, first.CPUs.Without(cpuset.Union(taken...))); taken == nil {
		*last = sharing{node: first.Node, nearest: nearest}
		for _, rank := range unpinned {
			last.shares = append(last.shares, p.plan.Ranks[rank])
		}
	}
}

// sharing is one host's answer. A large job's hosts are alike, and need not each work it out.
type sharing struct {
	node    *Node
	nearest []int // the NUMA node of each rank's GPU
	shares  []Placement
}

func (p *planner) divide(unpinned []int, free cpuset.Set) {
	first := p.plan.Ranks[unpinned[0]]
	if len(free) < len(unpinned) {
		return // the kernel shares crowded CPUs better than a fixed plan
	}
	domains, cores := domainsOf(first.Node, free, first.Node.Cores)
	if cores < len(unpinned) {
		domains, cores = domainsOf(first.Node, free, nil)
	}
	if anyNear := p.sendToDomains(unpinned, domains); keepsNear(domains, cores, len(unpinned), anyNear) {
		for _, d := range domains {
			for i, rank := range d.ranks {
				p.pin(rank, d.cores[i*len(d.cores)/len(d.ranks):(i+1)*len(d.cores)/len(d.ranks)])
			}
		}
		return
	}
	p.shareEqually(domains, cores, len(unpinned))
}

func (p *planner) pin(rank int, cores []cpuset.Set) {
	p.plan.Ranks[rank].CPUs, p.plan.Ranks[rank].Pin = cpuset.Union(cores...), true
}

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
		if cores += len(d.cores); len(d.cores) > 0 {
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
func (p *planner) sendToDomains(ranks []int, domains []*domain) (anyNear bool) {
	var anywhere []int
	for _, rank := range ranks {
		unit := p.plan.Ranks[rank].Unit
		if i := slices.IndexFunc(domains, func(d *domain) bool { return unit != nil && d.numa == unit.NUMA }); i >= 0 {
			domains[i].ranks = append(domains[i].ranks, rank)
		} else {
			anywhere = append(anywhere, rank)
		}
	}
	anyNear = len(anywhere) < len(ranks)
	guests := make([]int, len(domains))
	for range anywhere {
		roomiest := 0
		for i, d := range domains {
			if len(d.cores)*(len(domains[roomiest].ranks)+guests[roomiest]+1) > len(domains[roomiest].cores)*(len(d.ranks)+guests[i]+1) {
				roomiest = i
			}
		}
		guests[roomiest]++
	}
	for i, d := range domains {
		d.ranks, anywhere = append(d.ranks, anywhere[:guests[i]]...), anywhere[guests[i]:]
	}
	return anyNear
}

// keepsNear tells whether every rank can stay in its domain: none gets under half of an equal share, and at most
// half of the cores are idle. Idle cores are a price worth paying only to be near a GPU.
func keepsNear(domains []*domain, cores, ranks int, anyNear bool) bool {
	used := 0
	for _, d := range domains {
		if len(d.ranks) == 0 {
			continue
		}
		if share := len(d.cores) / len(d.ranks); share == 0 || 2*share < cores/ranks {
			return false
		}
		used += len(d.cores)
	}
	return used == cores || anyNear && 2*used >= cores
}

// shareEqually gives every rank the same number of cores, give or take one, from its own domain while that lasts.
func (p *planner) shareEqually(domains []*domain, cores, ranks int) {
	type claim struct {
		rank, wanted int
		cores        []cpuset.Set
	}
	var claims []claim
	var spare []cpuset.Set
	for _, d := range domains {
		left := d.cores
		for _, rank := range d.ranks {
			wanted := (len(claims)+1)*cores/ranks - len(claims)*cores/ranks
			n := min(wanted, len(left))
			claims, left = append(claims, claim{rank, wanted - n, left[:n]}), left[n:]
		}
		spare = append(spare, left...)
	}
	for _, c := range claims {
		p.pin(c.rank, slices.Concat(c.cores, spare[:c.wanted]))
		spare = spare[c.wanted:]
	}
}
