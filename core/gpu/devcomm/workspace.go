package devcomm

import (
	"maps"
	"math/rand/v2"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/devcomm/ptx"
)

// workspace is what the library keeps in one of the program's CUDA contexts.
type workspace struct {
	*cuda.Queue
	buffers *Buffers
	context uintptr
	// nonce is never 0. It tells the workspace from every other in the job, and from its successor after a reset.
	nonce uint64

	// direct is the pair of pages for copies that end before they return. Its allocation has directID.
	direct   pagePair
	directID uint64
	// sparePairs are lent to streams, and pairCount is how many have been asked of the driver.
	sparePairs []pagePair
	pairCount  int

	kernels map[ptx.Kernel]cuda.Kernel
	strips  stripTable
	exports exports
	peers   map[peerKey]*peer
	// launched says that this rank did the work of its last collective on a shared GPU.
	launched bool
}

// workspaceIn finds or makes a context's workspace. Every allocation is new after cudaDeviceReset and so comes here,
// which makes this the only place that has to look for a reset.
func (b *Buffers) workspaceIn(context uintptr) (*workspace, error) {
	if w := b.workspaces[context]; w != nil && w.alive() {
		return w, nil
	}
	b.forgetDeadContexts()
	queue, err := cuda.NewQueue(context)
	if err != nil {
		return nil, err
	}
	pushed := queue.Enter()
	defer queue.Leave(pushed)
	direct, err := newPagePair()
	if err != nil {
		queue.Close()
		return nil, err
	}
	b.workspaces[context] = &workspace{
		Queue:    queue,
		buffers:  b,
		context:  context,
		nonce:    rand.Uint64() | 1,
		direct:   direct,
		directID: cuda.Locate(direct.front).ID,
		kernels:  map[ptx.Kernel]cuda.Kernel{},
		peers:    map[peerKey]*peer{},
	}
	return b.workspaces[context], nil
}

func (b *Buffers) forgetDeadContexts() {
	maps.DeleteFunc(b.workspaces, func(_ uintptr, w *workspace) bool { return !w.alive() })
	maps.DeleteFunc(b.allocations, func(_ uint64, a *allocation) bool {
		return b.workspaces[a.workspace.context] != a.workspace
	})
}

// workspaceWith finds this process's workspace by its nonce, or returns nil.
func (b *Buffers) workspaceWith(nonce uint64) *workspace {
	for _, w := range b.workspaces {
		if w.nonce == nonce {
			return w
		}
	}
	return nil
}

// alive is false once the context has been reset or destroyed, which frees our pages with the rest.
func (w *workspace) alive() bool { return cuda.Locate(w.direct.front).ID == w.directID }

// must ends the job on an error. It is for the steps of an operation that other ranks are already waiting for.
func must(err error) {
	if err != nil {
		fault.Raise(err)
	}
}

func (w *workspace) mustWait() {
	err := w.Wait()
	must(err)
}

// kernel compiles a kernel at its first use.
func (w *workspace) kernel(k ptx.Kernel) (cuda.Kernel, error) {
	if kernel, loaded := w.kernels[k]; loaded {
		return kernel, nil
	}
	kernel, err := cuda.Load(k.Source(), k.Name())
	if err == nil {
		w.kernels[k] = kernel
	}
	return kernel, err
}

const (
	warpThreads  = 32
	blockThreads = 256
	// processorBlocks is how many blocks fill a multiprocessor twice over.
	processorBlocks = 16
)

// launch gives each row of the grid a thread for each unit of work, or else the row's share of a full GPU.
func (w *workspace) launch(k ptx.Kernel, units, rows int, parameters []uint64) error {
	kernel, err := w.kernel(k)
	if err != nil {
		return err
	}
	columns := min((units-1)/blockThreads, w.Processors*processorBlocks/rows) + 1
	threads := min(blockThreads, (units+warpThreads-1)/warpThreads*warpThreads)
	return w.Launch(kernel, columns, rows, threads, parameters)
}

// readWord and writeWord reach one word of GPU memory, for the known answers.
func (w *workspace) readWord(from abi.Addr) (word uint64, ok bool) {
	err := w.copyWord(w.direct.front, from)
	return *abi.Ptr[uint64](w.direct.front).Ref(), err == nil
}

func (w *workspace) writeWord(to abi.Addr, word uint64) error {
	abi.Ptr[uint64](w.direct.front).Set(word)
	return w.copyWord(to, w.direct.front)
}

func (w *workspace) copyWord(to, from abi.Addr) error {
	if err := w.Copy(to, from, 8); err != nil {
		return err
	}
	return w.Wait()
}
