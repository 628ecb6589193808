// Package cuda is the CUDA driver, and the only importer of gorgonia.org/cu. That needs the header and the empty
// libcuda.a that CMake supplies, so it is behind the build tag cu. Every call but Started loads and starts the driver,
// which from then on ignores changes to CUDA_VISIBLE_DEVICES.
//
//	driver.go   devices, the primary context, and blocking copies
//	locate.go   whether the program has the driver, and what lies at an address; these never start it
//	queue.go    our own stream in a program's context, kernels, and IPC
//	events.go   times on the program's streams, for traces
//	latch.go    holds streams at a trace's start gate
//	stubs.c     the entry points that load the driver
//	abi/        our declarations of them
//	*untagged.go  stand-ins for a build without the tag
package cuda

import (
	"errors"
	"strings"
)

// ErrNoMemory is an allocation that does not fit.
var ErrNoMemory = errors.New("the GPU is out of memory")

// Ordinal finds a GPU- or MIG- UUID among those from Devices, or returns -1.
func Ordinal(devices []string, uuid string) int {
	for ordinal, device := range devices {
		if len(uuid) > len("GPU-") && strings.EqualFold(device, uuid[len("GPU-"):]) {
			return ordinal
		}
	}
	return -1
}
