package site

import (
	"runtime"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

var (
	winCreate         = need("Win_create")
	winAllocate       = need("Win_allocate")
	winAllocateShared = need("Win_allocate_shared")
	winCreateDynamic  = need("Win_create_dynamic")
	winSharedQuery    = need("Win_shared_query")
	winAttach         = need("Win_attach")
	winDetach         = need("Win_detach")
	winFree           = need("Win_free")
	winGetAttr        = need("Win_get_attr")
	winGetGroup       = need("Win_get_group")
	winSetErrhandler  = need("Win_set_errhandler")
	infoCreate        = need("Info_create")
	infoSet           = need("Info_set")
	infoFree          = need("Info_free")
)

// window implements engine.Window on a window of the site's, whose displacements are in bytes.
type window struct {
	engine *Engine
	handle int
	// group is the site's group of the window's ranks.
	group  int
	rank   int
	flavor int
	base   abi.Addr
	// locks counts the passive epochs that are open.
	locks int
	// staged lists the transfers whose GPU buffers have copies on the host.
	staged []stagedTransfer
}

// NewWindow keeps a window on the node if all its ranks are there, and else makes one of the site's.
func (e *Engine) NewWindow(over engine.Comm, plan engine.WindowPlan) (engine.Window, error) {
	c := over.(*comm)
	if c.size == 1 {
		return e.loneWindow(plan)
	}
	if c.node != nil && c.levels == nil {
		c.levels = c.findLevels()
	}
	if c.levels != nil && c.onOneNode() {
		return c.node.newWindow(c.levels.near, plan)
	}
	if err := e.checkWindowMemory(plan.Memory); err != nil {
		return nil, err
	}
	w := &window{engine: e, rank: c.rank, flavor: plan.Flavor, base: plan.Memory.Addr}
	if err := w.open(c.handle, plan); err != nil {
		return nil, err
	}
	e.must(winSetErrhandler, w.handle, e.errorsReturn)
	w.group = e.result(winGetGroup, w.handle)
	return w, nil
}

func (e *Engine) checkWindowMemory(memory datatype.Buffer) error {
	if memory.Device == nil || e.cudaAware() {
		return nil
	}
	return fault.New(abi.ErrBase, "base is in GPU memory, which %s cannot be given as a window", e.Path).
		Fix("keep the window in host memory, where GPU buffers can still be put and got, or load a CUDA-aware MPI")
}

func (w *window) open(comm int, plan engine.WindowPlan) (err error) {
	e := w.engine
	size := plan.Memory.Count
	switch plan.Flavor {
	case abi.WinFlavorCreate:
		w.handle, err = e.try(winCreate, int(w.base), size, 1, e.infoNull, comm)
	case abi.WinFlavorDynamic:
		w.handle, err = e.try(winCreateDynamic, e.infoNull, comm)
	case abi.WinFlavorAllocate:
		// Some MPIs lay the parts of a node end to end, and so would misalign those after an odd one.
		const alignment = 64
		err = w.allocate(winAllocate, (size+alignment-1)&^(alignment-1), e.infoNull, comm)
	case abi.WinFlavorShared:
		info := e.sharingHints(plan.Spaced)
		defer e.change(infoFree, info)
		err = w.allocate(winAllocateShared, size, info, comm)
	}
	return err
}

func (w *window) allocate(call function, size, info, comm int) error {
	r := w.engine.newRequest()
	defer r.release()
	err := w.engine.call(call, size, 1, info, comm, at(&r.other), at(&r.handle))
	w.base = abi.Addr(r.other)
	w.handle = r.handle
	return err
}

func (e *Engine) sharingHints(spaced bool) int {
	var pin runtime.Pinner
	defer pin.Unpin()
	info := e.result(infoCreate)
	if spaced {
		e.must(infoSet, info, lend(&pin, []byte("alloc_shared_noncontig\x00")), lend(&pin, []byte("true\x00")))
	}
	return info
}

// Part implements engine.Window.
func (w *window) Part(rank int) (abi.Addr, bool) {
	if rank == w.rank {
		return w.base, true
	}
	if w.flavor != abi.WinFlavorShared {
		return 0, false
	}
	r := w.engine.newRequest()
	defer r.release()
	base := w.engine.result(winSharedQuery, w.handle, rank, at(&r.other), at(&r.flag))
	return abi.Addr(base), true
}

// Mapped is nil, since the site's MPI may not have taken a lock when its call returns.
func (w *window) Mapped(int) engine.MappedParts { return nil }

// Foreign implements engine.Window.
func (w *window) Foreign(int) *engine.ForeignPart { return nil }

// Model implements engine.Window.
func (w *window) Model() int {
	e := w.engine
	r := e.newRequest()
	defer r.release()
	e.must(winGetAttr, w.handle, e.WinModel, at(&r.other), at(&r.flag))
	if r.flag != 0 && int(*abi.Ptr[int32](r.other).Ref()) == e.WinUnified {
		return abi.WinUnified
	}
	return abi.WinSeparate
}

// Attach implements engine.Window.
func (w *window) Attach(memory datatype.Buffer) error {
	if err := w.engine.checkWindowMemory(memory); err != nil {
		return err
	}
	return w.engine.call(winAttach, w.handle, int(memory.Addr), memory.Count)
}

// Detach implements engine.Window.
func (w *window) Detach(base abi.Addr) error { return w.engine.call(winDetach, w.handle, int(base)) }

// Free implements engine.Window.
func (w *window) Free() error {
	w.engine.change(groupFree, w.group)
	w.engine.change(winFree, w.handle)
	return nil
}
