package onesided

import (
	"os"
	"slices"
	"unsafe"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
	"rankyoke/core/engine"
)

// window implements engine.Window.
type window struct {
	*Windows
	rank int
	// members gives each rank's number in the world.
	members []int32
	flavor  int
	name    func() string
	gpus    engine.WindowGPUs

	// offset and size are those of the window's range of the job's memory, which is mapped at memory.
	offset uint64
	size   int
	memory unsafe.Pointer
	layout layout
	header *header
	slots  []slot
	parts  []part
	// usesAgent says that this rank's agent runs for this window.
	usesAgent bool
	// views maps the created parts that lie in the job's memory. It is nil if there are none.
	views *shm.Views

	barrier  barrierWait
	exposure exposureWait
	// targets are the ranks of the epoch that Start has begun.
	targets []int32
}

// part is one rank's memory as this rank sees it.
type part struct {
	base abi.Addr
	// device is nil if loads and stores reach the memory.
	device *datatype.Device
	// isForeign says that the kernel copies to and from it.
	isForeign bool
	// agent is the way through the rank's agent, once that has been needed.
	agent *datatype.Device
	// release closes memory that was opened on a GPU.
	release func()

	// starts and posts count this rank's epochs towards the other, as an origin and as a target.
	starts, posts uint32
	// mayBeUnposted says that the other may not yet have begun the exposure that matches this rank's Start.
	mayBeUnposted bool
	post          postWait
	lock          lockWait
}

// offer is what each rank tells the others of its part.
type offer struct {
	base     abi.Addr
	size     int
	probe    abi.Addr
	onDevice bool
	spaced   bool
	// place is where a created part lies, if that is in the job's memory.
	place    shm.Place
	isPlaced bool
}

// answer is what each rank says once it has seen the offers.
type answer struct {
	// offset is that of the range, which rank 0 reserves.
	offset uint64
	// needsAgents says that the kernel will not copy between this rank and some other.
	needsAgents bool
}

// NewWindow implements engine.Windows.
func (ws *Windows) NewWindow(c engine.Comm, plan engine.WindowPlan) (engine.Window, error) {
	w := &window{
		Windows: ws,
		rank:    c.Rank(),
		members: c.Members(),
		flavor:  plan.Flavor,
		name:    plan.Name,
		gpus:    plan.GPUs,
		layout:  layoutFor(c.Size(), plan.Flavor == abi.WinFlavorDynamic),
		parts:   make([]part, c.Size()),
	}
	offers, err := engine.Share(c, ws.offerFor(plan))
	if err != nil {
		return nil, err
	}
	places, err := w.measure(offers)
	if err != nil {
		return nil, err
	}
	answers, err := engine.Share(c, w.answerTo(offers))
	if err != nil {
		return nil, err
	}
	w.mapRange(answers[0].offset)
	if w.allocates() {
		for rank, place := range places {
			w.parts[rank].base = abi.Addr(w.memory) + abi.Addr(place)
		}
		return w, nil
	}
	if plan.Memory.Device != nil || slices.ContainsFunc(answers, func(a answer) bool { return a.needsAgents }) {
		w.useAgent()
	}
	w.reachOwnMemories(offers, plan.Memory)
	return w, w.openGPUMemories(c, offers, plan.Memory)
}

func (w *window) allocates() bool {
	return w.flavor == abi.WinFlavorAllocate || w.flavor == abi.WinFlavorShared
}

func (ws *Windows) offerFor(plan engine.WindowPlan) offer {
	own := offer{
		base:     plan.Memory.Addr,
		size:     plan.Memory.Count,
		onDevice: plan.Memory.Device != nil,
		spaced:   plan.Spaced || plan.Flavor != abi.WinFlavorShared,
	}
	if ws.engine.AcceptsWrites() {
		own.probe = abi.AddressOf(&ws.probe)
	}
	if plan.Flavor == abi.WinFlavorCreate && own.size > 0 && !own.onDevice {
		own.place, own.isPlaced = ws.job.Locate(own.base, own.size)
	}
	return own
}

// measure sets the size of the range, and gives the place in it of each allocated part.
// Every rank gets the same result.
func (w *window) measure(offers []offer) ([]int, error) {
	w.size = w.layout.data
	if !w.allocates() {
		return nil, nil
	}
	// A part on pages of its own lies near the rank that touches it first.
	spaced := !slices.ContainsFunc(offers, func(o offer) bool { return !o.spaced })
	limit := machineMemory()
	places := make([]int, len(offers))
	for rank, o := range offers {
		if o.size > limit {
			return nil, fault.New(abi.ErrNoMem, "rank %d asks for a window of %s, and this machine has %s of memory",
				rank, humanize.IBytes(uint64(o.size)), humanize.IBytes(uint64(limit))).
				Fix("ask for less; in Fortran, pass a size of RYK_ADDRESS_KIND")
		}
		places[rank] = w.size
		w.size += o.size
		if spaced {
			w.size = roundUp(w.size, os.Getpagesize())
		}
	}
	return places, nil
}

