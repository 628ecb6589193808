package local

import (
	"cmp"
	"runtime"
	"slices"

	"rankyoke/core/datatype"
	"rankyoke/core/engine"
)

// comm implements engine.Comm.
type comm struct {
	engine  *Engine
	members []int32 // world ranks
	rank    int
	size    int
	// context is the offset of the communicator's board. Offsets are never reused, so it is unique.
	context uint64
	board
}

func (e *Engine) newComm(members []int32, rank int, context uint64) *comm {
	return &comm{engine: e, members: members, rank: rank, size: len(members), context: context}
}

func (c *comm) Rank() int { return c.rank }
func (c *comm) Size() int { return c.size }

func (c *comm) Send(buf datatype.Buffer, dest, tag int) error {
	if r := c.startSend(buf, dest, tag, c.context); r != nil {
		_, err := r.Wait()
		return err
	}
	return nil
}

func (c *comm) Isend(buf datatype.Buffer, dest, tag int) engine.Request {
	if r := c.startSend(buf, dest, tag, c.context); r != nil {
		return r
	}
	return sent{}
}

func (c *comm) Irecv(buf datatype.Buffer, source, tag int) engine.Request {
	return c.startReceive(buf, source, tag, c.context)
}

// startSend returns nil if the message has already gone.
func (c *comm) startSend(buf datatype.Buffer, dest, tag int, context uint64) *request {
	e := c.engine
	o := e.outbox(int(c.members[dest]))
	to := envelope{context, int32(c.rank), int32(tag)}
	if o.sendInline(buf, to) {
		return nil
	}
	r := e.newRequest(buf, to)
	r.size = buf.Size()
	if r.size <= eagerLimit && o.spend(r.size) {
		e.submit(o, r, eagerFrame)
	} else {
		e.submit(o, r, offerFrame)
	}
	return r
}

func (c *comm) startReceive(buf datatype.Buffer, source, tag int, context uint64) *request {
	e := c.engine
	r := e.newRequest(buf, envelope{context, int32(source), int32(tag)})
	if m := e.matcher.takeMessage(r.envelope); m != nil {
		e.claim(r, m)
	} else {
		e.matcher.addReceive(r)
	}
	return r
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

	var reserved uint64
	me := slices.Index(ranks, int32(c.rank))
	if me == 0 {
		reserved = c.engine.reserveBoard(len(ranks))
	}
	boards := share(c, reserved)
	if color < 0 {
		return nil, nil
	}
	context := boards[ranks[0]]
	for i, rank := range ranks {
		ranks[i] = c.members[rank]
	}
	return c.engine.newComm(ranks, me, context), nil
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
	c.allgather(splitCall, blocks.Block(c.rank), &blocks)
	return all
}
