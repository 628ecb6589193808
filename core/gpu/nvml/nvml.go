// Package nvml finds NVIDIA's GPUs without making a context or starting CUDA. It is the only importer of go-nvml.
//
//	nvml.go  the survey
//	stubs.c  loads the library at run time; list-symbols.sh lists its functions
package nvml

//go:generate ./list-symbols.sh

// #cgo LDFLAGS: -ldl
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
)

// ErrNoLibrary and ErrNoDriver are the two ways in which a machine has no driver.
var (
	ErrNoLibrary = errors.New("libnvidia-ml.so.1 is not installed")
	ErrNoDriver  = errors.New("the NVIDIA kernel driver is not loaded")
)

// WithoutGPUs ends the remedy for every broken driver.
const WithoutGPUs = "to run without GPUs, set " + gpu.CUDAMask + " to nothing"

// Survey describes this machine. A GPU's holder and its free memory are reported as if the processes for which ours
// is true were not running, so that every rank of a job sees the same however far its siblings have got.
func Survey(ours func(pid int) bool) (gpu.Survey, error) { return survey(nvml.New(), ours) }

func survey(library nvml.Interface, ours func(pid int) bool) (gpu.Survey, error) {
	status := library.Init()
	switch status {
	case nvml.SUCCESS:
	case nvml.ERROR_LIBRARY_NOT_FOUND:
		return gpu.Survey{}, ErrNoLibrary
	case nvml.ERROR_DRIVER_NOT_LOADED:
		return gpu.Survey{}, ErrNoDriver
	default:
		return gpu.Survey{}, broken("start", status)
	}
	defer func() { _ = library.Shutdown() }()

	r := reader{library: library, ours: ours}
	r.found = gpu.Survey{Drivers: map[gpu.Vendor]string{gpu.NVIDIA: r.driver()}, Processes: map[string][]int{}}
	count, status := library.DeviceGetCount()
	if status != nvml.SUCCESS {
		return r.found, broken("count the GPUs", status)
	}
	var failure error
	for index := range count {
		card, status := r.card(index)
		if status != nvml.SUCCESS {
			failure = cmp.Or(failure, broken(fmt.Sprintf("open GPU %d", index), status))
			card = gpu.Card{UUID: fmt.Sprint("GPU-lost-", index), Name: "unknown", Mode: gpu.Lost, SMIIndex: &index}
		}
		// A GPU outside the job's cgroup is refused, and CUDA does not see it either.
		if status != nvml.ERROR_NO_PERMISSION {
			r.found.Cards = append(r.found.Cards, card)
		}
	}
	// A job can go on without some GPUs. With none left, it must not pass for a machine that has none.
	if slices.ContainsFunc(r.found.Cards, func(card gpu.Card) bool { return card.Mode != gpu.Lost }) {
		return r.found, nil
	}
	return r.found, failure
}

type reader struct {
	library nvml.Interface
	ours    func(pid int) bool
	found   gpu.Survey
}

func (r *reader) driver() string {
	text, _ := r.library.SystemGetDriverVersion()
	if version, status := r.library.SystemGetCudaDriverVersion(); status == nvml.SUCCESS {
		text += fmt.Sprintf(" (CUDA %d.%d)", version/1000, version%1000/10)
	}
	return text
}

// optional passes over the answers of a working GPU that lacks a fact: one that is not on PCI or shares the host's
// memory, as GB10 and Jetson do, or one in MIG mode, of which only an administrator may ask.
func optional(status nvml.Return) nvml.Return {
	if status == nvml.ERROR_NOT_SUPPORTED || status == nvml.ERROR_NO_PERMISSION {
		return nvml.SUCCESS
	}
	return status
}

func (r *reader) card(index int) (gpu.Card, nvml.Return) {
	device, status := r.library.DeviceGetHandleByIndex(index)
	if status != nvml.SUCCESS {
		return gpu.Card{}, status
	}
	whole, usageStatus := r.usage(device)
	name, nameStatus := device.GetName()
	pci, pciStatus := device.GetPciInfo()
	major, minor, capabilityStatus := device.GetCudaComputeCapability()
	card := gpu.Card{
		UUID: whole.UUID, Name: cmp.Or(name, "NVIDIA GPU"), Mode: computeMode(device), SMIIndex: &index,
		MemoryMiB: whole.MemoryMiB, FreeMiB: whole.FreeMiB, HeldBy: whole.HeldBy,
	}
	if pciStatus == nvml.SUCCESS {
		card.PCI = fmt.Sprintf("%04x:%02x:%02x.0", pci.Domain, pci.Bus, pci.Device)
	}
	if capabilityStatus == nvml.SUCCESS {
		card.CC = fmt.Sprintf("%d.%d", major, minor)
	}
	// SUCCESS is zero, so this is the first failure.
	status = cmp.Or(usageStatus, optional(nameStatus), optional(pciStatus), optional(capabilityStatus))
	if status == nvml.SUCCESS && inMIGMode(device) {
		status = r.addInstances(device, &card)
	}
	return card, status
}

