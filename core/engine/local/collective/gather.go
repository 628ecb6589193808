package collective

import (
	"cmp"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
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
	l.Pass()
	first := c.copyOwn(send, recv.Block(l.Rank))
	l.AwaitAll()
	if fitOnBoard(recv.Size(), 1) {
		size := blockHeaderSize + recv.Size()
		row := l.Row(l.Round(), size)
		l.PrefetchOthers(row, l.Size, 0, size)
		l.ReadAhead(0, l.Size, size)
		if isArray(recv) && c.allSentLike(recv.Buffer) {
			gatherOthers(recv.Addr, l, row, blockHeaderSize, recv.Size())
			return first
		}
	}
	for rank := range l.Size {
		if rank != l.Rank {
			err := c.takeBlock(rank, 0, 1, recv.Block(rank))
			first = cmp.Or(first, err)
		}
	}
	return c.finishMessages(first)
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
