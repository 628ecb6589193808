package mpi

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/engine"
	"rankyoke/core/mpi/hardware"
)

// These are the hints that guide a split.
const (
	resourceKey   = "mpi_hw_resource_type"
	processSetKey = "mpi_pset_name"
)

// A sharing says what the ranks of each new communicator have in common.
type sharing struct {
	// takesPart is false for a rank that stays out. It may give no other field.
	takesPart bool
	// byNode is for RYK_COMM_TYPE_SHARED, which has no hints.
	byNode bool
	// set is the name of a process set, or empty.
	set      string
	resource hardware.Resource
	// unguided asks for the largest resource that divides the ranks.
	unguided bool
}

// CommSplitType makes a communicator for each node, part of a node or process set.
func (cs *Comms) CommSplitType(comm abi.Comm, splitType, key int, info abi.Info, newcomm abi.Ptr[abi.Comm]) error {
	a := cs.calls.checkCollective(comm)
	parent := a.comm
	guide := a.hints(info)
	wanted := a.sharing(splitType, guide)
	c, err := a.newComm(newcomm.Ref(), func() (engine.Comm, error) {
		color, err := cs.colorFor(&wanted, parent.everyone())
		if err != nil {
			return nil, err
		}
		return parent.Split(color, key)
	})
	if c == nil || !wanted.unguided {
		return err
	}
	// MPI has the call say which resource it chose, in the info object that it was given.
	c.hints.set(resourceKey, wanted.resource.String())
	if info == abi.InfoNull {
		return nil
	}
	return cs.calls.host.InfoObjects.with(info, func(h *hints) error {
		h.merge(c.hints...)
		return nil
	})
}

// sharing reads a split's arguments. As MPI says, a rank stays out if its hints name nothing that is known.
func (a *checker) sharing(splitType int, guide hints) sharing {
	switch splitType {
	case abi.Undefined:
		return sharing{}
	case abi.CommTypeShared:
		return sharing{takesPart: true, byNode: true}
	case abi.CommTypeHwUnguided:
		return sharing{takesPart: true, unguided: true}
	case abi.CommTypeHwGuided, abi.CommTypeResourceGuided:
		if set, found := guide.get(processSetKey); found && splitType == abi.CommTypeResourceGuided {
			return sharing{takesPart: a.calls.Sessions.processSet(set) != nil, set: set}
		}
		name, _ := guide.get(resourceKey)
		resource, known := hardware.Parse(name)
		return sharing{takesPart: known, resource: resource}
	}
	a.fail(fault.New(abi.ErrArg, "split_type is %d", splitType).
		Fix("pass a constant such as RYK_COMM_TYPE_SHARED, or RYK_UNDEFINED to stay out"))
	return sharing{}
}

// colorFor is collective. The color is the lowest world rank among the ranks that share what is wanted.
// For an unguided split it also fills in the resource.
func (cs *Comms) colorFor(wanted *sharing, everyone engine.Comm) (int, error) {
	// Ranks that stay out cannot know what the others want, so every split starts with the same call.
	node, err := everyone.SplitByNode(wanted.takesPart, cs.world.rank)
	if err != nil || node == nil {
		return abi.Undefined, err
	}
	defer node.Free()
	if wanted.byNode {
		return int(node.Members()[0]), nil
	}
	// The ranks' hints may differ, so they have no say in which collectives are called.
	places, err := engine.Share(node, ownPlace())
	if err != nil {
		return abi.Undefined, err
	}
	switch {
	case strings.EqualFold(wanted.set, worldSet):
		return 0, nil
	case strings.EqualFold(wanted.set, selfSet):
		return cs.world.rank, nil
	case wanted.unguided && node.Size() < everyone.Size():
		wanted.resource = hardware.Machine
	case wanted.unguided:
		resource, found := hardware.LargestThatDivides(places)
		if !found {
			return abi.Undefined, nil
		}
		wanted.resource = resource
	}
	own := places[node.Rank()][wanted.resource]
	if own == hardware.Several {
		return abi.Undefined, nil
	}
	first := slices.IndexFunc(places, func(p hardware.Place) bool { return p[wanted.resource] == own })
	return int(node.Members()[first]), nil
}

func ownPlace() hardware.Place {
	root := os.DirFS("/")
	return hardware.Locate(root, hardware.AllowedCPUs(root))
}

// GetHwResourceInfo tells, for each kind of resource, whether this rank is confined to one of them.
func (cs *Comms) GetHwResourceInfo(info abi.Ptr[abi.Info]) error {
	var resources hints
	for resource, instance := range ownPlace() {
		resources.set(hardware.Resource(resource).String(), strconv.FormatBool(instance != hardware.Several))
	}
	return cs.calls.Infos.newInfo(nil, resources, info)
}
