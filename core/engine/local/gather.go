package local

import (
	"cmp"

	"rankyoke/core/datatype"
)

// Gather is one message from each rank to the root, because only those two know its size.
func (c *comm) Gather(send datatype.Buffer, recv datatype.Blocks, root int) error {
	if c.rank == root {
		for rank := range c.size {
			if rank != root || !send.InPlace() {
				c.post(recv.Block(rank), rank)
			}
		}
	}
	if !send.InPlace() {
		c.dispatch(send, root)
	}
	return c.complete()
}

// Scatter is one message from the root to each rank. Large ones are all copied at once, by their receivers.
func (c *comm) Scatter(send datatype.Blocks, recv datatype.Buffer, root int) error {
	if !recv.InPlace() {
		c.post(recv, root)
	}
	if c.rank == root {
		for rank := range c.size {
			if rank != root || !recv.InPlace() {
				c.dispatch(send.Block(rank), rank)
			}
		}
	}
	return c.complete()
}

// post, dispatch and complete run a collective as messages that no receive of the user's can match.

func (c *comm) post(buf datatype.Buffer, source int) {
	c.engine.pending = append(c.engine.pending, c.startReceive(buf, source, 0, c.context|collectiveContext))
}

func (c *comm) dispatch(buf datatype.Buffer, dest int) {
	if r := c.startSend(buf, dest, 0, c.context|collectiveContext); r != nil {
		c.engine.pending = append(c.engine.pending, r)
	}
}

func (c *comm) complete() (first error) {
	for _, r := range c.engine.pending {
		_, err := r.Wait()
		first = cmp.Or(first, err)
	}
	c.engine.pending = c.engine.pending[:0]
	return first
}
