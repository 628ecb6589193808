package local

import (
	"cmp"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
)

// In a gather or a scatter only the two ends of a block know its size. So whoever sends says in its slot how large its blocks are,
// and they follow on the board if they are small. Otherwise they are messages, and each is copied once.

// parcel is the first word of such a slot.
type parcel struct {
	bytes     int32 // or byMessage
	signature datatype.Signature
}

const (
	parcelSize = int(unsafe.Sizeof(parcel{}))
	byMessage  = -1
)

// sendParcel publishes so many blocks, which must be alike, passing over this rank's own. It tells whether they fitted.
func (c *comm) sendParcel(first datatype.Buffer, own, blocks int) bool {
	size := first.Size()
	if parcelByMessages(size, blocks) {
		c.declineParcel()
		return false
	}
	area := c.begin(parcelSize + size*blocks)[parcelSize:]
	if own > 0 {
		first.Part(0, first.Count*own).Pack(area[:own*size], 0)
	}
	if own < blocks {
		first.Part(first.Count*(own+1), first.Count*(blocks-own)).Pack(area[own*size:], 0)
	}
	*(*parcel)(unsafe.Pointer(&c.staged.payload)) = parcel{int32(size), first.Type.Signature(size)}
	c.publish()
	return true
}

func (c *comm) declineParcel() {
	*(*parcel)(unsafe.Pointer(&c.begin(parcelSize)[0])) = parcel{bytes: byMessage}
	c.publish()
}

// openParcel takes one of a rank's blocks, or posts a receive for it.
func (c *comm) openParcel(rank, block, blocks int, into datatype.Buffer) error {
	p := *(*parcel)(unsafe.Pointer(&c.row(c.round)[rank].payload))
	if p.bytes == byMessage {
		c.blocking.post(into, rank)
		return nil
	}
	size := int(p.bytes)
	into.Unpack(c.area(rank, c.round, parcelSize+size*blocks)[parcelSize+size*block:][:min(size, into.Size())], 0)
	return c.judgeBlock(rank, size, p.signature, into)
}

func (c *comm) judgeBlock(rank, size int, sent datatype.Signature, into datatype.Buffer) error {
	switch {
	case size > into.Size():
		return truncated(rank, "", size, into)
	case size == into.Size() && sent == into.Type.Code:
		return nil
	}
	return cmp.Or(c.shortBlock(rank, size, into), c.engine.options.Checks.Types(rank, sent, size, into.Type))
}

// copyOwn is the root's block for itself.
func (c *comm) copyOwn(from, into datatype.Buffer) error {
	if from.InPlace() || into.InPlace() {
		return nil
	}
	if from.Size() <= into.Size() {
		from.CopyTo(into)
	}
	return c.judgeBlock(c.rank, from.Size(), from.Type.Signature(from.Size()), into)
}

func (c *comm) gather(send datatype.Buffer, recv *datatype.Blocks, root int) (err error) {
	if c.rank != root {
		if c.sendParcel(send, 1, 1) {
			return nil
		}
		c.blocking.dispatch(send, root)
		return c.blocking.complete()
	}
	c.pass()
	err = c.copyOwn(send, recv.Block(root))
	c.collect(parcelSize + recv.Size())
	c.fetch(c.round, min(parcelSize+recv.Size(), stageSize), 0, parcelSize+recv.Size())
	for rank := range c.size {
		if rank != root {
			err = cmp.Or(err, c.openParcel(rank, 0, 1, recv.Block(rank)))
		}
	}
	return cmp.Or(err, c.blocking.complete())
}

func (c *comm) scatter(send *datatype.Blocks, recv datatype.Buffer, root int) error {
	if c.rank != root {
		c.pass()
		c.await(root, root+1)
		return cmp.Or(c.openParcel(root, c.rank-int(abi.Flag(c.rank > root)), c.size-1, recv), c.blocking.complete())
	}
	if !send.Uniform() {
		c.declineParcel()
	}
	if !send.Uniform() || !c.sendParcel(send.Buffer, root, c.size-1) {
		for rank := range c.size {
			if rank != root {
				c.blocking.dispatch(send.Block(rank), rank)
			}
		}
	}
	return cmp.Or(c.copyOwn(send.Block(root), recv), c.blocking.complete())
}

// gather as messages is one from each rank to the root.
func (x *exchange) gather(send datatype.Buffer, recv *datatype.Blocks, root int) {
	if x.comm.rank != root {
		x.dispatch(send, root)
		return
	}
	for rank := range x.comm.size {
		if rank != root {
			x.post(recv.Block(rank), rank)
		}
	}
	x.err = x.comm.copyOwn(send, recv.Block(root))
}

// scatter as messages is one from the root to each rank. Large ones are all copied at once, by their receivers.
func (x *exchange) scatter(send *datatype.Blocks, recv datatype.Buffer, root int) {
	if x.comm.rank != root {
		x.post(recv, root)
		return
	}
	for rank := range x.comm.size {
		if rank != root {
			x.dispatch(send.Block(rank), rank)
		}
	}
	x.err = x.comm.copyOwn(send.Block(root), recv)
}
