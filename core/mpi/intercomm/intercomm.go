// Package intercomm builds MPI's intercommunicators on any engine.
//
// An intercommunicator is one of the engine's communicators that holds both groups, one after the other. A Comm wraps
// it as an engine.Comm whose Rank, Size and Members are those of the local group, and whose peers and roots are ranks
// of the remote group. Since the engine sees an ordinary communicator, its checks and deadlock reports need no change.
//
//	intercomm.go    the two groups, and the constructors
//	messages.go     sends, receives and probes
//	agreement.go    the comparison of arguments with which each blocking collective starts
//	collectives.go  collectives in one step, in which data goes straight to each rank that needs it
//	leaders.go      blocking broadcasts and reductions, which pass through each group's first rank
package intercomm

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// Comm is an intercommunicator. The methods that it does not replace, such as Identity, are those of Both.
type Comm struct {
	// Comm holds both groups.
	engine.Comm
	local, remote span
	// within holds the local group alone. It is made by the first collective that needs it.
	within engine.Comm
}

// span is where a group lies among the ranks of both.
type span struct{ first, size int }

func (s span) has(rank int) bool { return rank >= s.first && rank < s.first+s.size }

// Arrange puts two groups of world ranks in the order that New expects. It gives both groups the same result.
func Arrange(local, remote []int32) (members []int32, firstSize int) {
	if remote[0] < local[0] {
		return slices.Concat(remote, local), len(remote)
	}
	return slices.Concat(local, remote), len(local)
}

// New takes over a communicator whose first ranks are one group, and whose other ranks are the other.
func New(both engine.Comm, firstSize int) *Comm {
	first := span{first: 0, size: firstSize}
	second := span{first: firstSize, size: both.Size() - firstSize}
	if first.has(both.Rank()) {
		return &Comm{Comm: both, local: first, remote: second}
	}
	return &Comm{Comm: both, local: second, remote: first}
}

// Both is the intracommunicator of both groups.
func (c *Comm) Both() engine.Comm { return c.Comm }

// InBoth gives the rank in Both of a rank of the remote group.
func (c *Comm) InBoth(remoteRank int) int { return c.remote.first + remoteRank }

// Rank is the caller's in the local group.
func (c *Comm) Rank() int { return c.Both().Rank() - c.local.first }

// Size is that of the local group.
func (c *Comm) Size() int { return c.local.size }

// Members are those of the local group.
func (c *Comm) Members() []int32 { return c.membersOf(c.local) }

// RemoteMembers are those of the remote group.
func (c *Comm) RemoteMembers() []int32 { return c.membersOf(c.remote) }

func (c *Comm) membersOf(s span) []int32 { return slices.Clip(c.Both().Members()[s.first:][:s.size]) }

// firstSize is the size of the group that comes first, which is where the other one starts.
func (c *Comm) firstSize() int { return max(c.local.first, c.remote.first) }

// String describes it in world ranks, in the same words on both sides.
func (c *Comm) String() string {
	var members []int
	for _, member := range c.Both().Members() {
		members = append(members, int(member))
	}
	first := members[:c.firstSize()]
	second := members[c.firstSize():]
	slices.Sort(first)
	slices.Sort(second)
	return fmt.Sprintf("the intercommunicator of %s and %s", deadlock.Ranks(first), deadlock.Ranks(second))
}

// Dup implements engine.Comm.
func (c *Comm) Dup() (engine.Comm, error) {
	both, err := c.Both().Dup()
	if err != nil {
		return nil, err
	}
	return New(both, c.firstSize()), nil
}

// StartDup implements engine.Comm.
func (c *Comm) StartDup() (engine.Comm, engine.Request) {
	both, started := c.Both().StartDup()
	return New(both, c.firstSize()), started
}

// choice is one rank's arguments to a split.
type choice struct{ color, key int }

// Split joins the ranks of the two groups that have the same color. A color that one group lacks gives nil.
func (c *Comm) Split(color, key int) (engine.Comm, error) {
	choices, err := c.shareChoices(choice{color: color, key: key})
	if err != nil {
		return nil, err
	}
	local := c.choosers(choices, c.local, color)
	remote := c.choosers(choices, c.remote, color)
	if color < 0 || len(remote) == 0 {
		return c.Both().Split(-1, 0)
	}
	members, firstSize := Arrange(local, remote)
	own := c.Both().Members()[c.Both().Rank()]
	both, err := c.Both().Split(color, slices.Index(members, own))
	if err != nil {
		return nil, err
	}
	return New(both, firstSize), nil
}

func (c *Comm) shareChoices(own choice) ([]choice, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	choices := make([]choice, c.Both().Size())
	choices[c.Both().Rank()] = own
	blocks := datatype.Blocks{Buffer: datatype.Borrow(&pin, choices)}
	blocks.Count /= len(choices)
	step := engine.Collective{Kind: engine.Allgather, Send: engine.InPlace, Recv: blocks}
	err := c.Both().Run(partOf(engine.Construct, &step))
	return choices, err
}

// choosers lists the members of a group that chose a color, in the order of their keys.
func (c *Comm) choosers(choices []choice, group span, color int) []int32 {
	var ranks []int
	for rank, other := range choices {
		if group.has(rank) && other.color == color {
			ranks = append(ranks, rank)
		}
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(choices[a].key, choices[b].key) })
	members := make([]int32, len(ranks))
	for i, rank := range ranks {
		members[i] = c.Both().Members()[rank]
	}
	return members
}

// partOf has reports name a step for the collective that the program called.
func partOf(kind engine.Kind, step *engine.Collective) *engine.Collective {
	step.Step = true
	step.PartOf = kind
	return step
}

// Free implements engine.Comm.
func (c *Comm) Free() {
	if c.within != nil {
		c.within.Free()
	}
	c.Both().Free()
}
