package acc

import (
	"fmt"
	"os"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu"
	"rankyoke/core/gpu/cuda"
)

// binding is a rank's own GPUs.
type binding struct {
	// devices are their numbers in this process, and gpus their numbers in the vendor's monitor.
	devices, gpus []int
	hostOnlyBy    string
}

// adopt takes on a binding whose mask is in force.
func (d *Devices) adopt(given gpu.Binding, machine Machine) {
	d.known = true
	d.vendor = vendorOf(gpu.VendorOf(given.Vendor))
	d.count = given.Visible
	d.choice = given.First
	d.onHost = d.count == 0 || wantsHost(machine)
	d.bound = &binding{gpus: given.SMI, hostOnlyBy: given.HostOnlyBy}
	for i := range given.UUIDs {
		d.bound.devices = append(d.bound.devices, given.First+i)
	}
}

// Confine binds the process by changing its environment from before to after, and returns its first device or -1.
// The mask does it, on every thread and across cudaDeviceReset, unless the vendor's runtime has already read the mask.
// Then the GPU is chosen in each runtime instead, and exposed is true if the process sees what it should not.
func (d *Devices) Confine(given gpu.Binding, before, after config.Env) (device int, exposed bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	seen, err := d.seenByRuntime(given)
	if err != nil {
		return 0, false, err
	}
	changeEnv(before, after)
	machine, err := d.machine()
	if err != nil {
		return 0, false, err
	}
	d.adopt(given, machine)
	defer d.publish()

	exposed = len(seen) > given.Visible
	if len(seen) > 0 && d.hasGPU() {
		for i, uuid := range given.UUIDs {
			d.bound.devices[i] = cuda.Ordinal(seen, uuid)
		}
		d.count = len(seen)
		d.choice = d.bound.devices[0]
		exposed = exposed || d.choice != given.First
	}
	device = theHost
	if d.hasGPU() {
		device = d.choice
	}

	// The compilers' runtimes read their own variables before main, so they too must be told.
	changed := func(name string) bool { return before[name] != after[name] }
	if exposed || changed(ompDevice) {
		steerOpenMP(device)
	}
	if exposed || (changed(accDevice) || changed(accDeviceType)) && d.vendor.hasRuntime() {
		err = d.activate()
	}
	return device, exposed, err
}

// seenByRuntime lists the devices of a vendor's runtime that has started, as cuda.Devices does.
func (d *Devices) seenByRuntime(given gpu.Binding) ([]string, error) {
	v := vendorOf(gpu.VendorOf(given.Vendor))
	if !v.started() {
		return nil, nil
	}
	machine, err := d.machine()
	if err != nil {
		return nil, err
	}
	seen, err := d.devicesOf(v, machine)
	if err != nil {
		return nil, err
	}
	d.startedWith = seen
	for _, uuid := range given.UUIDs {
		if cuda.Ordinal(seen, uuid) < 0 {
			runtime, _ := v.Tools()
			return nil, fault.New(abi.ErrOther, "this rank is to use %s, but %s has already started without it", uuid,
				runtime).
				Fix("bind before the first call that uses a GPU, or give the settings to the launcher")
		}
	}
	return seen, nil
}

// devicesOf lists what a vendor's runtime sees, or will see once it starts.
func (d *Devices) devicesOf(v *vendor, machine Machine) ([]string, error) {
	if d.startedWith != nil {
		return d.startedWith, nil
	}
	return v.devices(machine)
}

func changeEnv(before, after config.Env) {
	for name := range before {
		if _, kept := after[name]; !kept {
			host.Unsetenv(name)
		}
	}
	for name, value := range after {
		if old, had := before[name]; !had || old != value {
			host.Setenv(config.Env{name: value})
		}
	}
}

// BoundGpus lists the rank's own GPUs.
func (d *Devices) BoundGpus(room int, devices, gpus, count abi.Ptr[int32]) error {
	return d.with(func() error {
		if d.bound == nil {
			return fault.New(abi.ErrOther, "this rank has not been bound").Fix("call ryk_bind or ryk_bind_early first")
		}
		own := len(d.bound.devices)
		listed := min(own, room)
		if room < 0 || listed > 0 && min(devices, gpus) < abi.Ptr[int32](abi.FirstValid) {
			return fault.New(abi.ErrArg, "max_gpus is %d, but devices and gpus are not both arrays of that length",
				room).
				Fix("pass two arrays and their length, or a length of 0 to learn the count")
		}
		for i := range listed {
			devices.At(i).Set(int32(d.bound.devices[i]))
			gpus.At(i).Set(int32(d.bound.gpus[i]))
		}
		count.Set(int32(own))
		return nil
	})
}

// Strays describes the CUDA contexts that a bound rank holds on GPUs that are not its own.
func (d *Devices) Strays() ([]string, error) {
	d.mu.Lock()
	bound := d.bound
	d.mu.Unlock()
	if bound == nil || !cuda.Started() {
		return nil, nil
	}
	seen, err := cuda.Devices()
	if err != nil || len(seen) == len(bound.devices) {
		return nil, err
	}
	machine, err := d.machine()
	if err != nil {
		return nil, err
	}
	survey, err := machine.Survey()
	var strays []string
	for _, unit := range gpu.Units(survey.Cards) {
		ordinal := cuda.Ordinal(seen, unit.UUID)
		if ordinal < 0 || slices.Contains(bound.devices, ordinal) {
			continue
		}
		// NVML sees every kind of context, but in a container it knows this process by another pid.
		if cuda.HasPrimaryContext(ordinal) || slices.Contains(survey.Processes[unit.UUID], os.Getpid()) {
			strays = append(strays, fmt.Sprintf("%v, its CUDA device %d", unit, ordinal))
		}
	}
	return strays, err
}
