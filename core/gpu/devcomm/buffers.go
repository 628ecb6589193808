// Package devcomm moves buffers that lie in GPU memory: through pinned pages to the host, by CUDA IPC to the node's
// other ranks, and by one kernel or by NCCL in collectives. It works in the program's contexts, never makes one, and
// leaves the thread's own current. Callers hold the rank's lock.
//
//	buffers.go     finds out whether a buffer is on a GPU, and checks its bounds
//	workspace.go   our stream, pinned pages and kernels in one context
//	strips.go      copies to and from a buffer that may have gaps
//	staging.go     Pack and Unpack, through pinned pages
//	export.go      tickets, by which other ranks reach our memory
//	import.go      the cache of other ranks' memory that messages have mapped
//	mapping.go     lasting mappings, for windows
//	collective.go  how the ranks agree on a path for a collective
//	one_gpu.go     the path for ranks that share a GPU
//	nccl.go        the path for ranks with a GPU each; nccl_start.go starts it
//	ptx/           the kernels
package devcomm

import (
	"maps"
	"math/rand/v2"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/rocm"
)

// Options are the settings.
type Options struct {
	// IPC and NCCL allow those paths.
	IPC, NCCL bool
	Lock      *engine.Lock
	// Warn tells the user of a fast path that was tried and cannot be used.
	Warn func(string)
}

// Buffers is one process's view of GPU memory. It implements engine.GPUPaths.
type Buffers struct {
	// watch points to zero for as long as no buffer can be on a device.
	watch *uintptr
	// loaded says that the program has the CUDA driver, and amd that it has AMD's, whose memory is refused.
	loaded, amd bool
	// ownMemory needs no question to a driver. It is empty until there is one.
	ownMemory host.OwnMemory
	// onDeviceTest is the C function that asks CUDA, or 0 if that is not all there is to ask.
	onDeviceTest abi.Addr

	options Options
	// process is a random number that tells this process from the others of the job.
	process uint64
	// workspaces go by context, and allocations by ID.
	workspaces  map[uintptr]*workspace
	allocations map[uint64]*allocation
	nccl        ncclState
}

// New neither loads nor starts the driver.
func New(options Options) *Buffers {
	b := &Buffers{
		options:     options,
		process:     rand.Uint64(),
		workspaces:  map[uintptr]*workspace{},
		allocations: map[uint64]*allocation{},
	}
	b.lookForDrivers()
	return b
}

func (b *Buffers) lookForDrivers() {
	b.watch, b.loaded = cuda.Watch()
	b.amd = b.amd || rocm.Loaded()
	if b.amd {
		b.watch = &alwaysPresent
	} else if b.loaded {
		b.onDeviceTest = cuda.OnDeviceTest()
	}
	if b.amd || b.loaded {
		b.ownMemory = host.FindOwnMemory()
	}
}

var alwaysPresent uintptr = 1

// driverLoaded looks again, if the program had not loaded the driver before.
func (b *Buffers) driverLoaded() bool {
	if !b.loaded && !b.amd {
		b.lookForDrivers()
	}
	return b.loaded
}

// Absent is true while the program has not loaded CUDA. It is all that such a program pays.
func (b *Buffers) Absent() bool { return *b.watch == 0 }

// SurelyOnHost is true for an address of which no driver need be asked.
func (b *Buffers) SurelyOnHost(address abi.Addr) bool {
	return *b.watch == 0 || b.ownMemory.Holds(address)
}

// OwnMemoryAddress lets C do as SurelyOnHost does.
func (b *Buffers) OwnMemoryAddress() abi.Addr { return abi.AddressOf(&b.ownMemory) }

// TestAddress lets C find out what Locate would. It is the address of a word that holds a function, or 0.
func (b *Buffers) TestAddress() abi.Addr { return abi.AddressOf(&b.onDeviceTest) }

// WatchAddress lets C do as Absent does. It is the address of a pointer to a word that is 0 while Absent is true.
func (b *Buffers) WatchAddress() abi.Addr { return abi.AddressOf(&b.watch) }

// allocation is one of the program's. It implements datatype.Memory.
type allocation struct {
	cuda.Allocation
	device    datatype.Device
	workspace *workspace
	// handle is nil until it has been exported.
	handle *cuda.Handle
	// onOtherGPU marks a Mapping that the workspace's kernels may be unable to address.
	onOtherGPU bool
}

