// Package claims lets the jobs on one machine tell each other which GPUs and CPUs they have taken.
//
// A claim is a read lock on one byte of a folder that all can read, by default /dev/shm. So nothing is written, jobs of
// different users see each other, and the kernel drops a job's claims however it ends. Claims are only advice: where
// they cannot be made, a job is placed as if it were alone.
//
//	claims.go  what is claimed, and what a job makes of the others' claims
//	locks.go   the locks that stand for claims, and taking turns
package claims

import (
	"golang.org/x/sys/unix"

	"rankyoke/core/base/cpuset"
	"rankyoke/core/place/bind"
)

// Claims is one process's part in its job's claims. A nil one claims nothing and sees nothing.
type Claims struct {
	fd  int
	job int64
	// first says that no other process of the job had looked before this one.
	first bool
}

// Open waits until no other process is choosing, so that two jobs that start together do not choose the same.
// The caller must then call EndTurn. Open gives nil if the folder is empty or cannot be read.
func Open(folder, job string) *Claims {
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	c := &Claims{fd: fd, job: hash(job, jobBits)}
	c.awaitTurn()
	c.first = len(c.own(looked)) == 0
	return c
}

// Mark says in a node what other jobs have. Ranks that bind one by one must all start from the same facts, so the first
// to look records what it saw, and the others see that.
func (c *Claims) Mark(node *bind.Node) {
	if c == nil {
		return
	}
	var cpus, gpus map[int64]bool
	if c.first {
		cpus, gpus = c.ofOtherJobs()
	} else {
		cpus, gpus = c.own(sawCPU), c.own(sawGPU)
	}

	mark := func(uuid string, heldBy *int, claimed *bool) {
		*claimed = gpus[gpuItem(uuid)]
		switch {
		case c.first && (*claimed || *heldBy != 0):
			c.hold(sawGPU, gpuItem(uuid), 1)
		case !*claimed:
			// A holder that has come since is most likely a rank of this job, under a pid from outside its container.
			*heldBy = 0
		}
	}
	for i := range node.GPUs {
		card := &node.GPUs[i]
		mark(card.UUID, &card.HeldBy, &card.Claimed)
		for j := range card.MIG {
			mark(card.MIG[j].UUID, &card.MIG[j].HeldBy, &card.MIG[j].Claimed)
		}
	}
	for _, cpu := range node.AllowedCPUs {
		if cpus[int64(cpu)] {
			node.BusyCPUs = append(node.BusyCPUs, cpu)
		}
	}
	if c.first {
		c.holdCPUs(sawCPU, node.BusyCPUs)
		c.hold(looked, 0, 1)
	}
}

// Siblings counts, by UUID, the ranks of this job that have bound themselves, other than one local rank.
func (c *Claims) Siblings(node *bind.Node, except int) map[string]int {
	if c == nil || c.first {
		return nil
	}
	byItem := map[int64]int{}
	for item := range c.own(boundRank) {
		if item%(1<<rankBits) != rankItem(except) {
			byItem[item>>rankBits]++
		}
	}
	ranks := map[string]int{}
	for _, unit := range node.Units() {
		if count := byItem[gpuItem(unit.UUID)]; count > 0 {
			ranks[unit.UUID] = count
		}
	}
	return ranks
}

// Take claims what a plan gives its ranks, for as long as this process lives. The first rank of a job to bind itself
// also claims what it expects the others to take, before another job can.
func (c *Claims) Take(plan *bind.Plan) {
	if c == nil {
		return
	}
	c.takeAll(plan.Ranks)
	if c.first {
		c.takeAll(plan.Supposed)
	}
}

func (c *Claims) takeAll(placements []bind.Placement) {
	var cpus []cpuset.Set
	for _, at := range placements {
		cpus = append(cpus, at.Claim)
		for _, unit := range at.Units {
			c.hold(hasGPU, gpuItem(unit.UUID), 1)
		}
	}
	c.holdCPUs(hasCPU, cpuset.Union(cpus...))
}

// Announce tells the ranks of this job that bind later which GPUs this one took.
func (c *Claims) Announce(at *bind.Placement) {
	if c == nil {
		return
	}
	for _, unit := range at.Units {
		c.hold(boundRank, gpuItem(unit.UUID)<<rankBits|rankItem(at.LocalRank), 1)
	}
}

// Bequeath leaves the claims to the program that this process is about to become.
func (c *Claims) Bequeath() {
	// Scripts use the low descriptors for their own files.
	const lowest = 100
	if c != nil {
		_, _ = unix.FcntlInt(uintptr(c.fd), unix.F_DUPFD, lowest)
	}
}

// Drop ends the turn and gives up the claims.
func (c *Claims) Drop() {
	if c != nil {
		_ = unix.Close(c.fd)
	}
}

func (c *Claims) ofOtherJobs() (cpus, gpus map[int64]bool) {
	cpus = map[int64]bool{}
	gpus = map[int64]bool{}
	for offset := range c.held(0, offsetOf(1<<jobBits, 0, 0)) {
		job, what, item := partsOf(offset)
		switch {
		case job == c.job:
		case what == hasCPU:
			cpus[item] = true
		case what == hasGPU:
			gpus[item] = true
		}
	}
	return cpus, gpus
}

// own gives the items of one kind that the other processes of this job hold.
func (c *Claims) own(what kind) map[int64]bool {
	items := map[int64]bool{}
	for offset := range c.held(offsetOf(c.job, what, 0), offsetOf(c.job, what+1, 0)) {
		_, _, item := partsOf(offset)
		items[item] = true
	}
	return items
}
