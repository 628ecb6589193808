package acc

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/gpu/rocm"
)

// Directives, and calls to CUDA or HIP, go straight to runtimes that the program links. They must be told what was
// chosen here.

// The variables that the compilers' runtimes read before main.
const (
	accDevice     = "ACC_DEVICE_NUM"
	accDeviceType = "ACC_DEVICE_TYPE"
	ompDevice     = "OMP_DEFAULT_DEVICE"
)

// A vendor is how the runtimes in a process reach one maker's GPUs.
type vendor struct {
	gpu.Vendor
	// kind is its acc_device_t, for us and for GCC, and kindInNVHPC that for NVHPC and PGI.
	kind        abi.DeviceType
	kindInNVHPC int
	// setDevice is the call by which its own runtime chooses a device.
	setDevice string
	// started tells whether that runtime has read its mask.
	started func() bool
}

var (
	nvidia = &vendor{
		Vendor: gpu.NVIDIA, kind: abi.DeviceNvidia, kindInNVHPC: 4, setDevice: "cudaSetDevice", started: cuda.Started,
	}
	amd = &vendor{
		Vendor: gpu.AMD, kind: abi.DeviceRadeon, kindInNVHPC: 5, setDevice: "hipSetDevice", started: rocm.Started,
	}
)

func vendorOf(maker gpu.Vendor) *vendor {
	if maker == gpu.AMD {
		return amd
	}
	return nvidia
}

// isCUDA tells whether the library itself can make contexts and move memory.
func (v *vendor) isCUDA() bool { return v == nvidia }

// devices lists what the vendor's runtime sees, as cuda.Devices does. Only CUDA's is asked, and only if it has started.
func (v *vendor) devices(machine Machine) ([]string, error) {
	if v.isCUDA() && v.started() {
		return cuda.Devices()
	}
	survey, err := machine.Survey()
	if err != nil {
		return nil, err
	}
	units, err := machine.Numbered(v.Vendor, survey)
	var seen []string
	for _, unit := range units {
		seen = append(seen, unit.UUID[len("GPU-"):])
	}
	return seen, err
}

// RuntimeStarted tells whether it is too late to hide a GPU from this process.
func RuntimeStarted() bool { return nvidia.started() || amd.started() }

func hasOpenACC() bool { return host.Find("acc_set_device_num") != 0 }

// ContextsInUse lists the CUDA devices on which the program has begun to work, and counts those that it sees.
// LLVM's OpenMP runtime opens every device before main, so its contexts say nothing.
func ContextsInUse() (inUse []int, visible int) {
	if !cuda.Started() || host.Find("__tgt_register_lib") != 0 {
		return nil, 0
	}
	devices, _ := cuda.Devices()
	current, hasCurrent := cuda.CurrentDevice()
	for device := range devices {
		if cuda.HasPrimaryContext(device) || hasCurrent && device == current {
			inUse = append(inUse, device)
		}
	}
	return inUse, len(devices)
}

func (v *vendor) hasRuntime() bool { return hasOpenACC() || host.Find(v.setDevice) != 0 }

// kindInCompiler is the vendor's acc_device_t in the program's own OpenACC runtime.
func (v *vendor) kindInCompiler() int {
	if host.Find("__pgi_uacc_enter") != 0 {
		return v.kindInNVHPC
	}
	return int(v.kind)
}

// openACCReaches is false for a libgomp that is there only for OpenMP's threads, without its plug-in.
func (v *vendor) openACCReaches(device int) bool {
	return hasOpenACC() && host.Find("acc_get_num_devices").Call(v.kindInCompiler(), 0) > device
}

// steerOpenACC sets the number first: libgomp opens whichever device is numbered when the type is set, and ignores a
// new type that comes with the same number. It never calls acc_init, on which libgomp aborts once a device is set.
func steerOpenACC(device, kind int) {
	host.Find("acc_set_device_num").Call(device, kind)
	host.Find("acc_set_device_type").Call(kind, 0)
}

// steerOpenMP makes a device, or theHost, the default of this thread and of the parallel regions that it starts.
func steerOpenMP(device int) {
	setDefault := host.Find("omp_set_default_device")
	if setDefault == 0 {
		return
	}
	if device == theHost {
		// The host has the number after the last device's.
		device = host.Find("omp_get_num_devices").Call(0, 0)
	}
	setDefault.Call(device, 0)
}

func (v *vendor) steerTo(device int) {
	if v.openACCReaches(device) {
		steerOpenACC(device, v.kindInCompiler())
	}
	if setDevice := host.Find(v.setDevice); setDevice != 0 {
		setDevice.Call(device, 0)
	}
	steerOpenMP(device)
}

func steerToHost() {
	if hasOpenACC() {
		steerOpenACC(0, int(abi.DeviceHost))
	}
	steerOpenMP(theHost)
}

func (v *vendor) shutDown(device int) {
	if v.openACCReaches(device) {
		// libgomp aborts if it is shut down without being started.
		steerOpenACC(device, v.kindInCompiler())
		host.Find("acc_shutdown").Call(v.kindInCompiler(), 0)
	}
}

func awaitQueue(async int) {
	if hasOpenACC() && async != synchronousQueue {
		host.Find("acc_wait").Call(async, 0)
	}
}
