package machine

import (
	"fmt"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/claims"
)

// Placed is a plan for this machine, whose GPUs and CPUs have been claimed for as long as this process lives.
type Placed struct {
	*bind.Plan
	// Job is the name under which they were claimed.
	Job    string
	Claims *claims.Claims
}

// Place places ranks that are all on this machine, among the other jobs here.
func (p Probe) Place(job *bind.Job, name string) (Placed, error) {
	held := claims.Open(p.Settings.Claims, name)
	for i := range job.Nodes {
		held.Mark(&job.Nodes[i])
	}
	plan, err := bind.Place(job)
	if err != nil {
		held.Drop()
		return Placed{}, err
	}
	return p.claim(plan, name, held), nil
}

// claim ends a turn at choosing. Ranks that keep an earlier binding leave their claims to whoever made it.
func (p Probe) claim(plan *bind.Plan, name string, held *claims.Claims) Placed {
	if folder := p.Settings.Claims; held == nil && folder != "" && folder != config.DefaultClaims {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf(
			"RYK_CLAIMS is %q, which is not a folder that can be read, so other jobs' claims are not seen", folder))
	}
	if plan.Ranks[0].Kept() {
		held.Drop()
		return Placed{Plan: plan, Job: name}
	}
	held.Take(plan)
	held.EndTurn()
	return Placed{Plan: plan, Job: name, Claims: held}
}

// MarkBusy says in a node what other jobs have, and claims nothing.
func (p Probe) MarkBusy(node *bind.Node) {
	held := claims.Open(p.Settings.Claims, OwnName())
	held.Mark(node)
	held.Drop()
}

// PlaceSelf places this process from its own environment. It waits for no other rank.
func (p Probe) PlaceSelf() (Placed, error) {
	node, err := p.NodeOfJob()
	if err != nil {
		return Placed{}, err
	}
	name := p.JobName()
	held := claims.Open(p.Settings.Claims, name)
	held.Mark(&node)
	// If the ranks were bound once already, what they took then says nothing of what they take now.
	if bind.Bound(p.Env) == nil {
		launch, _ := bind.Launched(p.Env)
		node.Siblings = held.Siblings(&node, launch.LocalRank)
	}
	rank := bind.Rank{Env: p.Env, CPUs: Pinned(node.AllowedCPUs)}
	plan, err := bind.PlaceEarly(&bind.Job{Nodes: []bind.Node{node}, Ranks: []bind.Rank{rank}})
	if err != nil {
		held.Drop()
		return Placed{}, err
	}
	held.Announce(&plan.Ranks[0])
	return p.claim(plan, name, held), nil
}

// NodeOfJob is Node with all the CPUs that the job may use, however this rank is pinned.
func (p Probe) NodeOfJob() (bind.Node, error) {
	node, err := p.Node()
	if permitted := PermittedCPUs(); err == nil && len(permitted) > len(node.AllowedCPUs) {
		node.AllowedCPUs = permitted
		node.Cores = coresOf(root, permitted)
	}
	return node, err
}

// Pinned gives the calling thread's CPUs, or nil if it has all that are permitted.
func Pinned(permitted cpuset.Set) cpuset.Set {
	if own := Affinity(); len(own) < len(permitted) {
		return own
	}
	return nil
}

// WithoutPinning is the probe for a program that binds itself. It may have threads already, so its CPUs stay as they
// are.
func (p Probe) WithoutPinning() Probe {
	p.Env = p.Env.With(config.Env{"RYK_PIN": "off"})
	return p
}
