package site

import (
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// transfer is a one-sided call and its form with a request.
type transfer struct{ plain, withRequest function }

var (
	put            = transfer{plain: need("Put"), withRequest: need("Rput")}
	get            = transfer{plain: need("Get"), withRequest: need("Rget")}
	accumulate     = transfer{plain: need("Accumulate"), withRequest: need("Raccumulate")}
	getAccumulate  = transfer{plain: need("Get_accumulate"), withRequest: need("Rget_accumulate")}
	fetchAndOp     = need("Fetch_and_op")
	compareAndSwap = need("Compare_and_swap")
)

// Access implements engine.Window.
func (w *window) Access(a *engine.Access) error { return w.forward(*a, nil) }

// StartAccess implements engine.Window.
func (w *window) StartAccess(a *engine.Access) (engine.Request, error) {
	r := w.engine.newRequest()
	if err := w.forward(*a, r); err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

// forward makes the form with a request unless r is nil.
// It has its own copy of the access, since other threads may call.
func (w *window) forward(a engine.Access, r *request) error {
	finish := stageOnHost(&a)
	var err error
	switch a.Kind {
	case engine.Put:
		err = w.move(put, a.Origin, &a, r)
	case engine.Get:
		err = w.move(get, a.Result, &a, r)
	default:
		err = w.update(&a, r)
	}
	if finish == nil || err != nil {
		return err
	}
	w.staged = append(w.staged, stagedTransfer{rank: a.Rank, finish: finish})
	if r != nil {
		r.then(finish)
	}
	return nil
}

func (w *window) begin(t transfer, r *request, values ...int) error {
	if r == nil {
		return w.engine.call(t.plain, append(values, w.handle)...)
	}
	return w.engine.call(t.withRequest, append(values, w.handle, at(&r.handle))...)
}

// move sends data as bytes, as messages do.
func (w *window) move(t transfer, own datatype.Buffer, a *engine.Access, r *request) error {
	count, ownType := w.engine.describe(own)
	targetCount, targetType := w.engine.describe(a.Target)
	return w.begin(t, r, int(own.Addr), count, ownType, a.Rank, int(a.Target.Addr), targetCount, targetType)
}

// update needs the site's own element types, because the site's MPI does the arithmetic.
func (w *window) update(a *engine.Access, r *request) error {
	e := w.engine
	element, err := e.elementType(a.Target.Type.Base)
	if err != nil {
		return err
	}
	origin, result, place := int(a.Origin.Addr), int(a.Result.Addr), int(a.Target.Addr)
	if a.Kind == engine.CompareAndSwap {
		return e.call(compareAndSwap, origin, int(a.Compare.Addr), result, element, a.Rank, place, w.handle)
	}
	op := theirs(e.Library, a.Op)
	// A network is most likely to do this call in hardware.
	if r == nil && isOneElement(a.Target) && isOneElement(a.Result) && (a.Op == abi.OpNoOp || isOneElement(a.Origin)) {
		return e.call(fetchAndOp, origin, result, element, a.Rank, place, op, w.handle)
	}

	b := builder{engine: e}
	defer b.release()
	count, originType := b.ofElements(a.Origin, element)
	targetCount, targetType := b.ofElements(a.Target, element)
	if a.Kind == engine.Accumulate {
		return w.begin(accumulate, r, origin, count, originType, a.Rank, place, targetCount, targetType, op)
	}
	resultCount, resultType := b.ofElements(a.Result, element)
	return w.begin(getAccumulate, r, origin, count, originType, result, resultCount, resultType,
		a.Rank, place, targetCount, targetType, op)
}

func isOneElement(buf datatype.Buffer) bool { return buf.Count == 1 && buf.Type.Predefined() }

// stagedTransfer has copies on the host until it completes.
type stagedTransfer struct {
	rank int
	// finish copies a result back and frees the copies. It may be called twice.
	finish func()
}

// stageOnHost replaces an access's GPU buffers, since few MPIs take them in one-sided calls even when they are
// CUDA-aware. It returns nil if there are none.
func stageOnHost(a *engine.Access) (finish func()) {
	if a.Origin.Device == nil && a.Result.Device == nil && a.Compare.Device == nil {
		return nil
	}
	var copies [3]*datatype.Spare
	result := a.Result
	fetched := a.Target.Size()
	for i, buf := range []*datatype.Buffer{&a.Origin, &a.Result, &a.Compare} {
		if buf.Device != nil {
			copies[i] = copyToHost(buf)
		}
	}
	staged := a.Result
	return sync.OnceFunc(func() {
		if result.Device != nil {
			stream := datatype.NewSpare(fetched)
			staged.Pack(stream.Bytes, 0)
			result.Unpack(stream.Bytes, 0)
			stream.Release()
		}
		for _, spare := range copies {
			spare.Release()
		}
	})
}

// copyToHost points a buffer at a copy of itself: an array of its elements if they are alike, and else bytes.
func copyToHost(buf *datatype.Buffer) *datatype.Spare {
	element := buf.Type.Base
	if element == nil || element.Size == 0 {
		element = datatype.Byte
	}
	count := buf.Size() / element.Size
	spare := datatype.NewSpare(count * element.Extent)
	onHost := spare.As(count, element)
	buf.CopyTo(onHost)
	*buf = onHost
	return spare
}

// takeStaged removes the staged transfers to a rank, or to all.
func (w *window) takeStaged(rank int) []stagedTransfer {
	var due []stagedTransfer
	kept := w.staged[:0]
	for _, transfer := range w.staged {
		if rank == engine.AllRanks || transfer.rank == rank {
			due = append(due, transfer)
		} else {
			kept = append(kept, transfer)
		}
	}
	w.staged = kept
	return due
}
