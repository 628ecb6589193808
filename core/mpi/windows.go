package mpi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/engine/onesided"
	"rankyoke/core/mpi/group"
)

// Windows owns the windows of one-sided communication. This file makes and frees them,
// window_epochs.go and window_flushes.go synchronize them, and window_access.go and window_direct.go transfer data.
type Windows struct {
	calls *Calls
	made  table[abi.Win, *window]
	// maker is nil until the first window.
	maker engine.Windows
	// count numbers the windows that have no name.
	count int
}

type window struct {
	engine.Window
	object
	epochs
	number int
	flavor int
	// spaced says that the parts of a shared window need not follow each other.
	spaced  bool
	rank    int
	members group.Group
	// ranks is the inverse of members, made by the first call that takes a group.
	ranks map[int32]int32
	// parts is by rank. Those of a dynamic window are empty.
	parts []windowPart
	// mapped is nil unless the engine lets transfers use some of the parts directly.
	mapped engine.MappedParts
	// attached is this rank's memory in a dynamic window.
	attached engine.Regions
	// access is scratch for the transfer that is being called, so that it allocates nothing.
	access engine.Access
}

// windowPart is what an origin must know of a target's memory.
type windowPart struct {
	size, unit int
	// mapped is the part's address in this process if transfers may use it directly, and else 0.
	mapped abi.Addr
	// foreign is set if transfers may instead use the kernel directly.
	foreign *engine.ForeignPart
}

func (ws *Windows) init(m *Calls) {
	ws.calls = m
	ws.made.skip = windowGeneration
}

func (ws *Windows) find(handle abi.Win) (*window, error) {
	if w := ws.made.get(handle); w != nil {
		return *w, nil
	}
	return nil, fault.New(abi.ErrWin, "win is %s, which is not a window", abi.Name(handle)).
		Fix("pass a window that this rank has made and not freed")
}

func (ws *Windows) object(handle uintptr) (*object, error) {
	w, err := ws.find(abi.Win(handle))
	if err != nil {
		return nil, err
	}
	return &w.object, nil
}

// title is what a report calls a window. One with no name goes by the order in which its rank made it.
func (w *window) title() string {
	if w.name != "" {
		return "window " + strconv.Quote(w.name)
	}
	return fmt.Sprintf("window %d", w.number)
}

// WinCreate opens the program's memory.
func (ws *Windows) WinCreate(base abi.Addr, size, unit int, info abi.Info, comm abi.Comm, win abi.Ptr[abi.Win]) error {
	a := ws.calls.checkIntra(comm)
	memory := a.windowMemory(base, size)
	_, err := ws.open(&a, engine.WindowPlan{Flavor: abi.WinFlavorCreate, Memory: memory}, unit, info, win)
	return err
}

// WinAllocate opens new memory.
func (ws *Windows) WinAllocate(
	size, unit int, info abi.Info, comm abi.Comm, base abi.Ptr[abi.Addr], win abi.Ptr[abi.Win],
) error {
	return ws.allocate(abi.WinFlavorAllocate, size, unit, info, comm, base, win)
}

// WinAllocateShared opens new memory that every rank can load and store.
func (ws *Windows) WinAllocateShared(
	size, unit int, info abi.Info, comm abi.Comm, base abi.Ptr[abi.Addr], win abi.Ptr[abi.Win],
) error {
	return ws.allocate(abi.WinFlavorShared, size, unit, info, comm, base, win)
}

func (ws *Windows) allocate(
	flavor, size, unit int, info abi.Info, comm abi.Comm, base abi.Ptr[abi.Addr], win abi.Ptr[abi.Win],
) error {
	a := ws.calls.checkIntra(comm)
	a.windowSize(size)
	plan := engine.WindowPlan{Flavor: flavor, Memory: datatype.Buffer{Count: size, Type: datatype.Byte}}
	w, err := ws.open(&a, plan, unit, info, win)
	if err != nil {
		return err
	}
	own, _ := w.Part(w.rank)
	base.Set(own)
	return nil
}

// WinCreateDynamic makes a window to which each rank attaches memory later.
func (ws *Windows) WinCreateDynamic(info abi.Info, comm abi.Comm, win abi.Ptr[abi.Win]) error {
	a := ws.calls.checkIntra(comm)
	plan := engine.WindowPlan{Flavor: abi.WinFlavorDynamic, Memory: datatype.Buffer{Type: datatype.Byte}}
	_, err := ws.open(&a, plan, 1, info, win)
	return err
}

func (a *checker) windowSize(size int) {
	if size < 0 || size > datatype.MaxBytes {
		a.fail(fault.New(abi.ErrSize, "size is %d", size).
			Fix("pass a number of bytes, 0 or more; in Fortran it must be of RYK_ADDRESS_KIND"))
	}
}

var windowBase = &role{buf: "base", count: "size", datatype: "datatype"}

