package comm

import (
	"fmt"

	"rankyoke/core/abi"
	"rankyoke/core/datatype"
	"rankyoke/core/fault"
)

// layout is the arguments that describe a block for each rank, before they are checked.
type layout struct {
	addr     abi.Addr
	datatype abi.Datatype
	count    int
	// The v forms have counts and displs in place of count.
	varying        bool
	counts, displs abi.Ptr[int32]
}

func uniform(addr abi.Addr, count int, t abi.Datatype) layout {
	return layout{addr: addr, datatype: t, count: count}
}

func varying(addr abi.Addr, counts, displs abi.Ptr[int32], t abi.Datatype) layout {
	return layout{addr: addr, datatype: t, varying: true, counts: counts, displs: displs}
}

func (a *checker) blocks(r *role, l layout) datatype.Blocks {
	if !l.varying {
		return datatype.Blocks{Buffer: a.buffer(r, l.addr, l.count, l.datatype)}
	}
	counts, largest := a.counts(r, l.counts)
	if l.displs == 0 {
		a.fail(NullArgument(r.displs))
	}
	if a.err != nil {
		return datatype.Blocks{Buffer: datatype.Buffer{Type: datatype.Byte}}
	}
	whole := a.buffer(r, l.addr, largest, l.datatype)
	whole.Count = 0
	return datatype.Blocks{Buffer: whole, Counts: counts, Displs: l.displs.Slice(a.comm.size)}
}

func (a *checker) counts(r *role, p abi.Ptr[int32]) (counts []int32, largest int) {
	if p == 0 {
		a.fail(NullArgument(r.count + "s"))
		return nil, 0
	}
	counts = p.Slice(a.comm.size)
	for rank, count := range counts {
		if count < 0 {
			a.fail(badCount(fmt.Sprintf("%ss[%d]", r.count, rank), int(count)))
		}
		largest = max(largest, int(count))
	}
	return counts, largest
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
			send.Size(), send.Count, abi.Name(send.Type.Handle), own.Size(), own.Count, abi.Name(own.Type.Handle)).
			Fix("make both counts the size of one rank's block, not of the whole buffer"))
	}
}

// NullArgument is the fault for a pointer that must not be NULL.
func NullArgument(name string) *fault.Error {
	return fault.New(abi.ErrArg, "%s is NULL", name).Fix("pass the address of a variable")
}
