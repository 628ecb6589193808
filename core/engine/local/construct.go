package local

import (
	"cmp"
	"runtime"
	"slices"

	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// In each constructor the new rank 0 reserves the board, and tells the others where it is.

func (c *comm) reserveIfFirst(rank, ranks int) uint64 {
	if rank != 0 {
		return 0
	}
	return c.engine.reserveBoard(ranks)
}

func (c *comm) Dup() (engine.Comm, error) {
	return c.engine.newComm(c.members, c.rank, share(c, c.reserveIfFirst(c.rank, c.size))[0]), nil
}

func (c *comm) StartDup() (engine.Comm, engine.Request) {
	made, pin := c.engine.newComm(c.members, c.rank, 0), new(runtime.Pinner)
	context := []uint64{c.reserveIfFirst(c.rank, c.size)}
	told := c.Start(&engine.Collective{Kind: engine.Bcast, Recv: datatype.Blocks{Buffer: datatype.Borrow(pin, context)}})
	return made, engine.After(told, func() {
		made.moveIn(context[0])
		pin.Unpin()
	})
}

func (c *comm) Subset(ranks []int32, tag int) (engine.Comm, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	me := slices.Index(ranks, int32(c.rank))
	context := []uint64{c.reserveIfFirst(me, len(ranks))}
	x, buf := exchange{comm: c, space: subsetSpace, tag: tag, description: engine.Plainly(engine.Construct)}, datatype.Borrow(&pin, context)
	if me > 0 {
		x.post(buf, int(ranks[0]))
	} else {
		for _, rank := range ranks[1:] {
			x.dispatch(buf, int(rank))
		}
	}
	err := x.complete()
	return c.part(ranks, me, context[0]), err
}

func (c *comm) part(ranks []int32, me int, context uint64) *comm {
	members := make([]int32, len(ranks))
	for i, rank := range ranks {
		members[i] = c.members[rank]
	}
	return c.engine.newComm(members, me, context)
}

func (c *comm) Split(color, key int) (engine.Comm, error) {
	type choice struct{ color, key int32 }
	choices := share(c, choice{int32(color), int32(key)})
	var ranks []int32
	for rank, other := range choices {
		if color >= 0 && int(other.color) == color {
			ranks = append(ranks, int32(rank))
		}
	}
	slices.SortStableFunc(ranks, func(a, b int32) int { return cmp.Compare(choices[a].key, choices[b].key) })

	me := slices.Index(ranks, int32(c.rank))
	boards := share(c, c.reserveIfFirst(me, len(ranks)))
	if color < 0 {
		return nil, nil
	}
	return c.part(ranks, me, boards[ranks[0]]), nil
}

func (c *comm) SplitByNode(takePart bool, key int) (engine.Comm, error) {
	if takePart {
		return c.Split(0, key)
	}
	return c.Split(-1, key)
}

// share gives every rank each rank's value.
func share[T any](c *comm, value T) []T {
	var pin runtime.Pinner
	defer pin.Unpin()
	all := make([]T, c.size)
	all[c.rank] = value
	blocks := datatype.Blocks{Buffer: datatype.Borrow(&pin, all)}
	blocks.Count /= c.size
	c.enter(engine.Plainly(engine.Construct))
	c.allgather(blocks.Block(c.rank), &blocks)
	return all
}
