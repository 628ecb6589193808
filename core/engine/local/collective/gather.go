package collective

import (
	"cmp"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine/local/transport"
)

// In a gather or a scatter only the two ends of a block know its size. So whoever sends says in its slot how large its
// blocks are, and they follow on the board if they are small. Otherwise they are messages, and each is copied once.

// blockHeader starts such a slot.
type blockHeader struct {
	bytes     int32
	signature datatype.Signature
	// asMessages says that the blocks are not on the board.
	asMessages bool
}

const blockHeaderSize = int(unsafe.Sizeof(blockHeader{}))

// fitOnBoard tells whether two copies through the board beat one by the kernel, for the blocks that one rank sends.
func fitOnBoard(bytes, blocks int) bool {
	return bytes <= transport.EagerLimit && bytes*blocks <= largestBcastChunk
}

// publishBlocks publishes the blocks of two buffers, all of which are like the given one.
func (c *Comm) publishBlocks(like, first, second datatype.Buffer) {
	area := c.lane.Begin(blockHeaderSize + first.Size() + second.Size())[blockHeaderSize:]
	if first.Size() > 0 {
		first.Pack(area[:first.Size()], 0)
	}
	if second.Size() > 0 {
		second.Pack(area[first.Size():], 0)
	}
	header := blockHeader{bytes: int32(like.Size()), signature: like.Type.Signature(like.Size())}
	*(*blockHeader)(unsafe.Pointer(c.lane.Draft())) = header
	c.lane.Publish()
}

func (c *Comm) announceMessages() {
	header := blockHeader{asMessages: true}
	c.lane.PublishSmall(unsafe.Pointer(&header), blockHeaderSize)
}

// takeBlock copies one of the blocks that a rank has published, or posts a receive for it.
func (c *Comm) takeBlock(rank, block, blocks int, into datatype.Buffer) error {
	l := c.lane
	header := shared[blockHeader](c, rank)
	if header.asMessages {
		c.messages().receive(into, rank)
		return nil
	}
	size := int(header.bytes)
	area := l.Area(rank, l.Round(), blockHeaderSize+size*blocks)
	into.Unpack(area[blockHeaderSize+size*block:][:min(size, into.Size())], 0)
	return c.checkBlock(rank, size, header.signature, into)
}

func (c *Comm) checkBlock(rank, size int, sent datatype.Signature, into datatype.Buffer) error {
	switch {
	case size > into.Size():
		return transport.Truncated(rank, size, into)
	case size == into.Size() && sent == into.Type.Code:
		return nil
	}
	tooShort := c.checkShortBlock(rank, size, into)
	mistyped := c.endpoint.Checks.Types(rank, sent, size, into.Type)
	return cmp.Or(tooShort, mistyped)
}

// copyOwn is the root's block for itself.
func (c *Comm) copyOwn(from, into datatype.Buffer) error {
	if from.InPlace() || into.InPlace() {
		return nil
	}
	if from.Size() <= into.Size() {
		from.CopyTo(into)
	}
	return c.checkBlock(c.group.Rank(), from.Size(), from.Type.Signature(from.Size()), into)
}

// finishMessages completes those that a gather or a scatter has started, if any, and gives the first error.
func (c *Comm) finishMessages(earlier error) error {
	if len(c.exchange.pending) == 0 {
		return earlier
	}
	err := c.exchange.complete()
	return cmp.Or(earlier, err)
}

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

func (c *Comm) scatter(send *datatype.Blocks, recv datatype.Buffer, root int) error {
	l := c.lane
	if l.Rank == root {
		return c.scatterFromRoot(send, recv)
	}
	l.Pass()
	l.Await(root, root+1)
	// The root leaves out its own block.
	block := l.Rank
	if block > root {
		block--
	}
	err := c.takeBlock(root, block, l.Size-1, recv)
	return c.finishMessages(err)
}

func (c *Comm) scatterFromRoot(send *datatype.Blocks, recv datatype.Buffer) error {
	root := c.lane.Rank
	others := c.lane.Size - 1
	switch {
	case c.receiversShouldCopy(send):
		c.announceMessages()
		c.messages().offerBlocks(send)
	case send.Uniform() && fitOnBoard(send.Size(), others):
		before := send.Part(0, send.Count*root)
		after := send.Part(send.Count*(root+1), send.Count*(others-root))
		c.publishBlocks(send.Buffer, before, after)
	default:
		c.announceMessages()
		c.messages().sendBlocks(send)
	}
	err := c.copyOwn(send.Block(root), recv)
	return c.finishMessages(err)
}

// receiversShouldCopy tells whether a system call on each of them, all at once, beats the root's copying every block.
func (c *Comm) receiversShouldCopy(send *datatype.Blocks) bool {
	return c.lane.Size >= 4 && isArray(send) && send.Size() > 4*kib && c.endpoint.SingleCopy && !c.endpoint.Job.Crowded
}

// offerBlocks is sendBlocks, but leaves each block for its receiver to copy.
func (x *exchange) offerBlocks(send *datatype.Blocks) {
	for rank := range x.size {
		if rank != x.rank {
			r := x.channel.Offer(send.Block(rank), rank)
			x.pending = append(x.pending, r)
		}
	}
}

// sendBlocks sends each other rank its own. Large ones are all copied at once, by their receivers.
func (x *exchange) sendBlocks(send *datatype.Blocks) {
	for rank := range x.size {
		if rank != x.rank {
			x.send(send.Block(rank), rank)
		}
	}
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

// scatter as messages is one from the root to each rank.
func (x *exchange) scatter(send *datatype.Blocks, recv datatype.Buffer, root int) {
	if x.rank != root {
		x.receive(recv, root)
		return
	}
	x.sendBlocks(send)
	x.err = x.comm.copyOwn(send.Block(root), recv)
}
