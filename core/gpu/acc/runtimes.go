package acc

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/host"
)

// Directives and CUDA calls go straight to runtimes that the program links. They must be told what was chosen here.

// openACC is the compiler's runtime.
type openACC struct {
	setDeviceNum host.Function
	nvidia       int // its value for acc_device_nvidia
}

func findOpenACC() (openACC, bool) {
	r := openACC{host.Find("acc_set_device_num"), int(abi.DeviceNvidia)}
	if r.setDeviceNum != 0 && host.Find("__pgi_uacc_enter") != 0 {
		r.nvidia = 4 // NVHPC and PGI
	}
	return r, r.setDeviceNum != 0
}

// findOffloading finds the runtime if it can reach the GPU. libgomp is there for OpenMP too, often without its plug-in.
func findOffloading(device int) (openACC, bool) {
	r, ok := findOpenACC()
	return r, ok && host.Find("acc_get_num_devices").Call(r.nvidia, 0) > device
}

func foreignRuntime() bool {
	_, ok := findOpenACC()
	return ok || host.Find("cudaSetDevice") != 0
}

// use sets the number first: libgomp opens whichever device is numbered when the type is set, and ignores a new type
// that comes with the same number. It never calls acc_init, on which libgomp aborts once a device is set.
func (r openACC) use(device, deviceType int) {
	r.setDeviceNum.Call(device, deviceType)
	host.Find("acc_set_device_type").Call(deviceType, 0)
}

func steerToGPU(device int) {
	if r, ok := findOffloading(device); ok {
		r.use(device, r.nvidia)
	}
	if setDevice := host.Find("cudaSetDevice"); setDevice != 0 {
		setDevice.Call(device, 0)
	}
}

func steerToHost() {
	if r, ok := findOpenACC(); ok {
		r.use(0, int(abi.DeviceHost))
	}
}

func shutDownRuntime(device int) {
	if r, ok := findOffloading(device); ok {
		r.use(device, r.nvidia) // libgomp aborts if it is shut down without being started
		host.Find("acc_shutdown").Call(r.nvidia, 0)
	}
}

func awaitQueue(async int) {
	const synchronous = -2
	if _, ok := findOpenACC(); ok && async != synchronous {
		host.Find("acc_wait").Call(async, 0)
	}
}