// Locate gives a buffer its Device, if it is in GPU memory. name is the argument that holds it.
func (b *Buffers) Locate(name string, buf datatype.Buffer) (datatype.Buffer, error) {
	loaded := b.driverLoaded()
	if buf.Size() == 0 {
		return buf, nil
	}
	lower, _ := buf.Type.TrueBounds()
	if b.ownMemory.Holds(buf.Addr + abi.Addr(lower)) {
		return buf, nil
	}
	if b.amd {
		if err := rocm.RefuseDeviceMemory(name, buf.Addr+abi.Addr(lower)); err != nil {
			return buf, err
		}
	}
	if !loaded {
		return buf, nil
	}
	found := cuda.Locate(buf.Addr + abi.Addr(lower))
	if !found.OnDevice {
		return buf, nil
	}
	a := b.allocations[found.ID]
	if a == nil {
		var err error
		a, err = b.adopt(found)
		if err != nil {
			return buf, err
		}
	}
	buf.Device = &a.device
	return buf, Check(name, buf)
}

// knownLimit bounds the records of allocations, of which a pool makes a new one in every step.
const knownLimit = 4 * exportLimit

// adopt makes the record of an allocation that is seen for the first time.
func (b *Buffers) adopt(found cuda.Allocation) (*allocation, error) {
	context, err := cuda.ContextOf(found)
	if err != nil {
		return nil, err
	}
	w, err := b.workspaceIn(context)
	if err != nil {
		return nil, err
	}
	if len(b.allocations) >= knownLimit {
		maps.DeleteFunc(b.allocations, func(_ uint64, a *allocation) bool { return a.handle == nil })
	}
	pushed := w.Enter()
	defer w.Leave(pushed)
	cuda.Settle(found)
	a := &allocation{Allocation: found, workspace: w}
	a.device.Memory = a
	b.allocations[found.ID] = a
	return a, nil
}

// allocationOf gives the allocation in which a buffer on a GPU starts.
func allocationOf(buf datatype.Buffer) *allocation {
	if s, ok := buf.Device.Memory.(*stream); ok {
		return s.allocation
	}
	return buf.Device.Memory.(*allocation)
}

// Check refuses a device buffer that reaches outside device memory. A derived type may span several allocations.
func Check(name string, buf datatype.Buffer) (err error) {
	if buf.Device == nil || buf.Size() == 0 {
		return nil
	}
	in := allocationOf(buf).Allocation
	lower, extent := buf.Type.TrueBounds()
	whole := datatype.Strip{At: lower, Size: extent, Stride: buf.Type.Extent, Count: buf.Count}
	if from, to := span(buf.Addr, whole); holds(in, from, to) {
		return nil
	}
	_, inOnePiece := buf.Contiguous()
	buf.Type.Walk(0, buf.Size(), func(s datatype.Strip) {
		if from, to := span(buf.Addr, s); holds(in, from, to) {
			return
		}
		for i := 0; i < s.Count && err == nil; i++ {
			from := buf.Addr + abi.Addr(s.At+i*s.Stride)
			if !inOnePiece && !holds(in, from, from+1) {
				if next := cuda.Locate(from); next.OnDevice && next.Ordinal == in.Ordinal {
					in = next
				}
			}
			if !holds(in, from, from+abi.Addr(s.Size)) {
				offset := int(from - in.Base)
				err = fault.New(abi.ErrBuffer,
					"%s reaches outside its GPU allocation: %d of %s need bytes %d to %d, and the allocation has %d",
					name, buf.Count, buf.Type.Name(), offset, offset+s.Size, in.Size).
					Fix("check the count, the datatype and the offset; " +
						"a buffer must lie wholly in host memory or in GPU memory")
			}
		}
	})
	return err
}

// span gives the lowest address of a strip, and the one after its highest.
func span(base abi.Addr, s datatype.Strip) (from, to abi.Addr) {
	reach := (s.Count - 1) * s.Stride
	return base + abi.Addr(s.At+min(reach, 0)), base + abi.Addr(s.At+max(reach, 0)+s.Size)
}

func holds(a cuda.Allocation, from, to abi.Addr) bool {
	return from >= a.Base && from <= to && to <= a.Base+abi.Addr(a.Size)
}

// Close ends NCCL's communicators, and lets go of the other ranks' memory, which would outlast their freeing it.
func (b *Buffers) Close() {
	endNCCL(b.nccl.comms...)
	b.nccl.comms = nil
	for _, w := range b.workspaces {
		if w.alive() {
			w.unmapPeers()
		}
	}
}
