package mpi

import (
	"math"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// Ops owns the reduction operations that the program makes.
type Ops struct {
	calls *Calls
	made  table[abi.Op, operation]
}

type operation struct {
	function abi.Function
	commutes bool
}

// OpCreate makes an operation. A function for large counts is called just as the other kind is.
func (ops *Ops) OpCreate(function abi.Function, commute int, op abi.Ptr[abi.Op]) error {
	if function == 0 {
		return NullArgument("user_fn")
	}
	handle, entry := ops.made.add("operations")
	*entry = operation{function: function, commutes: commute != 0}
	return give(nil, op, handle)
}

func notOwnOp(op abi.Op) error {
	return fault.New(abi.ErrOp, "op is %s, which is not an operation that the program has made", abi.Name(op)).
		Fix("pass a result of ryk_op_create, and free it once")
}

// OpFree frees an operation. What was started with it goes on working.
func (ops *Ops) OpFree(pointer abi.Ptr[abi.Op]) error {
	op := *pointer.Ref()
	if ops.made.get(op) == nil {
		return notOwnOp(op)
	}
	ops.made.remove(op)
	return give(nil, pointer, abi.OpNull)
}

// OpCommutative tells whether an operation commutes.
func (ops *Ops) OpCommutative(op abi.Op, commute abi.Ptr[int32]) error {
	if own := ops.made.get(op); own != nil {
		return give(nil, commute, abi.Flag(own.commutes))
	}
	switch op {
	case abi.OpSum, abi.OpProd, abi.OpMin, abi.OpMax, abi.OpMinloc, abi.OpMaxloc,
		abi.OpBand, abi.OpBor, abi.OpBxor, abi.OpLand, abi.OpLor, abi.OpLxor:
		return give(nil, commute, 1)
	case abi.OpReplace, abi.OpNoOp:
		return give(nil, commute, 0)
	}
	return notOwnOp(op)
}

// op checks that an operation suits some data, and finds the kernel for it.
func (a *checker) op(handle abi.Op, data datatype.Buffer) reduce.Op {
	if base := data.Type.Base; base != nil {
		if op, ok := reduce.Lookup(handle, base, data.Size()); ok {
			return op
		}
	}
	ops := &a.calls.Ops
	own := ops.made.get(handle)
	if own == nil {
		a.fail(orRecompile(badOp(handle, data.Type), handle))
		return reduce.Op{}
	}
	return reduce.Op{
		Handle:  handle,
		Combine: ops.kernel(own.function, data.Type),
		Nature:  reduce.Nature{Own: true, Commutes: own.commutes},
	}
}

func badOp(handle abi.Op, t *datatype.Type) *fault.Error {
	err := fault.New(abi.ErrOp, "op is %s, which is not an operation on %s", abi.Name(handle), t.Name())
	if t.Base == nil {
		return err.Fix("make an operation for a type of mixed parts with ryk_op_create")
	}
	var names []string
	for _, op := range reduce.For(t.Base) {
		names = append(names, abi.Name(op))
	}
	if len(names) == 0 {
		return err.Fix("pass a numeric datatype")
	}
	return err.Fix("pass one of %s, or another datatype", strings.Join(names, ", "))
}

// kernel gives a function of the program's its operands in parts whose counts fit an int.
func (ops *Ops) kernel(function abi.Function, t *datatype.Type) reduce.Kernel {
	return func(dst, a, b []byte) {
		for done := 0; done < len(dst); {
			count := min((len(dst)-done)/t.Size, math.MaxInt32)
			end := done + count*t.Size
			ops.apply(function, t, dst[done:end], a[done:end], b[done:end])
			done = end
		}
	}
}

// apply lays both operands out as the datatype says, in aligned memory that the function may overwrite.
func (ops *Ops) apply(function abi.Function, t *datatype.Type, dst, a, b []byte) {
	in, first := layOut(a, t)
	defer first.Release()
	inout, second := layOut(b, t)
	defer second.Release()
	types := &ops.calls.Types
	handle := t.Handle
	// The program may have freed the type while a request still uses it.
	if d := types.derived.get(handle); !t.Predefined() && (d == nil || d.Type != t) {
		handle = types.handleFor(t, true)
		defer types.derived.remove(handle)
	}
	ops.calls.callBack(function,
		byValue(uintptr(in.Addr)), byValue(uintptr(inout.Addr)),
		byAddress(uintptr(in.Count)), byAddress(uintptr(handle)))
	inout.Pack(dst, 0)
}

const (
	// maxSpread is how much room the gaps in an operand may take.
	maxSpread = 16 << 30
	// operandAlignment suits any type.
	operandAlignment = 64
)

// layOut unpacks a stream of whole elements into new memory.
func layOut(stream []byte, t *datatype.Type) (datatype.Buffer, *datatype.Spare) {
	count := len(stream) / t.Size
	// The function may touch the data, and whatever else lies within an element's bounds.
	lower, extent := t.TrueBounds()
	from := min(lower, t.LowerBound())
	to := max(lower+extent, t.LowerBound()+t.Extent)
	toLast := (count - 1) * t.Extent
	from = (from + min(toLast, 0)) &^ (operandAlignment - 1)
	to += max(toLast, 0)
	if to-from-len(stream) > maxSpread {
		fault.Raise(fault.New(abi.ErrType, "the data of the operands is spread over %d bytes", to-from).
			Fix("reduce a type whose parts lie in one array or struct"))
	}
	memory := datatype.NewSpare(to - from)
	buf := memory.As(count, t)
	buf.Addr -= abi.Addr(from)
	buf.Unpack(stream, 0)
	return buf, memory
}

// ReduceLocal combines one buffer into another, on this rank.
func (ops *Ops) ReduceLocal(inbuf, inoutbuf abi.Addr, count int, t abi.Datatype, handle abi.Op) error {
	a := ops.calls.checker()
	in := a.buffer(localIn, inbuf, count, t)
	inout := a.buffer(localInOut, inoutbuf, count, t)
	op := a.op(handle, in)
	size := in.Size()
	overlapping := a.err == nil && overlap(in, inout)
	if overlapping {
		a.adviseOfOverlap("inbuf and inoutbuf", in, inout, "copy the input to a buffer of its own")
	}
	if a.err != nil || size == 0 {
		return a.err
	}
	onHost := in.Device == nil && inout.Device == nil
	if onHost && !overlapping && in.Type.Plain && (op.Own || in.Type.Base.Plain) {
		op.Combine(inout.Run(0, size), in.Run(0, size), inout.Run(0, size))
		return nil
	}
	left := packOperand(in, op.Own)
	defer left.Release()
	right := packOperand(inout, op.Own)
	defer right.Release()
	op.Combine(right.Bytes, left.Bytes, right.Bytes)
	right.elements.CopyTo(inout)
	return nil
}
