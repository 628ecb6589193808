package mpi

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// staging says which of a collective's buffers the engine gets copies of. The check decides it, and each start makes
// the copies afresh.
type staging uint8

const (
	unstaged staging = iota
	// inputCopied is for an input that overlaps the output.
	inputCopied
	// operandsPacked is for a reduction whose buffers are not plain memory, or overlap with a shift.
	operandsPacked
)

// stage gives the call for the engine, and the step to take once that is complete.
func (c *collective) stage() (staged *engine.Collective, finish func()) {
	call := c.call
	if !call.Send.Uniform() && c.staging == inputCopied {
		copies, memory := copyBlocks(&call.Send)
		call.Send = copies
		return &call, memory.Release
	}
	input := call.Send.Part(0, c.inputs)
	if c.staging == inputCopied {
		copied := datatype.Snapshot(input)
		call.Send.Buffer = copied.As(call.Send.Count, call.Send.Type)
		return &call, copied.Release
	}
	output := call.Recv.Buffer
	in := packOperand(input, call.Op.Own)
	out := packOperand(output, call.Op.Own)
	call.Send.Buffer = in.plain.Part(0, call.Send.Count)
	call.Recv.Buffer = out.plain
	return &call, func() {
		out.elements.CopyTo(output)
		in.Release()
		out.Release()
	}
}

// copyBlocks copies the blocks of a v or w form, one after another. The result has the same form.
func copyBlocks(blocks *datatype.Blocks) (datatype.Blocks, *datatype.Spare) {
	count := len(blocks.Counts) + len(blocks.List)
	bytes := 0
	for rank := range count {
		bytes += blocks.Block(rank).Size()
	}
	memory := datatype.NewSpare(bytes)
	copies := datatype.Blocks{Buffer: memory.As(0, blocks.Type), Counts: blocks.Counts}
	offset := 0
	for rank := range count {
		block := blocks.Block(rank)
		block.Pack(memory.Bytes[offset:][:block.Size()], 0)
		if blocks.Counts != nil {
			copies.Displs = append(copies.Displs, offset/blocks.Type.Size)
		} else {
			copied := memory.Like(block)
			copied.Addr += abi.Addr(offset)
			copies.List = append(copies.List, copied)
		}
		offset += block.Size()
	}
	return copies, memory
}

// packedOperand is a copy of a buffer that has gaps. For a predefined operation it is an array of the base type.
type packedOperand struct {
	*datatype.Spare
	// elements sees the copy as that array, and plain as one plain element for each of the buffer's.
	elements, plain datatype.Buffer
}

func packOperand(buf datatype.Buffer, ownOp bool) packedOperand {
	base := buf.Type.Base
	if ownOp {
		base = datatype.Byte
	}
	each := buf.Type.Size / base.Size
	memory := datatype.NewSpare(buf.Count * each * base.Extent)
	packed := packedOperand{
		Spare:    memory,
		elements: memory.As(buf.Count*each, base),
		plain:    memory.As(buf.Count, datatype.Packed(each*base.Extent, base)),
	}
	buf.CopyTo(packed.elements)
	return packed
}
