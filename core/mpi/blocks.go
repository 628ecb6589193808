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
	counts abi.Ptr[int32]
	displs abi.Addr
	types  abi.Ptr[abi.Datatype]
}

type form uint8

const (
	alike form = iota
	counted
	mixed
	mixedWide // displs are addresses
)

func uniform(addr abi.Addr, count int, t abi.Datatype) layout {
	return layout{addr: addr, datatype: t, count: count}
}

func varying(addr abi.Addr, counts, displs abi.Ptr[int32], t abi.Datatype) layout {
	return layout{form: counted, addr: addr, datatype: t, counts: counts, displs: abi.Addr(displs)}
}

func (a *checker) blocks(r *role, l layout, peers int) datatype.Blocks {
	if l.form == alike {
		first := a.buffer(r, l.addr, l.count, l.datatype)
		a.within(r, first.Part(0, first.Count*peers))
		return datatype.Blocks{Buffer: first}
	}
	blocks := datatype.Blocks{Buffer: datatype.Buffer{Type: datatype.Byte}}
	counts, displs := a.lengths(r.counts, l.counts, "", peers), array(a, r.displs, abi.Ptr[int32](l.displs), "", peers)
	if l.form != counted {
		for i, t := range array(a, r.datatype+"s", l.types, "", len(counts)) {
			blocks.List = append(blocks.List, a.mixedBlock(r, &l, i, int(counts[i]), t))
		}
	} else if a.err == nil && peers > 0 {
		largest := slices.Index(counts, slices.Max(counts))
		blocks = datatype.Blocks{Buffer: a.unusualBuffer(r, l.addr, int(counts[largest]), l.datatype), Counts: a.comm.widen(counts), Displs: a.comm.widen(displs)}
		if blocks.Count = 0; a.err == nil {
			blocks.Device = a.locate(r, blocks.Block(largest)).Device
		}
		for rank := 0; blocks.Device != nil && rank < peers; rank++ {
			a.within(r, blocks.Block(rank))
		}
	}
	return blocks
}

// widen copies a caller's counts or displacements to the communicator's scratch, where they last until its next collective.
func (c *communicator) widen(values []int32) []int {
	start := len(c.numbers)
	for _, value := range values {
		c.numbers = append(c.numbers, int(value))
	}
	return c.numbers[start:]
}

// mixedBlock ignores the type of an empty block, which programs leave unset.
func (a *checker) mixedBlock(r *role, l *layout, i, count int, t abi.Datatype) datatype.Buffer {
	switch {
	case count == 0 || a.err != nil:
		return datatype.Buffer{Type: datatype.Byte}
	case l.addr == abi.InPlace || l.addr == abi.SectionWithGaps:
		return a.buffer(r, l.addr, count, t)
	case l.form == mixedWide:
		return a.buffer(r, l.addr+abi.Addr(*abi.Ptr[int](l.displs).At(i).Ref()), count, t)
	}
	return a.buffer(r, l.addr+abi.Addr(*abi.Ptr[int32](l.displs).At(i).Ref()), count, t)
}

// ownBlock checks that what a rank sends to itself is what it expects, which it can know without asking.
func (a *checker) ownBlock(send datatype.Buffer, recv *datatype.Blocks) {
	if a.err != nil || send.InPlace() {
		return
	}
	if own := recv.Block(a.comm.rank); own.Size() != send.Size() {
		class := abi.ErrCount
		if own.Size() < send.Size() {
			class = abi.ErrTruncate
		}
		a.fail(fault.New(class, "this rank sends blocks of %d bytes (%d of %s), but expects %d from itself (%d of %s)",
			send.Size(), send.Count, send.Type.Name(), own.Size(), own.Count, own.Type.Name()).
			Fix("make both counts the size of one rank's block, not of the whole buffer"))
	} else if send.Type != own.Type {
		a.note(a.calls.host.Checks.Types(a.comm.rank, send.Type.Signature(send.Size()), send.Size(), own.Type))
	}
}
