package mpi

import (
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

// operation is one of the program's own.
type operation struct {
	function abi.Function
	commutes bool
}

func (ops *Ops) OpCreate(function abi.Function, commute int, op abi.Ptr[abi.Op]) error {
	if function == 0 {
		return NullArgument("user_fn")
	}
	handle, entry := ops.made.add("operations")
	*entry = operation{function, commute != 0}
	return give(nil, op, handle)
}

func notOwnOp(op abi.Op) error {
	return fault.New(abi.ErrOp, "op is %s, which is not an operation that the program has made", abi.Name(op)).Fix("pass a result of ryk_op_create, and free it once")
}

func (ops *Ops) OpFree(op abi.Ptr[abi.Op]) error {
	if ops.made.get(*op.Ref()) == nil {
		return notOwnOp(*op.Ref())
	}
	ops.made.remove(*op.Ref())
	return give(nil, op, abi.OpNull)
}

func (ops *Ops) OpCommutative(op abi.Op, commute abi.Ptr[int32]) error {
	if own := ops.made.get(op); own != nil {
		return give(nil, commute, abi.Flag(own.commutes))
	}
	if op <= abi.OpNull || op > abi.OpNoOp {
		return notOwnOp(op)
	}
	return give(nil, commute, abi.Flag(op < abi.OpReplace))
}

func (a *checker) op(handle abi.Op, data datatype.Buffer) reduce.Op {
	if base := data.Type.Base; base != nil {
		if op, ok := reduce.Lookup(handle, base, data.Size()); ok {
			return op
		}
	}
	own := a.calls.Ops.made.get(handle)
	if own == nil {
		a.fail(badOp(handle, data.Type))
		return reduce.Op{}
	}
	return reduce.Op{Handle: handle, Combine: a.calls.Ops.kernel(own.function, data.Type), Nature: reduce.Nature{Own: true, Commutes: own.commutes}}
}

// kernel lays both operands out as the datatype says, in aligned memory that the function may overwrite.
func (ops *Ops) kernel(function abi.Function, t *datatype.Type) reduce.Kernel {
	return func(dst, a, b []byte) {
		count := len(dst) / t.Size
		in, first := layOut(a[:len(dst)], count, t)
		defer first.Release()
		inout, second := layOut(b[:len(dst)], count, t)
		defer second.Release()
		handle := t.Handle
		// The program may have freed the type while a request still uses it.
		if d := ops.calls.Types.derived.get(handle); !t.Predefined() && (d == nil || d.Type != t) {
			handle = ops.calls.Types.handleFor(t, true)
			defer ops.calls.Types.derived.remove(handle)
		}
		ops.calls.callBack(function, byValue(uintptr(in.Addr)), byValue(uintptr(inout.Addr)), byAddress(uintptr(count)), byAddress(uintptr(handle)))
		inout.Pack(dst, 0)
	}
}

// maxSpread is how much room the gaps in an operand may take.
const maxSpread = 16 << 30

func layOut(stream []byte, count int, t *datatype.Type) (datatype.Buffer, *datatype.Spare) {
	lower, extent := t.TrueBounds()
	from, to, span := min(lower, t.LowerBound()), max(lower+extent, t.LowerBound()+t.Extent), (count-1)*t.Extent
	from, to = (from+min(span, 0))&^63, to+max(span, 0)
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
