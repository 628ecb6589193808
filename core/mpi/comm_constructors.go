package mpi

import (
	"hash/fnv"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/group"
)

// newComm runs a collective constructor, if the arguments have passed. The result has its parent's error handler,
// and is nil on a rank that is left out. A call that fails gives the program RYK_COMM_NULL.
func (a *checker) newComm(newcomm *abi.Comm, constructor func() (engine.Comm, error)) (*communicator, error) {
	var made engine.Comm
	if a.err == nil {
		a.comm.inCollective = true
		made, a.err = constructor()
		a.comm.inCollective = false
	}
	if a.err != nil {
		*newcomm = abi.CommNull
		return nil, a.err
	}
	return a.calls.Comms.adopt(made, a.comm.handler, a.comm.session, newcomm), nil
}

// CommDup makes a communicator with the same ranks, topology and attributes.
func (cs *Comms) CommDup(comm abi.Comm, newcomm abi.Ptr[abi.Comm]) error {
	return cs.CommDupWithInfo(comm, abi.InfoNull, newcomm)
}

// CommDupWithInfo is CommDup with hints.
func (cs *Comms) CommDupWithInfo(comm abi.Comm, info abi.Info, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.checkCollective(comm)
	parent := a.comm
	given := a.hints(info)
	c, err := a.newComm(newcomm.Ref(), func() (engine.Comm, error) { return parent.Dup() })
	if err != nil {
		return err
	}
	c.hints = given
	if parent.topology != nil {
		if err := c.arrange(parent.topology); err != nil {
			return err
		}
	}
	if err := cs.calls.Attributes.copyAll(&c.object, &parent.object); err != nil {
		// The copy callback's failure is the one to report.
		_ = cs.calls.Attributes.deleteAll(&c.object)
		cs.discard(c, newcomm.Ref())
		return err
	}
	return nil
}

// CommIdup starts CommDup.
func (cs *Comms) CommIdup(comm abi.Comm, newcomm abi.Ptr[abi.Comm], request abi.Ptr[abi.Request]) error {
	return cs.CommIdupWithInfo(comm, abi.InfoNull, newcomm, request)
}

// CommIdupWithInfo starts CommDupWithInfo.
func (cs *Comms) CommIdupWithInfo(comm abi.Comm, info abi.Info, newcomm abi.Ptr[abi.Comm],
	request abi.Ptr[abi.Request],
) error {
	a := cs.calls.checkCollective(comm)
	given := a.hints(info)
	if a.err != nil {
		return a.err
	}
	parent := a.comm
	made, duplicating := parent.StartDup()
	steps := engine.All{duplicating}
	c := cs.adopt(made, parent.handler, parent.session, newcomm.Ref())
	c.hints = given
	c.topology = parent.topology
	if c.topology != nil {
		// The channel is made from the parent's channel, because Open MPI may hang
		// if two duplicates of one communicator are under way at once.
		c.channel, duplicating = parent.channel.StartDup()
		steps = append(steps, duplicating)
	}
	// A callback's failure waits for the request, because the communicator cannot be freed until then.
	failure := cs.calls.Attributes.copyAll(&c.object, &parent.object)
	steps = append(steps, &engine.Finished{Err: failure})
	cs.calls.Requests.track(steps, &parent.guard, request)
	return nil
}

// CommSplit makes a communicator for each color.
func (cs *Comms) CommSplit(comm abi.Comm, color, key int, newcomm abi.Ptr[abi.Comm]) error {
	return cs.split(comm, color, key, newcomm.Ref())
}

func (cs *Comms) split(comm abi.Comm, color, key int, newcomm *abi.Comm) error {
	a := cs.calls.checkCollective(comm)
	if color < 0 && color != abi.Undefined {
		a.fail(fault.New(abi.ErrArg, "color is %d", color).
			Fix("pass a color of 0 or more, or RYK_UNDEFINED to stay out"))
	}
	_, err := a.split(color, key, newcomm)
	return err
}

func (a *checker) split(color, key int, newcomm *abi.Comm) (*communicator, error) {
	parent := a.comm
	return a.newComm(newcomm, func() (engine.Comm, error) { return parent.Split(color, key) })
}