func computeMode(device nvml.Device) gpu.Mode {
	mode, _ := device.GetComputeMode()
	switch mode {
	case nvml.COMPUTEMODE_PROHIBITED:
		return gpu.Prohibited
	case nvml.COMPUTEMODE_EXCLUSIVE_PROCESS, nvml.COMPUTEMODE_EXCLUSIVE_THREAD:
		return gpu.Exclusive
	}
	return ""
}

func inMIGMode(device nvml.Device) bool {
	mode, _, status := device.GetMigMode()
	return status == nvml.SUCCESS && mode == nvml.DEVICE_MIG_ENABLE
}

func (r *reader) addInstances(device nvml.Device, card *gpu.Card) nvml.Return {
	card.MIG = []gpu.Instance{}
	card.HeldBy = 0
	card.FreeMiB = nil
	slots, status := device.GetMaxMigDeviceCount()
	if status != nvml.SUCCESS {
		return status
	}
	var total uint64
	for slot := range slots {
		handle, status := device.GetMigDeviceHandleByIndex(slot)
		if status == nvml.ERROR_NOT_FOUND || status == nvml.ERROR_NO_PERMISSION {
			continue
		}
		if status != nvml.SUCCESS {
			return status
		}
		instance, status := r.usage(handle)
		if status != nvml.SUCCESS {
			return status
		}
		card.MIG = append(card.MIG, instance)
		total += instance.MemoryMiB
	}
	card.MemoryMiB = max(card.MemoryMiB, total)
	return nvml.SUCCESS
}

// usage describes a whole card or an instance: its UUID, its memory and its holder.
func (r *reader) usage(device nvml.Device) (gpu.Instance, nvml.Return) {
	uuid, uuidStatus := device.GetUUID()
	memory, memoryStatus := device.GetMemoryInfo()
	unit := gpu.Instance{UUID: uuid, MemoryMiB: memory.Total >> 20}
	processes := r.processes(device)
	strangers := r.strangers(device, processes)
	for _, process := range processes {
		pid := int(process.Pid)
		r.found.Processes[uuid] = append(r.found.Processes[uuid], pid)
		if strangers[process.Pid] {
			unit.HeldBy = pid
		} else if process.UsedGpuMemory <= memory.Total {
			memory.Free += process.UsedGpuMemory
		}
	}
	unit.FreeMiB = new(min(memory.Free, memory.Total) >> 20)
	return unit, cmp.Or(uuidStatus, optional(memoryStatus))
}

// strangers picks out the processes of other jobs. One of this job's that has just ended cannot be recognised,
// so a stranger counts only if it is still on the device afterwards.
func (r *reader) strangers(device nvml.Device, processes []nvml.ProcessInfo) map[uint32]bool {
	suspects := map[uint32]bool{}
	for _, process := range processes {
		if !r.ours(int(process.Pid)) {
			suspects[process.Pid] = true
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	strangers := map[uint32]bool{}
	for _, process := range r.processes(device) {
		strangers[process.Pid] = suspects[process.Pid]
	}
	return strangers
}

// processes lists who computes on a device. An MPS server is nobody's job, so its clients stand in its place.
func (r *reader) processes(device nvml.Device) []nvml.ProcessInfo {
	direct, _ := device.GetComputeRunningProcesses()
	if len(direct) == 0 {
		return nil
	}
	clients, _ := device.GetMPSComputeRunningProcesses()
	direct = slices.DeleteFunc(direct, func(process nvml.ProcessInfo) bool {
		name, _ := r.library.SystemGetProcessName(int(process.Pid))
		isClient := slices.ContainsFunc(clients, func(c nvml.ProcessInfo) bool { return c.Pid == process.Pid })
		return isClient || strings.Contains(name, "nvidia-cuda-mps-server")
	})
	return append(direct, clients...)
}

func broken(action string, status nvml.Return) error {
	cause := fmt.Sprintf("NVML error %d", int(status))
	remedy := "see whether nvidia-smi works here, and tell the administrator"
	switch status {
	case nvml.ERROR_LIB_RM_VERSION_MISMATCH:
		cause = "version mismatch between its library and its kernel module"
		remedy = "the driver was upgraded in place, so have the node rebooted"
	case nvml.ERROR_NO_PERMISSION:
		cause = "no permission"
		remedy = "ask the scheduler for a GPU, or the administrator for access to /dev/nvidia*"
	case nvml.ERROR_GPU_IS_LOST:
		cause = "the GPU has fallen off the bus"
	}
	return fault.New(abi.ErrOther, "the NVIDIA driver is installed but could not %s: %s", action, cause).
		Fix("%s; %s", remedy, WithoutGPUs)
}
