// Package rocm knows AMD GPUs. It loads no library of AMD's, and asks only a runtime that the program has loaded.
//
//	topology.go  finds the GPUs in the kernel's files
//	runtime.go   asks the program's ROCm runtime whether it has started, and what lies at an address
package rocm

// #cgo LDFLAGS: -ldl
// #include "runtime.h"
import "C"

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Loaded tells whether the program has loaded ROCm's runtime. Once it has, the answer stays true.
func Loaded() bool { return bool(C.rocm_loaded()) }

// Started tells whether that runtime has read its mask, after which no GPU can be hidden from it.
func Started() bool { return Loaded() && bool(C.rocm_started()) }

// RefuseDeviceMemory fails if an address lies in an AMD GPU's memory. It is valid once Loaded is true.
// name is the argument that holds the address.
func RefuseDeviceMemory(name string, address abi.Addr) error {
	if !C.rocm_on_gpu(C.uintptr_t(address)) {
		return nil
	}
	return fault.New(abi.ErrBuffer, "%s is in the memory of an AMD GPU, which Rankyoke cannot move", name).
		Fix("pass a copy in host memory, or keep the program's own GPU-aware MPI and start it with rankyoke bind")
}
