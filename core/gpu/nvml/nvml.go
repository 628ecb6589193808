// Package nvml finds the GPUs without making a context or starting CUDA. It is the only importer of go-nvml.
package nvml

//go:generate ./list-symbols.sh

// #cgo LDFLAGS: -ldl
import "C"

import (
	"errors"
	"fmt"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
)

// ErrNoLibrary and ErrNoDriver are the two ways in which a machine has no driver.
var (
	ErrNoLibrary = errors.New("libnvidia-ml.so.1 is not installed")
	ErrNoDriver  = errors.New("the NVIDIA kernel driver is not loaded")
)

// Survey is what NVML knows.
type Survey struct {
	Driver string
	CUDA   string // the newest that the driver supports
	GPUs   []bind.GPU
	// Processes lists who holds a context, by the UUID of the GPU or MIG instance.
	Processes map[string][]int
}

// Read surveys this machine. A GPU's holder and its free memory are reported as if the processes for which ours
// is true were not running, so that every rank of a job sees the same however far its siblings have got.
func Read(ours func(pid int) bool) (Survey, error) { return read(nvml.New(), ours) }

func read(library nvml.Interface, ours func(pid int) bool) (Survey, error) {
	switch status := library.Init(); status {
	case nvml.SUCCESS:
	case nvml.ERROR_LIBRARY_NOT_FOUND:
		return Survey{}, ErrNoLibrary
	case nvml.ERROR_DRIVER_NOT_LOADED:
		return Survey{}, ErrNoDriver
	default:
		return Survey{}, broken("start", status)
	}
	defer func() { _ = library.Shutdown() }()

	r := reader{Survey: Survey{Processes: map[string][]int{}}, ours: ours}
	r.Driver, _ = library.SystemGetDriverVersion()
	if version, status := library.SystemGetCudaDriverVersion(); status == nvml.SUCCESS {
		r.CUDA = fmt.Sprintf("%d.%d", version/1000, version%1000/10)
	}
	count, status := library.DeviceGetCount()
	r.need("count the GPUs", status)
	for index := 0; index < count && r.err == nil; index++ {
		device, status := library.DeviceGetHandleByIndex(index)
		// A GPU outside the job's cgroup is refused, and CUDA does not see it either.
		if outside := status == nvml.ERROR_NO_PERMISSION; outside && (len(r.GPUs) > 0 || index < count-1) {
			continue
		}
		if r.need(fmt.Sprintf("open GPU %d", index), status) {
			r.addGPU(index, device)
		}
	}
	return r.Survey, r.err
}

type reader struct {
	Survey
	ours func(pid int) bool
	err  error
}

func (r *reader) need(action string, status nvml.Return) bool {
	if status != nvml.SUCCESS && r.err == nil {
		r.err = broken(action, status)
	}
	return status == nvml.SUCCESS
}

func (r *reader) addGPU(index int, device nvml.Device) {
	action := fmt.Sprintf("describe GPU %d", index)
	name, status := device.GetName()
	r.need(action, status)
	pci, status := device.GetPciInfo()
	r.need(action, status)
	major, minor, status := device.GetCudaComputeCapability()
	r.need(action, status)
	gpu := bind.GPU{Name: name, PCI: fmt.Sprintf("%04x:%02x:%02x.0", pci.Domain, pci.Bus, pci.Device), CC: fmt.Sprintf("%d.%d", major, minor)}
	gpu.SMIIndex = &index
	switch mode, _ := device.GetComputeMode(); mode {
	case nvml.COMPUTEMODE_PROHIBITED:
		gpu.Mode = bind.Prohibited
	case nvml.COMPUTEMODE_EXCLUSIVE_PROCESS, nvml.COMPUTEMODE_EXCLUSIVE_THREAD:
		gpu.Mode = bind.Exclusive
	}
	whole, holder := r.usage(action, device)
	gpu.UUID, gpu.MemoryMiB, gpu.FreeMiB, gpu.HeldBy = whole.UUID, whole.MemoryMiB, whole.FreeMiB, holder
	if mode, _, status := device.GetMigMode(); status == nvml.SUCCESS && mode == nvml.DEVICE_MIG_ENABLE {
		r.addInstances(action, device, &gpu)
	}
	r.GPUs = append(r.GPUs, gpu)
}

func (r *reader) addInstances(action string, device nvml.Device, gpu *bind.GPU) {
	slots, status := device.GetMaxMigDeviceCount()
	r.need(action, status)
	gpu.MIG, gpu.HeldBy, gpu.FreeMiB = []bind.Instance{}, 0, nil
	var total uint64
	for slot := range slots {
		handle, status := device.GetMigDeviceHandleByIndex(slot)
		if status != nvml.ERROR_NOT_FOUND && status != nvml.ERROR_NO_PERMISSION && r.need(action, status) {
			instance, _ := r.usage(action, handle)
			gpu.MIG, total = append(gpu.MIG, instance), total+instance.MemoryMiB
		}
	}
	// Only an administrator may ask a card in MIG mode for its memory.
	gpu.MemoryMiB = max(gpu.MemoryMiB, total, 1)
}

func (r *reader) usage(action string, device nvml.Device) (unit bind.Instance, holder int) {
	uuid, status := device.GetUUID()
	r.need(action, status)
	memory, status := device.GetMemoryInfo()
	if status != nvml.ERROR_NO_PERMISSION && status != nvml.ERROR_NOT_SUPPORTED {
		r.need(action, status)
	}
	processes, _ := device.GetComputeRunningProcesses()
	for _, process := range processes {
		pid := int(process.Pid)
		r.Processes[uuid] = append(r.Processes[uuid], pid)
		if !r.ours(pid) {
			holder = pid
		} else if process.UsedGpuMemory <= memory.Total {
			memory.Free += process.UsedGpuMemory
		}
	}
	return bind.Instance{UUID: uuid, MemoryMiB: memory.Total >> 20, FreeMiB: new(min(memory.Free, memory.Total) >> 20)}, holder
}

// WithoutGPUs ends the remedy for every broken driver.
const WithoutGPUs = "to run without GPUs, set CUDA_VISIBLE_DEVICES to nothing"

func broken(action string, status nvml.Return) error {
	cause, remedy := fmt.Sprintf("NVML error %d", int(status)), "see whether nvidia-smi works here, and tell the administrator"
	switch status {
	case nvml.ERROR_LIB_RM_VERSION_MISMATCH:
		cause, remedy = "version mismatch between its library and its kernel module", "the driver was upgraded in place, so have the node rebooted"
	case nvml.ERROR_NO_PERMISSION:
		cause, remedy = "no permission", "ask the scheduler for a GPU, or the administrator for access to /dev/nvidia*"
	case nvml.ERROR_GPU_IS_LOST:
		cause = "the GPU has fallen off the bus"
	}
	return fault.New(abi.ErrOther, "the NVIDIA driver is installed but could not %s: %s", action, cause).Fix("%s; %s", remedy, WithoutGPUs)
}
