package site

import (
	"slices"

	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// An MPI older than 4.0 takes counts and displacements of 32 bits. Larger ones are served in three ways,
// none of which costs an ordinary call a message:
//
//   - A long buffer is one element of a long type.
//   - A long reduction is several short ones.
//   - In a collective with counts, only the two ends of a block know its size, so the ranks cannot agree on another
//     algorithm. A large block therefore travels as a message of its own, and the collective carries the rest.

// runs keeps the types that stand for long buffers. A type stays for a while after its use, which covers the call
// for which it was made, and the site's MPI keeps what an operation under way needs.
type runs struct{ newer, older map[run]*datatype.Type }

type run struct {
	count   int
	element *datatype.Type
}

func (r *runs) of(count int, element *datatype.Type) *datatype.Type {
	const kept = 64
	key := run{count: count, element: element}
	if t := r.newer[key]; t != nil {
		return t
	}
	t, err := datatype.Contiguous(count, element)
	if err != nil {
		fault.Raise(err)
	}
	if r.newer == nil || len(r.newer) == kept {
		r.older = r.newer
		r.newer = map[run]*datatype.Type{}
	}
	r.newer[key] = t
	return t
}

// reduceInParts cuts a reduction into calls that every rank makes alike.
func (c *comm) reduceInParts(call *engine.Collective, nonblocking bool) engine.Request {
	if call.Kind == engine.ReduceScatter {
		return c.reduceEachBlock(call, nonblocking)
	}
	var parts engine.All
	for done := 0; done < call.Send.Count; done += c.engine.countLimit {
		count := min(c.engine.countLimit, call.Send.Count-done)
		part := *call
		part.Send.Buffer = call.Send.Part(done, count)
		if call.Recv.Type != nil {
			part.Recv.Buffer = call.Recv.Part(done, count)
		}
		parts = append(parts, c.forward(&part, nonblocking))
	}
	return parts
}

// reduceEachBlock makes a reduction to each rank. The result waits in a copy, since it may overwrite the operands.
func (c *comm) reduceEachBlock(call *engine.Collective, nonblocking bool) engine.Request {
	own := call.Send.Block(c.rank)
	memory := datatype.NewSpare(own.Size())
	result := memory.As(own.Count, own.Type)
	var parts engine.All
	for root := range c.size {
		part := engine.Collective{Kind: engine.Reduce, Root: root, Op: call.Op}
		part.Send.Buffer = call.Send.Block(root)
		if root == c.rank {
			part.Recv.Buffer = result
		}
		parts = append(parts, c.begin(&part, nonblocking))
	}
	into := call.Recv.Buffer
	return engine.After(parts, func() {
		result.CopyTo(into)
		memory.Release()
	})
}

// isLarge tells whether a block could overflow the displacements if every rank had one like it.
func (c *comm) isLarge(bytes int) bool { return bytes > c.engine.countLimit/c.size }

func hasCounts(call *engine.Collective) bool {
	if call.Kind == engine.Gather || call.Kind == engine.Scatter {
		return call.Varying
	}
	return (call.Kind == engine.Allgather || call.Kind == engine.Alltoall) && call.Recv.Counts != nil
}

func (c *comm) hasLargeBlocks(call *engine.Collective) bool {
	if !hasCounts(call) {
		return false
	}
	if call.Kind == engine.Allgather {
		// Every rank knows every size, and so whether they fit together.
		total := 0
		for _, count := range call.Recv.Counts {
			total += count * call.Recv.Type.Size
		}
		return total > c.engine.countLimit
	}
	large := func(b *datatype.Blocks) bool { return b.Type != nil && c.isLarge(b.Largest()) }
	return large(&call.Send) || large(&call.Recv)
}

// detour is the messages that take the place of a collective's large blocks.
type detour struct {
	*comm
	requests engine.All
}

func (d *detour) send(block datatype.Buffer, to int) {
	d.requests = append(d.requests, d.IsendAside(block, to, largeBlocks))
}

func (d *detour) sendCopy(block datatype.Buffer, to int) {
	start := func(copied datatype.Buffer) engine.Request { return d.IsendAside(copied, to, largeBlocks) }
	d.requests = append(d.requests, sendCopy(block, start))
}

func (d *detour) receive(block datatype.Buffer, from int) {
	d.requests = append(d.requests, d.IrecvAside(block, from, largeBlocks))
}

// each moves every large block, and returns the blocks with those emptied.
// If ownStays, this rank's own block is in place, and needs no moving.
func (d *detour) each(blocks datatype.Blocks, ownStays bool, move func(datatype.Buffer, int)) datatype.Blocks {
	counts := slices.Clone(blocks.Counts)
	for rank := range counts {
		block := blocks.Block(rank)
		if !d.isLarge(block.Size()) {
			continue
		}
		counts[rank] = 0
		if rank != d.rank || !ownStays {
			move(block, rank)
		}
	}
	blocks.Counts = counts
	return blocks
}

// one is each for the single block that a rank has for the root.
func (d *detour) one(block datatype.Blocks, root int, move func(datatype.Buffer, int)) datatype.Blocks {
	if !block.InPlace() && d.isLarge(block.Size()) {
		move(block.Buffer, root)
		block.Count = 0
	}
	return block
}

// bypassLargeBlocks starts the messages first, so that they move while a blocking collective carries the rest.
func (c *comm) bypassLargeBlocks(call *engine.Collective, nonblocking bool) engine.Request {
	d := &detour{comm: c}
	rest := *call
	inPlace := call.Send.InPlace()
	switch {
	case call.Kind == engine.Gather:
		rest.Recv = d.each(call.Recv, inPlace, d.receive)
		rest.Send = d.one(call.Send, call.Root, d.send)
	case call.Kind == engine.Scatter:
		rest.Recv = d.one(call.Recv, call.Root, d.receive)
		rest.Send = d.each(call.Send, call.Recv.InPlace(), d.send)
	case call.Kind == engine.Allgather:
		return c.broadcastEachBlock(call, nonblocking)
	case inPlace:
		d.each(call.Recv, true, d.sendCopy)
		rest.Recv = d.each(call.Recv, true, d.receive)
	default:
		rest.Recv = d.each(call.Recv, false, d.receive)
		rest.Send = d.each(call.Send, false, d.send)
	}
	return append(d.requests, c.forward(&rest, nonblocking))
}

// broadcastEachBlock is an allgather whose blocks are too large together.
func (c *comm) broadcastEachBlock(call *engine.Collective, nonblocking bool) engine.Request {
	if !call.Send.InPlace() {
		call.Send.CopyTo(call.Recv.Block(c.rank))
	}
	var parts engine.All
	for root := range c.size {
		part := engine.Collective{Kind: engine.Bcast, Root: root}
		part.Recv.Buffer = call.Recv.Block(root)
		parts = append(parts, c.forward(&part, nonblocking))
	}
	return parts
}