func (a *checker) windowMemory(base abi.Addr, size int) datatype.Buffer {
	a.windowSize(size)
	if a.err != nil {
		return datatype.Buffer{}
	}
	return a.buffer(windowBase, base, size, abi.TypeByte)
}

// open is collective once the arguments have passed.
func (ws *Windows) open(
	a *checker, plan engine.WindowPlan, unit int, info abi.Info, win abi.Ptr[abi.Win],
) (*window, error) {
	leave := a.enterCollective()
	defer leave()
	given := a.hints(info)
	if unit <= 0 {
		a.fail(fault.New(abi.ErrDisp, "disp_unit is %d", unit).Fix("pass the size of an element in bytes, or 1"))
	}
	if a.err != nil {
		return nil, a.err
	}
	parts, err := ws.shareParts(a.comm, plan.Flavor, windowPart{size: plan.Memory.Count, unit: unit})
	if err != nil {
		return nil, err
	}
	ws.count++
	w := &window{
		number:  ws.count,
		flavor:  plan.Flavor,
		spaced:  given.isTrue("alloc_shared_noncontig"),
		rank:    a.comm.rank,
		members: groupOf(a.comm),
		parts:   parts,
		epochs:  epochs{towards: make([]accessEpoch, len(parts))},
	}
	plan.Name = w.title
	plan.GPUs = windowGPUs{buffers: ws.calls.host.GPUBuffers}
	plan.Spaced = w.spaced
	w.Window, err = ws.engineWindows().NewWindow(a.comm.Comm, plan)
	if err != nil {
		return nil, err
	}
	w.findDirectParts()
	handle, entry := ws.made.add("windows")
	*entry = w
	w.object = newObject(handle, fatal)
	w.hints = slices.Clone(windowDefaults)
	w.hints.merge(given...)
	w.predefine()
	win.Set(handle)
	return w, nil
}

// windowDefaults are the hints that MPI defines for every window.
var windowDefaults = hints{
	{key: "no_locks", value: "false"},
	{key: "accumulate_ordering", value: "rar,raw,war,waw"},
	{key: "accumulate_ops", value: "same_op_no_op"},
	{key: "mpi_accumulate_granularity", value: "0"},
	{key: "same_size", value: "false"},
	{key: "same_disp_unit", value: "false"},
	{key: "alloc_shared_noncontig", value: "false"},
}

func (h hints) isTrue(key string) bool {
	i := h.index(key)
	return i >= 0 && strings.EqualFold(h[i].value, "true")
}

var flavorCalls = map[int]string{
	abi.WinFlavorCreate:   "ryk_win_create",
	abi.WinFlavorAllocate: "ryk_win_allocate",
	abi.WinFlavorShared:   "ryk_win_allocate_shared",
	abi.WinFlavorDynamic:  "ryk_win_create_dynamic",
}

// shareParts tells every rank the size and unit of each part, so that an origin can check its own accesses.
func (ws *Windows) shareParts(c *communicator, flavor int, own windowPart) ([]windowPart, error) {
	type report struct {
		windowPart
		flavor int
	}
	reports, err := engine.Share(c.Comm, report{windowPart: own, flavor: flavor})
	if err != nil {
		return nil, err
	}
	parts := make([]windowPart, len(reports))
	for rank, r := range reports {
		if r.flavor != reports[0].flavor {
			return nil, fault.New(abi.ErrNotSame, "rank 0 called %s, but rank %d called %s",
				flavorCalls[reports[0].flavor], rank, flavorCalls[r.flavor]).
				Fix("make a window with the same call on every rank; one that offers no memory passes a size of 0")
		}
		parts[rank] = r.windowPart
	}
	return parts, nil
}

// engineWindows gives the engine's own windows, or else builds them on its shared memory.
func (ws *Windows) engineWindows() engine.Windows {
	if ws.maker != nil {
		return ws.maker
	}
	switch e := ws.calls.engine.(type) {
	case engine.Windows:
		ws.maker = e
	case onesided.Engine:
		ws.maker = onesided.New(e)
	default:
		fault.Raise(fault.New(abi.ErrUnsupportedOperation, "this engine has no windows").Fix("report this as a bug"))
	}
	return ws.maker
}

// predefine sets the attributes that describe a window. C gets the base itself, and a pointer to each of the others.
func (w *window) predefine() {
	base, _ := w.Part(w.rank)
	own := w.parts[w.rank]
	w.predefined = map[int]*attribute{
		abi.WinBase:         {value: int(base), language: C},
		abi.WinSize:         {value: own.size, language: FortranAddress},
		abi.WinDispUnit:     {value: own.unit, language: FortranInteger},
		abi.WinCreateFlavor: {value: w.flavor, language: FortranInteger},
		abi.WinModel:        {value: w.Model(), language: FortranInteger},
	}
}

