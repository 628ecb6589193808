package devcomm

import (
	"maps"
	"math/rand/v2"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/devcomm/ptx"
)

// station is what the library keeps in one context.
type station struct {
	*cuda.Queue
	devices *Buffers
	context uintptr
	// nonce tells it from every other, also after a reset. Its beacon holds it for other ranks to find.
	nonce uint64

	// direct is the pair of pages for copies that end before they return, and pairs are lent to streams.
	direct    pair
	directID  uint64
	pairs     []pair
	pairCount int

	kernels  map[ptx.Kernel]cuda.Kernel
	strips   stripTable
	exports  exports
	peers    map[peerKey]*peer
	launched bool
}

func (d *Buffers) stationFor(a cuda.Allocation) (*station, error) {
	context, err := cuda.ContextOf(a)
	if err != nil {
		return nil, err
	}
	// All memory is new after cudaDeviceReset, so this is the only place that has to look for one.
	old := d.stations[context]
	if old != nil && old.alive() {
		return old, nil
	}
	maps.DeleteFunc(d.allocations, func(_ uint64, a *allocation) bool { return a.station == old })
	s := &station{devices: d, context: context, nonce: rand.Uint64() | 1, kernels: map[ptx.Kernel]cuda.Kernel{}, peers: map[peerKey]*peer{}}
	if s.Queue, err = cuda.NewQueue(context); err != nil {
		return nil, err
	}
	defer s.Leave(s.Enter())
	if s.direct, err = newPair(); err != nil {
		return nil, err
	}
	s.directID, d.stations[context] = cuda.Locate(s.direct.front).ID, s
	return s, nil
}

func (s *station) alive() bool { return cuda.Locate(s.direct.front).ID == s.directID }

// must is for the steps of an operation that is under way, and that other ranks are waiting for.
func must(err error) {
	if err != nil {
		fault.Raise(err)
	}
}

func (s *station) wait() { must(s.Wait()) }

func (s *station) kernel(k ptx.Kernel) (cuda.Kernel, error) {
	kernel, ok := s.kernels[k]
	if ok {
		return kernel, nil
	}
	kernel, err := cuda.Load(ptx.Source(k), k.Name())
	if err == nil {
		s.kernels[k] = kernel
	}
	return kernel, err
}

const (
	blockThreads = 256
	// processorBlocks fill a multiprocessor.
	processorBlocks = 8
)

// launch gives each row of the grid a thread for each unit, or its share of a full GPU.
func (s *station) launch(k ptx.Kernel, units, rows int, words []uint64) error {
	kernel, err := s.kernel(k)
	if err != nil {
		return err
	}
	columns := min((units-1)/blockThreads, s.Processors*processorBlocks*2/rows) + 1
	return s.Launch(kernel, columns, rows, min(blockThreads, (units+31)&^31), words)
}

// readWord and writeWord are for the known answers.
func (s *station) readWord(from abi.Addr) (uint64, bool) {
	ok := s.Copy(s.direct.front, from, 8) == nil && s.Wait() == nil
	return *abi.Ptr[uint64](s.direct.front).Ref(), ok
}

func (s *station) writeWord(to abi.Addr, word uint64) bool {
	abi.Ptr[uint64](s.direct.front).Set(word)
	return s.Copy(to, s.direct.front, 8) == nil && s.Wait() == nil
}
