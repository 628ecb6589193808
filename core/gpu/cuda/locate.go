package cuda

// #cgo LDFLAGS: -ldl
// #include "locate.h"
import "C"

import "rankyoke/core/base/abi"

// Watch tells whether the program has loaded the driver. If not, it has not done so for as long as the word is zero.
func Watch() (word *uintptr, loaded bool) {
	w := C.cuda_watch()
	return abi.Ptr[uintptr](w.word).Ref(), bool(w.loaded)
}

// Installed tells whether this machine has a driver.
func Installed() bool { return bool(C.cuda_installed()) }

// Allocation is memory that the driver knows.
type Allocation struct {
	// ID is never used again in this process, though the address may be. It is 0 for any other memory.
	ID   uint64
	Base abi.Addr
	Size int
	// Context is 0 for memory from a pool, which belongs to none.
	Context uintptr
	Ordinal int
	// OnDevice includes managed memory, which the host could only read by taking its pages away.
	OnDevice bool
	// Exportable says that it can have an IPC handle.
	Exportable bool
}

// Locate finds the allocation that holds an address. It may be called once Watch has seen the driver.
func Locate(address abi.Addr) Allocation {
	p := C.cuda_locate(C.uintptr_t(address))
	return Allocation{
		ID:         uint64(p.id),
		Base:       abi.Addr(p.base),
		Size:       int(p.size),
		Context:    uintptr(p.context),
		Ordinal:    int(p.ordinal),
		OnDevice:   bool(p.on_device),
		Exportable: p.has_ipc != 0 && p.managed == 0,
	}
}

// OnDeviceTest is the address of a C function that gives Locate's OnDevice for an address.
func OnDeviceTest() abi.Addr { return abi.Addr(uintptr(C.cuda_is_on_device)) }

// Handle lets another process map an allocation.
type Handle [64]byte
