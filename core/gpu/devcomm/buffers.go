// Package devcomm moves buffers that lie in GPU memory: through pinned pages to the host, by CUDA IPC to the node's
// other ranks, and by one kernel or by NCCL in collectives. It works in the program's contexts, with the rank's lock held.
package devcomm

import (
	"math/rand/v2"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
	"rankyoke/core/gpu/cuda"
)

// Options are the settings.
type Options struct {
	IPC, NCCL bool
	Lock      *engine.Lock
	// Warn speaks of a fast path that was tried and cannot be used.
	Warn func(string)
}

// Buffers is one process's view of GPU memory. It implements engine.GPUPaths.
type Buffers struct {
	// watch points to zero for as long as no buffer can be on a device.
	watch  *uintptr
	loaded bool

	options     Options
	process     uint64
	stations    map[uintptr]*station
	allocations map[uint64]*allocation
	cliques     map[string]*clique
}

// New neither loads nor starts the driver.
func New(options Options) *Buffers {
	d := &Buffers{
		options: options, process: rand.Uint64(),
		stations: map[uintptr]*station{}, allocations: map[uint64]*allocation{}, cliques: map[string]*clique{},
	}
	d.watch, d.loaded = cuda.Watch()
	return d
}

// Absent is true while the program has not loaded CUDA. It is all that such a program pays.
func (d *Buffers) Absent() bool { return *d.watch == 0 }

// allocation is one of the program's. It implements datatype.Memory.
type allocation struct {
	cuda.Allocation
	device  datatype.Device
	station *station
	handle  *cuda.Handle
}

// Locate gives a buffer its Device, if it is in GPU memory. name is the argument that holds it.
func (d *Buffers) Locate(name string, buf datatype.Buffer) (datatype.Buffer, error) {
	if !d.loaded {
		d.watch, d.loaded = cuda.Watch()
	}
	if !d.loaded || buf.Size() == 0 {
		return buf, nil
	}
	lower, _ := buf.Type.TrueBounds()
	found := cuda.Locate(buf.Addr + abi.Addr(lower))
	if !found.OnDevice {
		return buf, nil
	}
	a := d.allocations[found.ID]
	if a == nil {
		var err error
		if a, err = d.adopt(found); err != nil {
			return buf, err
		}
	}
	buf.Device = &a.device
	return buf, Check(name, buf)
}

// knownLimit bounds the records of allocations, of which a pool makes a new one in every step.
const knownLimit = 4 * exportLimit

func (d *Buffers) adopt(found cuda.Allocation) (*allocation, error) {
	s, err := d.stationFor(found)
	if err != nil {
		return nil, err
	}
	if len(d.allocations) >= knownLimit {
		for id, a := range d.allocations {
			if a.handle == nil {
				delete(d.allocations, id)
			}
		}
	}
	defer s.Leave(s.Enter())
	cuda.Settle(found)
	a := &allocation{Allocation: found, station: s}
	a.device.Memory, d.allocations[found.ID] = a, a
	return a, nil
}

// home is the allocation in which a device buffer starts.
func home(buf datatype.Buffer) *allocation {
	if s, ok := buf.Device.Memory.(*stream); ok {
		return s.home
	}
	return buf.Device.Memory.(*allocation)
}

// Check refuses a device buffer that reaches outside device memory. A derived type may span several allocations.
func Check(name string, buf datatype.Buffer) (err error) {
	if buf.Device == nil || buf.Size() == 0 {
		return nil
	}
	in := home(buf).Allocation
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
				err = fault.New(abi.ErrBuffer, "%s reaches outside its GPU allocation: %d of %s need bytes %d to %d, and the allocation has %d",
					name, buf.Count, buf.Type.Name(), int(from-in.Base), int(from-in.Base)+s.Size, in.Size).
					Fix("check the count, the datatype and the offset; a buffer must lie wholly in host memory or in GPU memory")
			}
		}
	})
	return err
}

func span(base abi.Addr, s datatype.Strip) (from, to abi.Addr) {
	reach := (s.Count - 1) * s.Stride
	return base + abi.Addr(s.At+min(reach, 0)), base + abi.Addr(s.At+max(reach, 0)+s.Size)
}

func holds(a cuda.Allocation, from, to abi.Addr) bool {
	return from >= a.Base && from <= to && to <= a.Base+abi.Addr(a.Size)
}

// Close lets go of the other ranks' memory, which would otherwise outlast their freeing it.
func (d *Buffers) Close() {
	for _, s := range d.stations {
		if s.alive() {
			s.forgetPeers()
		}
	}
}
