package collective

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine/local/transport"
)

func (c *Comm) gather(send datatype.Buffer, recv *datatype.Blocks, root int) error {
	l := c.lane
	switch {
	case l.Rank == root:
		return c.gatherAtRoot(send, recv)
	case fitOnBoard(send.Size(), 1):
		c.publishBlocks(send, send, send.Part(0, 0))
		return nil
	}
	c.announceMessages()
	c.messages().send(send, root)
	return c.finishMessages(nil)
}

func (c *Comm) gatherAtRoot(send datatype.Buffer, recv *datatype.Blocks) error {
	l := c.lane
	if sendersShouldWrite(recv.Largest(), l.Size) {
		return c.gatherFromWriters(send, recv)
	}
	l.Pass()
	first := c.copyOwn(send, recv.Block(l.Rank))
	l.AwaitAll()
	if fitOnBoard(recv.Size(), 1) {
		size := blockHeaderSize + recv.Size()
		row := l.Row(l.Round(), size)
		row.Prefetch(l.Rank+1, l.Size, 0, size)
		row.Prefetch(0, l.Rank, 0, size)
		l.ReadAhead(0, l.Size, size)
		if isArray(recv) && c.allSentLike(recv.Buffer) {
			gatherOthers(recv.Addr, l, row, blockHeaderSize, recv.Size())
			return first
		}
	}
	err := c.takeBlocks(recv)
	return c.finishMessages(cmp.Or(first, err))
}

func (c *Comm) takeBlocks(recv *datatype.Blocks) (first error) {
	for rank := range c.lane.Size {
		if rank != c.lane.Rank {
			err := c.takeBlock(rank, 0, 1, recv.Block(rank))
			first = cmp.Or(first, err)
		}
	}
	return first
}

// sendersShouldWrite holds if there is only one, or if their blocks spread over several of the kernel's locks on the
// root's pages. Writers that all share one are slower than a root that reads from them in turn.
func sendersShouldWrite(size, ranks int) bool {
	return size > transport.EagerLimit && (ranks == 2 || size*ranks >= 2*bytesUnderOneLock)
}

// gatherFromWriters has the senders of large blocks write them to the root's buffer, all at once, while the root
// copies its own. They have nothing else to do until their blocks have gone.
func (c *Comm) gatherFromWriters(send datatype.Buffer, recv *datatype.Blocks) error {
	l := c.lane
	l.Synchronize()
	taken := c.takeBlocks(recv)
	for _, receive := range c.exchange.pending {
		receive.LeaveToSender()
	}
	c.endpoint.Progress()
	own := c.copyOwn(send, recv.Block(l.Rank))
	return c.finishMessages(cmp.Or(own, taken))
}

// allSentLike tells whether every other rank has put a block on the board that fills the given one, and is of its type.
func (c *Comm) allSentLike(block datatype.Buffer) bool {
	slots := c.lane.Slots()
	wanted := blockHeader{bytes: int32(block.Size()), signature: block.Type.Code}
	for rank := range c.lane.Size {
		if rank != c.lane.Rank && *abi.Ptr[blockHeader](slots.Of(rank)).Ref() != wanted {
			return false
		}
	}
	return true
}

// gather as messages is one from each rank to the root.
func (x *exchange) gather(send datatype.Buffer, recv *datatype.Blocks, root int) {
	if x.rank != root {
		x.send(send, root)
		return
	}
	for rank := range x.size {
		if rank != root {
			x.receive(recv.Block(rank), rank)
		}
	}
	x.err = x.comm.copyOwn(send, recv.Block(root))
}
