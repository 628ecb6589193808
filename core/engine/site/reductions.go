package site

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

func (f *forwarding) reduce(call *engine.Collective) error {
	from, to := f.operandAddresses(call)
	send := call.Send.Buffer
	operands := f.operands(call.Op, send.Type, elements(call, f.comm.size))
	f.add(from, to)
	if !call.Send.Uniform() {
		counts := make([]int32, f.comm.size)
		for rank := range counts {
			counts[rank] = int32(call.Send.Counts[rank] * operands.each)
		}
		f.add(lend(f.pinner(), counts), operands.datatype, operands.op)
		return f.call(reduceScatter)
	}
	f.add(send.Count*operands.each, operands.datatype, operands.op)
	switch call.Kind {
	case engine.Reduce:
		f.add(call.Root)
		return f.call(reduceToRoot)
	case engine.Allreduce:
		return f.call(allreduce)
	case engine.Scan:
		return f.call(scan)
	case engine.Exscan:
		return f.call(exscan)
	}
	return f.call(reduceScatterBlock)
}

// elements counts those that each rank gives to a reduction.
func elements(call *engine.Collective, ranks int) int {
	if call.Kind != engine.ReduceScatter {
		return call.Send.Count
	}
	if call.Send.Uniform() {
		return call.Send.Count * ranks
	}
	total := 0
	for _, count := range call.Send.Counts {
		total += count
	}
	return total
}

// operandAddresses gives the two buffers of a reduction in the forms that every MPI accepts.
func (f *forwarding) operandAddresses(call *engine.Collective) (from, to int) {
	send := call.Send.Buffer
	from, to = int(send.Addr), int(call.Recv.Addr)
	switch {
	case call.Kind == engine.Reduce && f.comm.rank != call.Root:
		return from, 0
	case call.Kind == engine.Exscan && f.comm.rank == 0:
		// The result is undefined there, and the program's buffer must keep what it holds.
		return from, int(f.spare(send.Size()).Buffer().Addr)
	case from != to:
		return from, to
	case call.Kind == engine.Reduce && call.Root != 0:
		// MPICH 4.0 crashes in place at any other root.
		copied := f.spare(send.Size()).Buffer()
		send.CopyTo(copied)
		return int(copied.Addr), to
	}
	return f.engine.InPlace, to
}

// operands is how the site's MPI sees the elements of a reduction.
type operands struct {
	datatype, op int
	// each is how many of its elements make one of ours.
	each int
}

// operands uses the site's own types and operations wherever it can, because the network may then do the work.
func (f *forwarding) operands(op reduce.Op, t *datatype.Type, count int) operands {
	e := f.engine
	if t.Size == 0 {
		return operands{datatype: e.byteType, op: theirs(e.Library, abi.OpBor)}
	}
	if native := nativeType(op.Handle, t.Base); native != nil {
		if each := t.Size / native.Size; each*count <= e.countLimit {
			return operands{datatype: theirs(e.Library, native.Handle), op: theirs(e.Library, op.Handle), each: each}
		}
	}
	size := t.Size
	siteType := e.combiners.enlist(e, size, op.Combine)
	f.then(func() { e.combiners.dismiss(size, siteType) })
	return operands{datatype: siteType, op: e.combiners.op(e, op.Commutes), each: 1}
}

// nativeType gives the type in which every MPI does an operation rightly, or nil. That leaves out the narrow
// integers, whose sums some builds of Open MPI saturate, and the extremes of unsigned ones, which MPICH 4.0
// compares as signed.
func nativeType(op abi.Op, base *datatype.Type) *datatype.Type {
	if !isNative(op) {
		return nil
	}
	family, size := base.Family, base.Size
	if family == datatype.Complex && op == abi.OpSum {
		family = datatype.Real
		size /= 2
	}
	var narrow, wide abi.Datatype
	switch {
	case family == datatype.Real:
		narrow, wide = abi.TypeFloat, abi.TypeDouble
	case family == datatype.Signed:
		narrow, wide = abi.TypeInt32T, abi.TypeInt64T
	case family == datatype.Unsigned && op != abi.OpMin && op != abi.OpMax:
		narrow, wide = abi.TypeUint32T, abi.TypeUint64T
	default:
		return nil
	}
	switch size {
	case 4:
		return datatype.Lookup(narrow)
	case 8:
		return datatype.Lookup(wide)
	}
	return nil
}

func isNative(op abi.Op) bool {
	switch op {
	case abi.OpSum, abi.OpProd, abi.OpMin, abi.OpMax, abi.OpBand, abi.OpBor, abi.OpBxor:
		return true
	}
	return false
}

// combiners runs our kernels inside the site's reductions. The callback is told only the type,
// so each reduction under way has a type of its own.
type combiners struct {
	// ops are the site's operations that call us: one that does not commute, and one that does.
	ops    [2]int
	active map[int]combining
	// idle holds types by their size, for use again.
	idle map[int][]int
}

type combining struct {
	size   int
	kernel reduce.Kernel
}

func (c *combiners) op(e *Engine, commutes bool) int {
	op := &c.ops[abi.Flag(commutes)]
	if *op == 0 {
		*op = e.result(opCreate, combiner(), int(abi.Flag(commutes)))
	}
	return *op
}

// enlist gives a type of so many bytes, for which the callback runs the kernel.
func (c *combiners) enlist(e *Engine, size int, kernel reduce.Kernel) (t int) {
	if c.active == nil {
		c.active = map[int]combining{}
		c.idle = map[int][]int{}
	}
	if last := len(c.idle[size]) - 1; last >= 0 {
		t = c.idle[size][last]
		c.idle[size] = c.idle[size][:last]
	} else {
		t = e.build(datatype.Packed(size, nil))
	}
	c.active[t] = combining{size: size, kernel: kernel}
	return t
}

func (c *combiners) dismiss(size, t int) {
	delete(c.active, t)
	c.idle[size] = append(c.idle[size], t)
}

// combine is the callback. Its last argument points to the type.
func (e *Engine) combine(in, inout abi.Addr, count int, t abi.Addr) {
	if count == 0 {
		return
	}
	e.lock.Acquire()
	defer e.lock.Release()
	handle := int(*abi.Ptr[uint32](t).Ref())
	if !e.IntHandles {
		handle = *abi.Ptr[int](t).Ref()
	}
	c := e.combiners.active[handle]
	result := inout.Bytes(count * c.size)
	c.kernel(result, in.Bytes(len(result)), result)
}
