package collective

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine/local/transport"
)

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
	if c.scattersOnBoard(send) {
		before := send.Part(0, send.Count*root)
		after := send.Part(send.Count*(root+1), send.Count*(others-root))
		c.publishBlocks(send.Buffer, before, after)
		return c.copyOwn(send.Block(root), recv)
	}
	c.announceMessages()
	if c.canDeal(send) {
		c.dealBlocks(send)
	} else {
		c.messages().sendBlocks(send)
	}
	err := c.copyOwn(send.Block(root), recv)
	return c.finishMessages(err)
}

// scattersOnBoard is false if the blocks take so long to write that the first receiver should not wait for the last.
func (c *Comm) scattersOnBoard(send *datatype.Blocks) bool {
	others := c.lane.Size - 1
	if !send.Uniform() || !fitOnBoard(send.Size(), others) {
		return false
	}
	return others < 3 || c.endpoint.Job.Crowded || send.Size() <= 1*kib || send.Size()*others <= 8*kib
}

// The kernel takes one lock for all the pages in a stretch of the root's memory. So receivers that read neighbouring
// blocks at once are slower than if they took turns, unless the blocks are so large that few of them share a lock.
const (
	bytesUnderOneLock = 2 << 20
	concurrentReaders = 3
	largestDealt      = 128 * kib
	// A smaller block is not worth a system call.
	leastDealt = 3 * kib
)

func (c *Comm) canDeal(send *datatype.Blocks) bool {
	return c.lane.Size >= 4 && isArray(send) && send.Size() >= leastDealt && send.Size() <= largestDealt &&
		c.endpoint.SingleCopy && !c.endpoint.Job.Crowded
}

// dealBlocks keeps a few receivers reading their own blocks, while the root copies for the others if it can.
// It waits only for ranks that are in the call, so one that is late holds up nobody else.
func (c *Comm) dealBlocks(send *datatype.Blocks) {
	l := c.lane
	x := c.messages()
	var reading [concurrentReaders]*transport.Request
	oldest := 0
	l.PrefetchSlots()
	for i := 1; i < l.Size; i++ {
		rank := rotated(l.Rank, i, l.Size)
		block := send.Block(rank)
		if !l.HasEntered(rank) || !c.hasBeenRead(reading[oldest], block.Size()) {
			x.send(block, rank)
			continue
		}
		reading[oldest] = x.channel.Offer(block, rank)
		x.pending = append(x.pending, reading[oldest])
		oldest = (oldest + 1) % concurrentReaders
	}
}

// hasBeenRead waits for an offer, which may be nil, unless the root could send a block of that size meanwhile.
func (c *Comm) hasBeenRead(offer *transport.Request, size int) bool {
	switch {
	case offer == nil:
		return true
	case size > transport.EagerLimit:
		offer.Await()
	default:
		c.endpoint.Progress()
	}
	return offer.Done()
}

// sendBlocks sends each other rank its own. Large ones are all copied at once, by their receivers.
func (x *exchange) sendBlocks(send *datatype.Blocks) {
	for rank := range x.size {
		if rank != x.rank {
			x.send(send.Block(rank), rank)
		}
	}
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