func machineMemory() int {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	return int(info.Totalram+info.Totalswap) * int(info.Unit)
}

func (w *window) answerTo(offers []offer) answer {
	var own answer
	if w.rank == 0 {
		offset, err := w.job.Reserve(w.size)
		if err != nil {
			fault.Raise(err)
		}
		own.offset = offset
	}
	if w.allocates() {
		return own
	}
	for rank, o := range offers {
		if rank != w.rank && !w.mayWrite(w.members[rank], o.probe) {
			own.needsAgents = true
		}
	}
	return own
}

// mapRange ends the job if it fails, because the other ranks have the window already.
func (w *window) mapRange(offset uint64) {
	mapMemory := w.job.Map
	if w.allocates() {
		mapMemory = w.job.MapBuffers
	}
	memory, err := mapMemory(offset, w.size)
	if err != nil {
		fault.Raise(err)
	}
	w.offset = offset
	w.memory = memory
	w.header = (*header)(memory)
	w.slots = unsafe.Slice((*slot)(unsafe.Add(memory, unsafe.Sizeof(header{}))), len(w.parts))
}

// reachOwnMemories chooses the way to each part of a window whose memory is the program's.
func (w *window) reachOwnMemories(offers []offer, own datatype.Buffer) {
	for rank, o := range offers {
		p := &w.parts[rank]
		p.base = o.base
		if rank == w.rank {
			p.device = own.Device
			continue
		}
		viewed, isViewed := w.view(o)
		switch {
		case isViewed:
			p.base = viewed
		case o.onDevice || !w.writable[w.members[rank]]:
			p.device = w.throughAgent(rank)
		default:
			p.device = w.throughKernel(rank)
			p.isForeign = true
		}
	}
}

// openGPUMemories replaces the way through an agent wherever this rank can map another's GPU memory.
func (w *window) openGPUMemories(c engine.Comm, offers []offer, own datatype.Buffer) error {
	if !slices.ContainsFunc(offers, func(o offer) bool { return o.onDevice }) {
		return nil
	}
	var ticket []byte
	if own.Device != nil {
		ticket = w.gpus.Export(own)
	}
	tickets, err := engine.Trade(c, slices.Repeat([][]byte{ticket}, len(offers)))
	for rank, ticket := range tickets {
		if rank == w.rank || len(ticket) == 0 {
			continue
		}
		if memory, release, ok := w.gpus.Open(ticket); ok {
			w.parts[rank] = part{base: memory.Addr, device: memory.Device, release: release}
		}
	}
	return err
}

// Part implements engine.Window.
func (w *window) Part(rank int) (abi.Addr, bool) {
	return w.parts[rank].base, w.parts[rank].device == nil || rank == w.rank
}

// Mapped implements engine.Window.
func (w *window) Mapped(rank int) engine.MappedParts {
	if w.flavor == abi.WinFlavorDynamic || w.parts[rank].device != nil {
		return nil
	}
	return w
}

// Foreign implements engine.Window.
func (w *window) Foreign(rank int) *engine.ForeignPart {
	if !w.parts[rank].isForeign {
		return nil
	}
	pid, _ := w.engine.Process(int(w.members[rank]))
	update := func(address uintptr, operand []byte, combine reduce.Kernel) bool {
		return w.updateForeign(rank, pid, address, operand, combine)
	}
	return &engine.ForeignPart{PID: pid, Base: uintptr(w.parts[rank].base), Update: update}
}

// Model implements engine.Window.
func (w *window) Model() int { return abi.WinUnified }

// Free implements engine.Window.
func (w *window) Free() error {
	// An owner may free its GPU memory once it has passed the barrier, and by then nobody may have it mapped.
	for _, p := range w.parts {
		if p.release != nil {
			p.release()
		}
	}
	w.passBarrier(freeing)
	if w.usesAgent {
		w.agent.release()
	}
	last := w.header.left.Add(1) == uint64(len(w.parts))
	w.closeViews()
	shm.Unmap(w.memory, w.size)
	if last {
		w.job.Release(w.offset, w.size)
	}
	return nil
}

// worldRanks lists, by their numbers in the world, the ranks for which a test is true.
func (w *window) worldRanks(test func(rank int) bool) []int {
	var ranks []int
	for rank, member := range w.members {
		if test(rank) {
			ranks = append(ranks, int(member))
		}
	}
	slices.Sort(ranks)
	return ranks
}

func (w *window) wake(rank int) { w.engine.WakeRank(int(w.members[rank])) }

func (w *window) wakeAll() {
	for rank := range w.members {
		w.wake(rank)
	}
}
