package process

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
)

// AllocMem allocates from the C library's heap. Even a size of 0 gets an address of its own.
func (p *Process) AllocMem(size int, _ abi.Info, base abi.Ptr[abi.Addr]) error {
	var memory abi.Addr
	if size >= 0 {
		memory = host.Malloc(uint64(max(size, 1)))
	}
	if memory == 0 {
		return fault.New(abi.ErrNoMem, "cannot allocate %d bytes", size).
			Fix("ask for less; in Fortran, pass a size of RYK_ADDRESS_KIND")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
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
	host.Free(base)
	return nil
}
