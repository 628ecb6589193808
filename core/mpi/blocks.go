package mpi

import (
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
)

// layout is the arguments that describe a block for each peer, before they are checked.
type layout struct {
	form     form
	addr     abi.Addr
	datatype abi.Datatype
	count    int
	// The v forms have counts and displs in place of count. The w forms also have types, and their displs are in bytes.
	counts, displs abi.Counts
	types          abi.Ptr[abi.Datatype]
}

type form uint8

const (
	plainForm form = iota
	vForm
	wForm
)

func uniform(addr abi.Addr, count int, t abi.Datatype) layout {
	return layout{form: plainForm, addr: addr, datatype: t, count: count}
}

func varying(addr abi.Addr, counts, displs abi.Counts, t abi.Datatype) layout {
	return layout{form: vForm, addr: addr, datatype: t, counts: counts, displs: displs}
}

func mixed(addr abi.Addr, counts, displs abi.Counts, types abi.Ptr[abi.Datatype]) layout {
	return layout{form: wForm, addr: addr, counts: counts, displs: displs, types: types}
}

// noBlocks is a buffer with no data, which a list of blocks can start from.
var noBlocks = datatype.Blocks{Buffer: datatype.Buffer{Type: datatype.Byte}}

// blocks checks a buffer that has a block for each of so many peers.
func (a *checker) blocks(c *collective, r *role, l *layout, peers int) datatype.Blocks {
	if l.form == plainForm {
		first := a.buffer(r, l.addr, l.count, l.datatype)
		a.fits(r, first, peers)
		a.within(r, first.Part(0, first.Count*peers))
		return datatype.Blocks{Buffer: first}
	}
	counts := a.numbers(c, r.counts, l.counts, peers)
	noneNegative(a, r.counts, counts)
	displs := a.numbers(c, r.displs, l.displs, peers)
	switch {
	case a.err != nil || peers == 0:
		return noBlocks
	case l.form == vForm:
		return a.varyingBlocks(r, l, counts, displs)
	}
	blocks := noBlocks
	for i, t := range array(a, r.types, l.types, "", peers) {
		block := a.mixedBlock(r, l.addr, displs[i], counts[i], t)
		blocks.List = append(blocks.List, block)
	}
	return blocks
}

// fits refuses blocks whose total size would overflow. A block of less than 4 GiB cannot, so it is spared a division.
func (a *checker) fits(r *role, block datatype.Buffer, blocks int) {
	if size := block.Size(); size>>32 != 0 && blocks > 0 && size > datatype.MaxBytes/blocks {
		a.fail(badCount(r.count, block.Count))
	}
}

// numbers copies a caller's counts or displacements, of either width, to where they last as long as the collective.
func (a *checker) numbers(c *collective, name string, values abi.Counts, n int) []int {
	if n > 0 && values.Addr() < abi.FirstValid {
		a.note(NullArgument(name))
		return nil
	}
	start := len(c.numbers)
	c.numbers = values.AppendTo(c.numbers, n)
	return c.numbers[start:]
}

func (a *checker) varyingBlocks(r *role, l *layout, counts, displs []int) datatype.Blocks {
	largest := slices.Index(counts, slices.Max(counts))
	blocks := datatype.Blocks{Counts: counts, Displs: displs}
	blocks.Buffer = a.unusualBuffer(r, l.addr, counts[largest], l.datatype)
	blocks.Count = 0
	if a.err == nil {
		blocks.Device = a.locate(r, blocks.Block(largest)).Device
	}
	if blocks.Device != nil {
		for rank := range counts {
			a.within(r, blocks.Block(rank))
		}
	}
	return blocks
}

// mixedBlock ignores the type of an empty block, which programs leave unset.
func (a *checker) mixedBlock(r *role, addr abi.Addr, displacement, count int, t abi.Datatype) datatype.Buffer {
	switch {
	case count == 0 || a.err != nil:
		return noBlocks.Buffer
	case addr == abi.InPlace || addr == abi.SectionWithGaps:
		// These are mistakes, which a displacement would hide.
		return a.buffer(r, addr, count, t)
	}
	return a.buffer(r, addr+abi.Addr(displacement), count, t)
}

// ownBlock checks that what a rank sends to itself is what it expects, which it can know without asking.
func (a *checker) ownBlock(send datatype.Buffer, recv *datatype.Blocks) {
	if a.err != nil || send.InPlace() || a.comm.isInter() {
		return
	}
	own := recv.Block(a.comm.rank)
	if own.Size() != send.Size() {
		a.fail(unlikeOwnBlock(send, own))
	} else if send.Type != own.Type {
		err := a.calls.host.Checks.Types(a.comm.rank, send.Type.Signature(send.Size()), send.Size(), own.Type)
		a.note(err)
	}
}

func unlikeOwnBlock(send, own datatype.Buffer) *fault.Error {
	class := abi.ErrCount
	if own.Size() < send.Size() {
		class = abi.ErrTruncate
	}
	return fault.New(class, "this rank sends blocks of %d bytes (%d of %s), but expects %d from itself (%d of %s)",
		send.Size(), send.Count, send.Type.Name(), own.Size(), own.Count, own.Type.Name()).
		Fix("make both counts the size of one rank's block, not of the whole buffer")
}
