package site

import (
	"math"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

func (f *forwarding) reduce(call *engine.Collective) error {
	send, recv := call.Send.Buffer, call.Recv.Buffer
	each, t, op := f.operands(call.Op, send.Type, max(send.Count, call.Send.Largest()/max(send.Type.Size, 1))*f.comm.size)
	from, to, isRoot := int(send.Addr), int(recv.Addr), f.comm.rank == call.Root
	switch {
	case call.Kind == engine.Reduce && !isRoot:
		to = 0
	case call.Kind == engine.Exscan && f.comm.rank == 0:
		to = int(f.spare(send.Size()).Buffer().Addr)
	case from != to:
	case call.Kind == engine.Reduce && call.Root != 0:
		// MPICH 4.0 crashes in place at any other root.
		from = int(f.spare(send.Size()).Buffer().Addr)
		copy(abi.Addr(from).Bytes(send.Size()), send.Run(0, send.Size()))
	default:
		from = f.engine.inPlace
	}

	if !call.Send.Uniform() {
		counts := make([]int32, f.comm.size)
		for rank := range counts {
			counts[rank] = int32(call.Send.Counts[rank] * each)
		}
		f.add(from, to, lend(f.pinner(), counts), t, op)
		return f.call(reduceScatter)
	}
	if f.add(from, to, send.Count*each, t, op); call.Kind == engine.Reduce {
		f.add(call.Root)
	}
	return f.call([...]function{
		engine.Reduce: reduceToRoot, engine.Allreduce: allreduce, engine.Scan: scan, engine.Exscan: exscan, engine.ReduceScatter: reduceScatterBlock,
	}[call.Kind])
}

// operands gives the site's type and operation, and how many of its elements make one of ours.
// It uses the site's own wherever it can, because the network may then do the work.
func (f *forwarding) operands(op reduce.Op, t *datatype.Type, most int) (each, siteType, siteOp int) {
	e := f.engine
	if t.Size == 0 {
		return 0, e.byteType, e.ops[abi.OpBor]
	}
	if siteOp = e.ops[op.Handle]; siteOp != 0 {
		if native := nativeType(op.Handle, t.Base); native != nil {
			if each = t.Size / native.Size; each == 1 || each*most <= math.MaxInt32 {
				return each, e.types[native.Handle], siteOp
			}
		}
	}
	siteType = e.combiners.enlist(e, t.Size, op.Combine)
	size := t.Size
	f.after = append(f.after, func() { e.combiners.dismiss(size, siteType) })
	return 1, siteType, e.combiners.op(e, op.Commutes)
}

// nativeType leaves out the narrow integers, whose sums some builds of Open MPI saturate,
// and the extremes of unsigned ones, which MPICH 4.0 compares as signed.
func nativeType(op abi.Op, base *datatype.Type) *datatype.Type {
	family, size := base.Family, base.Size
	if family == datatype.Complex && op == abi.OpSum {
		family, size = datatype.Real, size/2
	}
	var handles [2]abi.Datatype
	switch {
	case size != 4 && size != 8:
	case family == datatype.Real:
		handles = [2]abi.Datatype{abi.TypeFloat, abi.TypeDouble}
	case family == datatype.Signed:
		handles = [2]abi.Datatype{abi.TypeInt32T, abi.TypeInt64T}
	case family == datatype.Unsigned && op != abi.OpMin && op != abi.OpMax:
		handles = [2]abi.Datatype{abi.TypeUint32T, abi.TypeUint64T}
	}
	return datatype.Lookup(handles[min(size/8, 1)])
}

// combiners runs our kernels inside the site's reductions. Its callback is told only the type, so each reduction under way has its own.
type combiners struct {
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

func (c *combiners) enlist(e *Engine, size int, kernel reduce.Kernel) (t int) {
	if c.active == nil {
		c.active, c.idle = map[int]combining{}, map[int][]int{}
	}
	if last := len(c.idle[size]) - 1; last >= 0 {
		t, c.idle[size] = c.idle[size][last], c.idle[size][:last]
	} else {
		t = e.build(datatype.Packed(size, nil))
	}
	c.active[t] = combining{size, kernel}
	return t
}

func (c *combiners) dismiss(size, t int) {
	delete(c.active, t)
	c.idle[size] = append(c.idle[size], t)
}

func (e *Engine) combine(in, inout abi.Addr, count int, t abi.Addr) {
	e.lock.Acquire()
	defer e.lock.Release()
	handle := int(*abi.Ptr[uint32](t).Ref())
	if e.wide {
		handle = *abi.Ptr[int](t).Ref()
	}
	if c := e.combiners.active[handle]; count > 0 {
		result := inout.Bytes(count * c.size)
		c.kernel(result, in.Bytes(len(result)), result)
	}
}
