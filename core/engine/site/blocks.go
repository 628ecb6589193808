package site

import (
	"slices"

	"rankyoke/core/data/datatype"
)

// addBuffer adds an address, a count and a type. The buffer may be in place, or one that MPI ignores on this rank.
func (f *forwarding) addBuffer(buf datatype.Buffer) {
	e := f.engine
	switch {
	case buf.InPlace():
		f.add(e.InPlace, 0, e.byteType)
	case buf.Type == nil:
		f.add(int(buf.Addr), 0, e.byteType)
	default:
		count, t := e.describe(buf)
		f.add(int(buf.Addr), count, t)
	}
}

// addVarying adds an address, counts, displacements and a type. Blocks that lie too far apart for 32 bits are
// copied together. They then fit, because the large ones have gone by the bypass.
func (f *forwarding) addVarying(blocks *datatype.Blocks, u use) {
	e := f.engine
	if blocks.Counts == nil {
		f.add(int(blocks.Addr), 0, 0, e.byteType)
		return
	}
	near := *blocks
	if !e.withinReach(blocks) {
		near = f.stage(blocks, len(blocks.Counts), u)
	}
	counts := make([]int32, len(near.Counts))
	displs := make([]int32, len(near.Counts))
	for rank := range counts {
		if near.Block(rank).Size() > 0 {
			counts[rank] = int32(near.Counts[rank])
			displs[rank] = int32(near.Displs[rank])
		}
	}
	pin := f.pinner()
	f.add(int(near.Addr), lend(pin, counts), lend(pin, displs), e.twin(near.Type))
}

// withinReach tells whether the displacements of all the blocks that are not empty fit the site's integers.
func (e *Engine) withinReach(blocks *datatype.Blocks) bool {
	for rank, displacement := range blocks.Displs {
		if blocks.Counts[rank] > 0 && max(displacement, -displacement) > e.countLimit {
			return false
		}
	}
	return true
}

// inBytes describes blocks of a plain type by counts and displacements in bytes.
func inBytes(blocks *datatype.Blocks) datatype.Blocks {
	bytes := datatype.Blocks{Buffer: datatype.Buffer{Addr: blocks.Addr, Type: datatype.Byte, Device: blocks.Device}}
	for rank, count := range blocks.Counts {
		bytes.Counts = append(bytes.Counts, count*blocks.Type.Size)
		bytes.Displs = append(bytes.Displs, blocks.Displs[rank]*blocks.Type.Extent)
	}
	return bytes
}

// addList adds the arguments of MPI_Alltoallw for one side. Each block's distance from the base goes into a type,
// since displacements have 32 bits.
func (f *forwarding) addList(blocks []datatype.Buffer, base int) {
	e := f.engine
	b := &builder{engine: e}
	f.then(b.release)
	counts := make([]int32, f.comm.size)
	types := slices.Repeat([]int{e.byteType}, f.comm.size)
	for rank, block := range blocks {
		count, t := e.describe(block)
		if count == 0 {
			continue
		}
		counts[rank] = 1
		types[rank] = b.List(1, func(int) (int, int, int) { return t, count, int(block.Addr) - base })
		e.change(typeCommit, types[rank])
	}
	pin := f.pinner()
	f.add(base, lend(pin, counts), lend(pin, make([]int32, f.comm.size)), e.lendHandles(pin, types))
}
