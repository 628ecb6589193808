package mpi

import (
	"math/bits"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

var (
	originData     = &role{buf: "origin_addr", count: "origin_count", datatype: "origin_datatype"}
	resultRoom     = &role{buf: "result_addr", count: "result_count", datatype: "result_datatype"}
	originElement  = &role{buf: "origin_addr", count: "the count", datatype: "datatype"}
	compareElement = &role{buf: "compare_addr", count: "the count", datatype: "datatype"}
	resultElement  = &role{buf: "result_addr", count: "the count", datatype: "datatype"}
)

// accessChecker checks one transfer into its window's scratch. An access that fails a check touches nothing.
type accessChecker struct {
	checker
	window *window
	access *engine.Access
}

func (ws *Windows) checkAccess(w *window, kind engine.AccessKind, rank int) accessChecker {
	w.access = engine.Access{Kind: kind, Rank: rank}
	return accessChecker{checker: ws.calls.checker(), window: w, access: &w.access}
}

// Put writes to a window. It has a request unless that is 0.
func (ws *Windows) Put(
	addr abi.Addr, count int, t abi.Datatype, rank, disp, targetCount int, targetType abi.Datatype,
	win abi.Win, request abi.Ptr[abi.Request],
) error {
	if request == 0 && t == targetType && count == targetCount {
		target := ws.findTarget(win, addr, count, datatype.Lookup(t), rank, disp)
		if done := target.put(addr); done {
			return nil
		}
	}
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	a := ws.checkAccess(w, engine.Put, rank)
	a.access.Origin = a.bufferFor(rank, originData, addr, count, t)
	a.target(disp, targetCount, "target_datatype", targetType)
	a.fits("the origin", a.access.Origin, "the target", a.access.Target)
	return a.begin(request)
}

// Get reads from a window. It has a request unless that is 0.
func (ws *Windows) Get(
	addr abi.Addr, count int, t abi.Datatype, rank, disp, targetCount int, targetType abi.Datatype,
	win abi.Win, request abi.Ptr[abi.Request],
) error {
	if request == 0 && t == targetType && count == targetCount {
		target := ws.findTarget(win, addr, count, datatype.Lookup(t), rank, disp)
		if done := target.get(addr); done {
			return nil
		}
	}
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	a := ws.checkAccess(w, engine.Get, rank)
	a.access.Result = a.bufferFor(rank, originData, addr, count, t)
	a.target(disp, targetCount, "target_datatype", targetType)
	a.fits("the target", a.access.Target, "the origin", a.access.Result)
	return a.begin(request)
}

// Accumulate combines data with a window. It has a request unless that is 0.
func (ws *Windows) Accumulate(
	addr abi.Addr, count int, t abi.Datatype, rank, disp, targetCount int, targetType abi.Datatype,
	op abi.Op, win abi.Win, request abi.Ptr[abi.Request],
) error {
	if request == 0 && t == targetType && count == targetCount {
		element := datatype.Lookup(t)
		target := ws.findTarget(win, addr, count, element, rank, disp)
		if done := target.accumulate(rank, addr, element, op); done {
			return nil
		}
	}
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	a := ws.checkAccess(w, engine.Accumulate, rank)
	a.access.Origin = a.bufferFor(rank, originData, addr, count, t)
	a.target(disp, targetCount, "target_datatype", targetType)
	a.update(op)
	return a.begin(request)
}

// GetAccumulate is Accumulate that also fetches. With RYK_NO_OP it ignores the origin, as MPI does.
func (ws *Windows) GetAccumulate(
	addr abi.Addr, count int, t abi.Datatype, result abi.Addr, resultCount int, resultType abi.Datatype,
	rank, disp, targetCount int, targetType abi.Datatype, op abi.Op, win abi.Win, request abi.Ptr[abi.Request],
) error {
	originFits := op == abi.OpNoOp || t == targetType && count == targetCount && ws.isOnHost(addr)
	if request == 0 && originFits && resultType == targetType && resultCount == targetCount {
		element := datatype.Lookup(targetType)
		target := ws.findTarget(win, result, targetCount, element, rank, disp)
		if done := target.fetchAndUpdate(rank, addr, result, element, op); done {
			return nil
		}
	}
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	a := ws.checkAccess(w, engine.GetAccumulate, rank)
	if op != abi.OpNoOp {
		a.access.Origin = a.bufferFor(rank, originData, addr, count, t)
	}
	a.access.Result = a.bufferFor(rank, resultRoom, result, resultCount, resultType)
	a.target(disp, targetCount, "target_datatype", targetType)
	a.update(op)
	a.sameElements("result_datatype", a.access.Result)
	a.fits("the target", a.access.Target, "the result", a.access.Result)
	return a.begin(request)
}

// FetchAndOp is GetAccumulate for one element.
func (ws *Windows) FetchAndOp(addr, result abi.Addr, t abi.Datatype, rank, disp int, op abi.Op, win abi.Win) error {
	if op == abi.OpNoOp || ws.isOnHost(addr) {
		element := datatype.Lookup(t)
		target := ws.findTarget(win, result, 1, element, rank, disp)
		if done := target.fetchAndUpdate(rank, addr, result, element, op); done {
			return nil
		}
	}
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	a := ws.checkAccess(w, engine.GetAccumulate, rank)
	if op != abi.OpNoOp {
		a.access.Origin = a.bufferFor(rank, originElement, addr, 1, t)
	}
	a.access.Result = a.bufferFor(rank, resultElement, result, 1, t)
	a.target(disp, 1, "datatype", t)
	if given := a.access.Target.Type; a.err == nil && !isElement(given) {
		a.fail(fault.New(abi.ErrType, "datatype is %s", given.Name()).
			Fix("pass a predefined type, or call ryk_get_accumulate"))
	}
	a.update(op)
	return a.begin(0)
}

// isElement accepts the types that Fortran kinds name, which MPI counts as predefined.
func isElement(t *datatype.Type) bool {
	return t.Base != nil && t.Size == t.Base.Size && t.Extent == t.Base.Extent && t.Plain == t.Base.Plain
}

// CompareAndSwap replaces one element if it has the expected bits.
func (ws *Windows) CompareAndSwap(addr, compare, result abi.Addr, t abi.Datatype, rank, disp int, win abi.Win) error {
	if ws.isOnHost(addr) && ws.isOnHost(compare) {
		element := datatype.Lookup(t)
		target := ws.findTarget(win, result, 1, element, rank, disp)
		if done := target.compareAndSwap(rank, addr, compare, result, element); done {
			return nil
		}
	}
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	a := ws.checkAccess(w, engine.CompareAndSwap, rank)
	a.access.Origin = a.bufferFor(rank, originElement, addr, 1, t)
	a.access.Compare = a.bufferFor(rank, compareElement, compare, 1, t)
	a.access.Result = a.bufferFor(rank, resultElement, result, 1, t)
	a.target(disp, 1, "datatype", t)
	if given := a.access.Target.Type; a.err == nil && !isComparable(given) {
		a.fail(fault.New(abi.ErrType, "datatype is %s, which cannot be compared bit for bit", given.Name()).
			Fix("pass a predefined integer or logical type, or RYK_BYTE"))
	}
	return a.begin(0)
}

func isComparable(t *datatype.Type) bool {
	if !isElement(t) {
		return false
	}
	switch t.Base.Family {
	case datatype.Signed, datatype.Unsigned, datatype.Logical, datatype.Bits:
		return true
	}
	return false
}

// target checks where a transfer goes.
func (a *accessChecker) target(disp, count int, typeName string, handle abi.Datatype) {
	if count == 0 && handle == abi.TypeNull {
		handle = abi.TypeByte
	}
	t := a.committed(typeName, handle)
	a.access.Target = datatype.Buffer{Count: count, Type: t}
	overflow, bytes := bits.Mul64(uint64(count), uint64(t.Size))
	if count < 0 || overflow != 0 || bytes > datatype.MaxBytes {
		a.fail(badCount("target_count", count))
	}
	w, rank := a.window, a.access.Rank
	if a.err != nil || rank == abi.ProcNull {
		return
	}
	a.note(w.checkRank("target_rank", rank))
	if a.err == nil && !w.mayReach(rank) {
		a.fail(w.outsideEpoch(rank))
	}
	switch {
	case a.err != nil, a.access.Target.Size() == 0:
	case w.flavor == abi.WinFlavorDynamic:
		a.access.Target.Addr = abi.Addr(disp)
	default:
		a.place(disp)
	}
}

func (w *window) outsideEpoch(rank int) *fault.Error {
	switch {
	case w.started:
		return fault.New(abi.ErrRmaSync,
			"target_rank is %d, which is not in the group of ryk_win_start on %s", rank, w.title()).
			Fix("put it in that group, and have it post with this rank in its own")
	case w.locks > 0:
		return fault.New(abi.ErrRmaSync,
			"target_rank is %d, but this rank holds no lock on that rank of %s", rank, w.title()).
			Fix("lock the rank that is accessed, or call ryk_win_lock_all")
	}
	return fault.New(abi.ErrRmaSync, "the access to rank %d of %s is outside any epoch", rank, w.title()).
		Fix("call ryk_win_fence without RYK_MODE_NOSUCCEED, ryk_win_lock or ryk_win_start first")
}

// place turns a displacement into bytes, and checks that all of the target lies in the rank's part.
func (a *accessChecker) place(disp int) {
	w, rank, target := a.window, a.access.Rank, &a.access.Target
	part := w.parts[rank]
	overflow, offset := bits.Mul64(uint64(disp), uint64(part.unit))
	if disp < 0 {
		a.fail(fault.New(abi.ErrDisp, "target_disp is %d", disp).
			Fix("pass 0 or more; in Fortran it must be of RYK_ADDRESS_KIND"))
		return
	}
	if overflow != 0 || offset > datatype.MaxBytes {
		a.fail(fault.New(abi.ErrRmaRange, "target_disp is %d, and rank %d's part of %s has %s",
			disp, rank, w.title(), fault.Count(part.size, "byte")).
			Fix("pass a displacement from the start of the part; in Fortran it must be of RYK_ADDRESS_KIND"))
		return
	}
	target.Addr = abi.Addr(offset)
	from, to := target.Type.Span(target.Count)
	from += int(offset)
	to += int(offset)
	if from < 0 || to > part.size {
		a.fail(fault.New(abi.ErrRmaRange,
			"the access is outside the window: %d of %s at target_disp %d need bytes %d to %d, "+
				"and rank %d's part of %s has %d",
			target.Count, target.Type.Name(), disp, from, to, rank, w.title(), part.size).
			Fix("check the count and target_disp, which counts from 0 in the target's disp_unit of %s; "+
				"a window's size is in bytes", fault.Count(part.unit, "byte")))
	}
}

// fits checks data against the room for it, as if it were sent and received.
func (a *accessChecker) fits(sender string, data datatype.Buffer, receiver string, room datatype.Buffer) {
	if a.err != nil || a.access.Rank == abi.ProcNull {
		return
	}
	bytes := data.Size()
	if bytes > room.Size() {
		a.fail(fault.New(abi.ErrTruncate, "%s has %s (%d of %s), but %s holds %d (%d of %s)",
			sender, fault.Count(bytes, "byte"), data.Count, data.Type.Name(),
			receiver, room.Size(), room.Count, room.Type.Name()).
			Fix("describe the same data on both sides"))
		return
	}
	if data.Type == room.Type || bytes == 0 || a.calls.host.Checks.Lenient {
		return
	}
	sent := data.Type.Signature(bytes)
	if room.Type.Compare(sent, bytes) == datatype.Garbled {
		a.fail(fault.New(abi.ErrType, "type mismatch: %s has %s as %v, and %s takes them as %v",
			sender, fault.Count(bytes, "byte"), sent, receiver, room.Type.Signature(bytes)).
			Fix("use the same datatype on both sides, since MPI converts nothing; " +
				"if the bytes are meant to be read so, set RYK_CHECK=off"))
	}
}

// update checks an accumulation's operation and its operands.
func (a *accessChecker) update(op abi.Op) {
	a.access.Op = op
	target := a.access.Target
	if a.err != nil || op == abi.OpNoOp && a.access.Kind == engine.GetAccumulate {
		return
	}
	a.sameElements("origin_datatype", a.access.Origin)
	a.fits("the origin", a.access.Origin, "the target", target)
	if a.err != nil || op == abi.OpReplace {
		return
	}
	if op == abi.OpNoOp || a.calls.Ops.made.get(op) != nil {
		a.fail(fault.New(abi.ErrOp, "op is %s, which an accumulation does not take", abi.Name(op)).
			Fix("pass a predefined operation such as RYK_SUM, or RYK_REPLACE; only calls that fetch take RYK_NO_OP"))
		return
	}
	if target.Size() == 0 && op != abi.OpNull {
		return
	}
	if element := target.Type.Base; element != nil {
		if _, defined := reduce.Lookup(op, element, 0); defined {
			return
		}
	}
	a.fail(badOp(op, target.Type))
}

// sameElements checks that a buffer of an accumulation is made of the target's elements, under whatever name.
func (a *accessChecker) sameElements(name string, buf datatype.Buffer) {
	target := a.access.Target
	if a.err != nil || buf.Size() == 0 || target.Size() == 0 {
		return
	}
	own, theirs := buf.Type.Base, target.Type.Base
	if own == nil || theirs == nil {
		a.fail(fault.New(abi.ErrType, "%s or target_datatype has parts of several types", name).
			Fix("accumulate each type with a call of its own"))
		return
	}
	if own.Family != theirs.Family || own.Size != theirs.Size {
		a.fail(fault.New(abi.ErrType, "%s is made of %s, but target_datatype of %s", name, own.Name(), theirs.Name()).
			Fix("use the same predefined type on both sides, since MPI converts nothing"))
	}
}

// begin gives a checked transfer to the engine.
func (a *accessChecker) begin(request abi.Ptr[abi.Request]) error {
	w, access := a.window, a.access
	if a.err != nil {
		return a.err
	}
	if request != 0 {
		return a.beginWithRequest(request)
	}
	if a.isEmpty() {
		return nil
	}
	err := w.Access(access)
	w.transferred = w.transferred || err == nil
	return err
}

func (a *accessChecker) isEmpty() bool {
	access := a.access
	if access.Rank == abi.ProcNull || access.Target.Size() == 0 {
		return true
	}
	return (access.Kind == engine.Put || access.Kind == engine.Accumulate) && access.Origin.Size() == 0
}

func (a *accessChecker) beginWithRequest(request abi.Ptr[abi.Request]) error {
	w, rank := a.window, a.access.Rank
	if rank != abi.ProcNull && !w.isLocked(rank) {
		return fault.New(abi.ErrRmaSync, "a transfer with a request needs a lock on rank %d of %s", rank, w.title()).
			Fix("call ryk_win_lock or ryk_win_lock_all, or use the call that has no request")
	}
	started := engine.Request(engine.Sent)
	if !a.isEmpty() {
		var err error
		if started, err = w.StartAccess(a.access); err != nil {
			return err
		}
	}
	a.calls.Requests.track(started, &w.guard, request)
	return nil
}
