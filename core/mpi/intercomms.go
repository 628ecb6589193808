package mpi

import (
	"fmt"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/group"
	"rankyoke/core/mpi/intercomm"
)

// An intercommunicator is made in two steps. Each group's leader learns who is in the other group, and tells its own.
// Then the ranks of both groups meet on the world.

// introduction is what a leader tells its group. It carries the leader's mistake too, so that nobody is left waiting.
type introduction struct {
	Remote group.Group
	// Tag is the one with which the groups meet.
	Tag     int
	Mistake *fault.Error
}

// introduceIf gives the introduction of a leader whose checks have passed, and otherwise the fault.
func introduceIf(err error, remote group.Group, tag int) introduction {
	if err != nil {
		return introduction{Mistake: fault.From(err)}
	}
	return introduction{Remote: remote, Tag: tag}
}

// join is collective over both groups. The introduction is read on each group's leader alone.
func (cs *Comms) join(local engine.Comm, leader int, told introduction) (engine.Comm, error) {
	if err := engine.BcastValue(local, &told, leader); err != nil {
		return nil, err
	}
	if told.Mistake != nil {
		return nil, told.Mistake
	}
	if shared := told.Remote.Intersection(local.Members()); len(shared) > 0 {
		return nil, overlappingGroups(shared[0])
	}
	members, firstSize := intercomm.Arrange(local.Members(), told.Remote)
	both, err := cs.meet(members, told.Tag)
	if err != nil {
		return nil, err
	}
	return intercomm.New(both, firstSize), nil
}

func overlappingGroups(member int32) *fault.Error {
	return fault.New(abi.ErrComm, "world rank %d is in both the local and the remote group", member).
		Fix("join two groups that share no rank, and name a remote_leader that is in the other one")
}

// IntercommCreate joins two intracommunicators, whose leaders share a third communicator.
func (cs *Comms) IntercommCreate(localComm abi.Comm, localLeader int, peerComm abi.Comm, remoteLeader, tag int,
	newintercomm abi.Ptr[abi.Comm],
) error {
	a := cs.calls.checkCollective(localComm)
	local := a.comm
	a.intra()
	a.member("local_leader", localLeader)
	a.worldStarted()
	_, err := a.newComm(newintercomm.Ref(), func() (engine.Comm, error) {
		var told introduction
		if local.rank == localLeader {
			told = cs.askRemoteLeader(groupOf(local), peerComm, remoteLeader, tag)
		}
		return cs.join(local.Comm, localLeader, told)
	})
	return err
}

// askRemoteLeader trades groups with the other leader.
func (cs *Comms) askRemoteLeader(local group.Group, peerComm abi.Comm, remoteLeader, tag int) introduction {
	a := cs.calls.check(peerComm)
	if a.err != nil {
		return introduceIf(fmt.Errorf("peer_%w", a.err), nil, 0)
	}
	if uint(remoteLeader) >= uint(a.comm.peers) {
		a.fail(a.comm.outside(abi.ErrRank, "remote_leader", remoteLeader, ", counted in peer_comm"))
	}
	a.tag("tag", tag, false)
	if a.err != nil {
		return introduceIf(a.err, nil, 0)
	}
	peers := a.comm.everyone()
	if inter, ok := a.comm.Comm.(*intercomm.Comm); ok {
		remoteLeader = inter.InBoth(remoteLeader)
	}
	if member := peers.Members()[remoteLeader]; local.Has(int(member)) {
		return introduceIf(overlappingGroups(member), nil, 0)
	}
	remote, meetingTag, err := cs.tradeGroups(peers, remoteLeader, tag, local)
	return introduceIf(err, remote, meetingTag)
}

// tradeGroups gives the leaders a communicator of their own, so that no receive of the program's can take the groups.
func (cs *Comms) tradeGroups(peers engine.Comm, other, tag int, local group.Group) (group.Group, int, error) {
	leaders := []int32{int32(min(peers.Rank(), other)), int32(max(peers.Rank(), other))}
	pair, err := peers.Subset(leaders, tag)
	if err != nil {
		return nil, 0, err
	}
	defer pair.Free()
	// The first leader's rank and count tell this meeting from those that other threads are holding.
	cs.meetings++
	own := append([]int32{cs.meetings}, local...)
	got, err := engine.Trade(pair, [][]int32{own, own})
	if err != nil {
		return nil, 0, err
	}
	meetingTag := cs.meetingTag(fmt.Sprint(pair.Members()[0], got[0][0]))
	return got[1-pair.Rank()][1:], meetingTag, nil
}

// IntercommCreateFromGroups joins two groups that need share no communicator.
func (cs *Comms) IntercommCreateFromGroups(localGroup abi.Group, localLeader int, remoteGroup abi.Group,
	remoteLeader int, stringtag abi.Text, info abi.Info, errhandler abi.Errhandler, newintercomm abi.Ptr[abi.Comm],
) error {
	a := cs.calls.checker()
	members := a.group("local_group", localGroup)
	tag := a.stringTag(stringtag)
	return a.newOrphan(localGroup, info, errhandler, newintercomm, func() (engine.Comm, error) {
		if !members.Has(cs.world.rank) || remoteGroup == abi.GroupEmpty {
			return nil, nil
		}
		if err := members.Check(int32(localLeader)); err != nil {
			return nil, fmt.Errorf("local_leader: %w", err)
		}
		local, err := cs.meet(members, tag)
		if err != nil {
			return nil, err
		}
		defer local.Free()
		var told introduction
		if local.Rank() == localLeader {
			told = cs.introduceGroup(remoteGroup, remoteLeader, tag)
		}
		return cs.join(local, localLeader, told)
	})
}

// introduceGroup checks the arguments that MPI reads on the leader alone.
func (cs *Comms) introduceGroup(remoteGroup abi.Group, remoteLeader, tag int) introduction {
	a := cs.calls.checker()
	remote := a.group("remote_group", remoteGroup)
	if err := remote.Check(int32(remoteLeader)); err != nil {
		a.note(fmt.Errorf("remote_leader: %w", err))
	}
	return introduceIf(a.err, remote, tag)
}

// inter refuses an intracommunicator.
func (a *checker) inter() {
	if !a.comm.isInter() {
		a.fail(fault.New(abi.ErrComm, "%s is not an intercommunicator", a.comm.title()).
			Fix("pass a result of ryk_intercomm_create; ryk_comm_test_inter tells which kind a communicator is"))
	}
}

// IntercommMerge makes one group of the two. The group that passes a true high comes second.
func (cs *Comms) IntercommMerge(comm abi.Comm, high int, newintracomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.checkCollective(comm)
	parent := a.comm
	a.inter()
	key := int(abi.Flag(high != 0))
	_, err := a.newComm(newintracomm.Ref(), func() (engine.Comm, error) { return parent.everyone().Split(0, key) })
	return err
}

// CommTestInter tells whether a communicator has two groups.
func (cs *Comms) CommTestInter(comm abi.Comm, flag abi.Ptr[int32]) error {
	a := cs.calls.check(comm)
	return give(a.err, flag, abi.Flag(a.comm.isInter()))
}

// CommRemoteSize gives the size of the other group.
func (cs *Comms) CommRemoteSize(comm abi.Comm, size abi.Ptr[int32]) error {
	a := cs.calls.check(comm)
	a.inter()
	return give(a.err, size, int32(a.comm.peers))
}

// CommRemoteGroup gives the other group.
func (cs *Comms) CommRemoteGroup(comm abi.Comm, newgroup abi.Ptr[abi.Group]) error {
	a := cs.calls.check(comm)
	a.inter()
	return a.newGroup(a.comm.remote, newgroup)
}