// ranksOf finds a group's members in the communicator, and this rank's place in the group, which is -1 if it has none.
func (a *checker) ranksOf(handle abi.Group) (ranks []int32, own int) {
	members := a.group("group", handle)
	if a.err != nil {
		return nil, -1
	}
	places := groupOf(a.comm).Ranks()
	for _, member := range members {
		rank, found := places[member]
		if !found {
			a.fail(fault.New(abi.ErrGroup, "the group holds world rank %d, which is not in the communicator", member).
				Fix("make the group from that communicator's own, with ryk_comm_group"))
			return nil, -1
		}
		ranks = append(ranks, rank)
	}
	return ranks, slices.Index(ranks, int32(a.comm.rank))
}

// CommCreate makes a communicator for a group.
func (cs *Comms) CommCreate(comm abi.Comm, members abi.Group, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.checkCollective(comm)
	ranks, own := a.ranksOf(members)
	var color int
	switch {
	case own < 0:
		color = abi.Undefined
	case a.comm.isInter():
		// Each side passes one group, and the two must meet.
		color = 0
	default:
		// Ranks may pass different groups, which then have different first members.
		color = int(ranks[0])
	}
	_, err := a.split(color, own, newcomm.Ref())
	return err
}

// CommCreateGroup is CommCreate, called by the group's members alone.
func (cs *Comms) CommCreateGroup(comm abi.Comm, members abi.Group, tag int, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.checkIntra(comm)
	ranks, own := a.ranksOf(members)
	a.tag("tag", tag, false)
	if a.err != nil || own < 0 {
		return give(a.err, newcomm, abi.CommNull)
	}
	made, err := a.comm.Subset(ranks, tag)
	if err == nil {
		cs.adopt(made, a.comm.handler, a.comm.session, newcomm.Ref())
	}
	return err
}

// CommCreateFromGroup makes a communicator that has no parent.
func (cs *Comms) CommCreateFromGroup(handle abi.Group, stringtag abi.Text, info abi.Info, errhandler abi.Errhandler,
	newcomm abi.Ptr[abi.Comm],
) error {
	a := cs.calls.checker()
	members := a.group("group", handle)
	tag := a.stringTag(stringtag)
	return a.newOrphan(handle, info, errhandler, newcomm, func() (engine.Comm, error) {
		if !members.Has(cs.world.rank) {
			return nil, nil
		}
		return cs.meet(members, tag)
	})
}

// newOrphan is newComm for a communicator that has no parent. The call's errors go to the handler that it names.
func (a *checker) newOrphan(from abi.Group, info abi.Info, errhandler abi.Errhandler, newcomm abi.Ptr[abi.Comm],
	constructor func() (engine.Comm, error),
) error {
	g, err := a.calls.Handlers.guardToBe(OfComm, uintptr(abi.CommNull), errhandler)
	if err != nil {
		return err
	}
	given := a.hints(info)
	a.worldStarted()
	if newcomm == 0 {
		a.note(NullArgument("the new communicator's address"))
	}
	if a.err != nil {
		return g.blame(a.err)
	}
	made, err := constructor()
	if err != nil {
		return g.blame(err)
	}
	session := a.calls.Groups.sessionOf(from)
	c := a.calls.Comms.adopt(made, g.handler, session, newcomm.Ref())
	if c != nil {
		c.hints = given
	}
	return nil
}

func (a *checker) worldStarted() {
	if !a.calls.Comms.worldStarted {
		a.fail(fault.New(abi.ErrOther, "the call needs the world of ranks, which has not been started").
			Fix("call ryk_init or ryk_session_init on every rank first"))
	}
}

// meet makes a communicator of some ranks of the world, which alone call it.
func (cs *Comms) meet(members group.Group, tag int) (engine.Comm, error) {
	return cs.world.Subset(members, tag)
}

// meetingTag turns a text into a tag for meet. It is in the upper half of the tags, away from the small ones
// that programs pass to ryk_comm_create_group.
func (cs *Comms) meetingTag(text string) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text))
	limit := cs.calls.traits.TagLimit
	return limit - int(hash.Sum32())%(limit/2)
}

// stringTag checks the text that tells concurrent constructors apart, and gives its tag.
func (a *checker) stringTag(stringtag abi.Text) int {
	text := stringtag.String()
	if len(text) >= abi.MaxStringtagLen {
		a.fail(fault.New(abi.ErrArg, "stringtag has %d characters", len(text)).
			Fix("pass at most %d", abi.MaxStringtagLen-1))
	}
	return a.calls.Comms.meetingTag(text)
}
