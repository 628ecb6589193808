package collective

import (
	"cmp"
	"unsafe"

	"rankyoke/core/data/datatype"
	"rankyoke/core/engine/local/transport"
)

// In a gather or a scatter only the two ends of a block know its size. So whoever sends says in its slot how large its
// blocks are, and they follow on the board if they are small. Otherwise they are messages.

// blockHeader starts such a slot.
type blockHeader struct {
	bytes     int32
	signature datatype.Signature
	// asMessages says that the blocks are not on the board.
	asMessages bool
}

const blockHeaderSize = int(unsafe.Sizeof(blockHeader{}))

// fitOnBoard tells whether the board beats messages, for the blocks that one rank sends. A larger message is read
// while its rest is being written.
func fitOnBoard(bytes, blocks int) bool {
	return bytes <= 8*kib && bytes*blocks <= 64*kib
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
	c.lane.Demote()
	c.lane.ClaimAhead()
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