// WinSharedQuery takes RYK_PROC_NULL for the first rank that has memory.
func (ws *Windows) WinSharedQuery(
	win abi.Win, rank int, size abi.Ptr[int], unit abi.CountRef, base abi.Ptr[abi.Addr],
) error {
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	if w.flavor == abi.WinFlavorDynamic {
		return fault.New(abi.ErrRmaFlavor, "%s is dynamic, and has no parts to query", w.title()).
			Fix("make it with ryk_win_allocate_shared")
	}
	if rank == abi.ProcNull {
		rank = max(0, slices.IndexFunc(w.parts, func(p windowPart) bool { return p.size > 0 }))
	}
	if err := w.checkRank("rank", rank); err != nil {
		return err
	}
	part := w.parts[rank]
	address, reachable := w.Part(rank)
	// An empty part has a useful address only where the next part follows it. Programs expect null otherwise.
	if !reachable || part.size == 0 && w.spaced {
		part.size = 0
		address = 0
	}
	size.Set(part.size)
	unit.Set(part.unit)
	base.Set(address)
	return nil
}

func (w *window) checkRank(name string, rank int) error {
	if uint(rank) < uint(len(w.parts)) {
		return nil
	}
	return fault.New(abi.ErrRank, "%s is %d, but %s has %s", name, rank, w.title(), fault.Count(len(w.parts), "rank")).
		Fix("pass a rank from 0 to %d, or RYK_PROC_NULL for no rank", len(w.parts)-1)
}

func (ws *Windows) findDynamic(win abi.Win) (*window, error) {
	w, err := ws.find(win)
	if err == nil && w.flavor != abi.WinFlavorDynamic {
		return nil, fault.New(abi.ErrRmaFlavor, "%s was made by %s, and its memory cannot change",
			w.title(), flavorCalls[w.flavor]).Fix("make it with ryk_win_create_dynamic")
	}
	return w, err
}

// WinAttach adds memory to this rank's part of a dynamic window.
func (ws *Windows) WinAttach(win abi.Win, base abi.Addr, size int) error {
	w, err := ws.findDynamic(win)
	if err != nil {
		return err
	}
	a := ws.calls.checker()
	memory := a.windowMemory(base, size)
	if a.err != nil {
		return a.err
	}
	region := engine.Region{Base: base, Size: size}
	if other, found := w.attached.Overlapping(region); found {
		return fault.New(abi.ErrRmaAttach, "the %s at %#x overlap the %s at %#x, which are attached to %s already",
			fault.Count(size, "byte"), uintptr(base), fault.Count(other.Size, "byte"), uintptr(other.Base), w.title()).
			Fix("attach each piece of memory once, and detach it before it is freed")
	}
	if len(w.attached) == engine.MaxRegions {
		return fault.New(abi.ErrRmaAttach, "this rank has attached %d regions to %s, which is the limit",
			engine.MaxRegions, w.title()).Fix("attach one pool, and allocate from that")
	}
	if err := w.Attach(memory); err != nil {
		return err
	}
	w.attached = w.attached.With(region)
	return nil
}

// WinDetach undoes WinAttach.
func (ws *Windows) WinDetach(win abi.Win, base abi.Addr) error {
	w, err := ws.findDynamic(win)
	if err != nil {
		return err
	}
	left, found := w.attached.Without(base)
	if !found {
		return fault.New(abi.ErrBase, "base is %#x, where no memory is attached to %s", uintptr(base), w.title()).
			Fix("pass the address that ryk_win_attach was given, once")
	}
	w.attached = left
	return w.Detach(base)
}

// WinGetGroup gives the ranks of a window.
func (ws *Windows) WinGetGroup(win abi.Win, newgroup abi.Ptr[abi.Group]) error {
	w, err := ws.find(win)
	if err != nil {
		return err
	}
	a := ws.calls.checker()
	return a.newGroup(w.members, newgroup)
}

// WinFree is collective.
func (ws *Windows) WinFree(win abi.Ptr[abi.Win]) error {
	handle := *win.Ref()
	w, err := ws.find(handle)
	if err != nil {
		return err
	}
	if err := ws.free(w); err != nil {
		return w.blame(err)
	}
	ws.made.remove(handle)
	win.Set(abi.WinNull)
	return nil
}

func (ws *Windows) free(w *window) error {
	if err := w.checkNoEpoch(); err != nil {
		return err
	}
	if err := ws.calls.Attributes.deleteAll(&w.object); err != nil {
		return err
	}
	return w.Free()
}

// checkFinished is for finalize. It speaks of transfers that no synchronization has completed,
// which another MPI may lose.
func (ws *Windows) checkFinished() error {
	for _, entry := range ws.made.all() {
		if w := *entry; w.transferred {
			problem := fault.New(abi.ErrRmaSync, "transfers on %s were never completed", w.title()).
				Fix("end their epoch with %s, and free the window", w.closingCall())
			return ws.calls.host.Checks.WarnOrFail(shm.AboutLeftovers, problem)
		}
	}
	return nil
}
