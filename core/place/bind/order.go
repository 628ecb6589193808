package bind

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

// showInOrder serves RYK_BIND=order: a host's ranks all see one list, in which each finds its own unit at its local
// rank.
func (p *planner) showInOrder(ranks []int) error {
	for _, rank := range ranks {
		if err := p.showOwnInOrder(&p.plan.Ranks[rank], ranks); err != nil {
			return p.aboutRank(rank, err)
		}
	}
	return nil
}

const inOrder = "; its local rank is its device number"

func (p *planner) showOwnInOrder(at *Placement, ranks []int) (err error) {
	if at.group.Order && !at.Kept() && len(at.Units) > 0 {
		at.Shown, err = p.listFor(at, ranks)
		at.Reason += inOrder
	}
	return err
}

// listFor gives the units of a host's ranks as one of them sees them. Its own mask is never widened.
func (p *planner) listFor(at *Placement, ranks []int) (list []*gpu.Unit, err error) {
	for localRank, rank := range ranks {
		other := &p.plan.Ranks[rank]
		if len(other.Units) == 0 && localRank < at.LocalRank {
			return nil, fault.New(abi.ErrArg, "cannot find its GPU at its local rank, as RYK_BIND=order asks, "+
				"because local rank %d has none", localRank).Fix("put the ranks that have no GPU last")
		}
		for _, unit := range other.Units {
			here := at.group.placeOf(unit.UUID)
			if here == nil {
				return nil, fault.New(abi.ErrArg, "must see local rank %d's %v for RYK_BIND=order, but may not use it",
					localRank, unit).Fix(showEveryGPU)
			}
			list = append(list, here.unit)
		}
	}
	return list, nil
}

const showEveryGPU = "let every rank see all the node's GPUs, as with srun's --gpu-bind=none"
