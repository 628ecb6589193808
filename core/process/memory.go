package process

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
)

// leastSharedAllocation is the size from which the C library, too, would ask the kernel for pages.
const leastSharedAllocation = 128 << 10

// shareAllocations lets large ones come from the job's memory from now on.
func (p *Process) shareAllocations(job *shm.Job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sharedHeap = shm.NewHeap(job)
}

// AllocMem allocates from the job's memory, where reductions and windows can use it as it lies, or else from the C
// library's heap. Even a size of 0 gets an address of its own.
func (p *Process) AllocMem(size int, _ abi.Info, base abi.Ptr[abi.Addr]) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var memory abi.Addr
	if size >= leastSharedAllocation && p.sharedHeap != nil {
		memory = p.sharedHeap.Allocate(size)
	}
	if size >= 0 && memory == 0 {
		memory = host.Malloc(uint64(max(size, 1)))
	}
	if memory == 0 {
		return fault.New(abi.ErrNoMem, "cannot allocate %d bytes", size).
			Fix("ask for less; in Fortran, pass a size of RYK_ADDRESS_KIND")
	}
	p.allocated[memory] = true
	base.Set(memory)
	return nil
}

// FreeMem frees what AllocMem gave, and refuses any other address but NULL.
func (p *Process) FreeMem(base abi.Addr) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if base != 0 && !p.allocated[base] {
		return fault.New(abi.ErrBase, "base is %#x, which is not a live result of ryk_alloc_mem", uintptr(base)).
			Fix("free each allocation once; in Fortran, pass the array and not the pointer to it")
	}
	delete(p.allocated, base)
	freed := p.sharedHeap != nil && p.sharedHeap.Free(base)
	if !freed {
		host.Free(base)
	}
	return nil
}
