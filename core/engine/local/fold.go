package local

import (
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// operands says where the inputs of a reduction lie: at the same offset in each rank's area for one round.
type operands struct {
	round        uint64
	size, offset int
	// own stands for this rank's area, if it did not publish this part.
	own []byte
}

// fold sets dst to the combination of ranks 0 to ranks-1, in that order. Every algorithm keeps to it,
// which is why the result does not depend on the algorithm. dst may be an operand only if there are two.
func (c *comm) fold(dst []byte, in operands, ranks int, combine reduce.Kernel) {
	if len(dst) == 0 {
		return
	}
	if in.size <= slotLimit && in.own == nil {
		foldSlots(dst, c.row(in.round)[:ranks], in.offset, combine)
		return
	}
	c.fetch(in.round, in.size, in.offset, len(dst))
	operand := func(rank, at int) []byte {
		if rank == c.rank && in.own != nil {
			return in.own[at:]
		}
		return c.area(rank, in.round, in.size)[in.offset+at:]
	}
	if ranks == 1 {
		copy(dst, operand(0, 0))
		return
	}
	for at := 0; at < len(dst); at += foldBlock {
		block := dst[at:min(at+foldBlock, len(dst))]
		combine(block, operand(0, at), operand(1, at))
		for rank := 2; rank < ranks; rank++ {
			combine(block, block, operand(rank, at))
		}
	}
}

// foldInto is fold with n bytes of a plain buffer as dst.
func (c *comm) foldInto(recv datatype.Buffer, offset, n int, in operands, ranks int, combine reduce.Kernel) {
	if recv.Device == nil {
		c.fold(recv.Run(offset, n), in, ranks, combine)
		return
	}
	result := c.engine.copyRoom(1)[:n]
	c.fold(result, in, ranks, combine)
	recv.Unpack(result, offset)
}

// view gives n bytes of a plain buffer, for a fold that follows at once.
func (c *comm) view(send datatype.Buffer, offset, n int) []byte {
	if send.Device == nil || n == 0 {
		return send.Run(offset, n)
	}
	bytes := c.engine.copyRoom(0)[:n]
	send.Pack(bytes, offset)
	return bytes
}

func (e *Engine) copyRoom(which int) []byte {
	if e.copies == nil {
		e.copies = new([2][stageSize]byte)
	}
	return e.copies[which][:]
}

// foldSlots is fold for a few bytes, where finding each operand would cost more than combining it.
func foldSlots(dst []byte, slots []slot, offset int, combine reduce.Kernel) {
	sofar := slots[0].payload[offset:]
	if len(slots) == 1 {
		copy(dst, sofar)
	}
	for i := 1; i < len(slots); i++ {
		combine(dst, sofar, slots[i].payload[offset:])
		sofar = dst
	}
}
