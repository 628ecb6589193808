package acc

import (
	"fmt"
	"os"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// Confine binds the process to a GPU, or to none if uuid is empty, and returns its number in this process.
// The mask does it, on every thread and across cudaDeviceReset, unless CUDA has already read the mask.
// Then the GPU is chosen in each runtime instead, and exposed is true if others stay visible.
func (d *Devices) Confine(uuid string, probe machine.Probe) (ordinal int, exposed bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var seen []string
	if cuda.Started() {
		if seen, err = cuda.Devices(); err != nil {
			return 0, false, err
		}
		if uuid != "" && cuda.Ordinal(seen, uuid) < 0 {
			return 0, false, fault.New(abi.ErrOther, "this rank is to use %s, but CUDA has already started without it", uuid).
				Fix("bind before the first CUDA or OpenACC call, or give the settings to the launcher")
		}
	}
	changes := bind.Binding(probe.Env, probe.Settings, uuid)
	host.Setenv(changes)
	gpu, _ := bind.Bound(changes)
	d.adopt(gpu, probe)
	defer d.publish()

	if exposed = len(seen) > d.count; exposed && uuid != "" {
		d.count, d.choice = len(seen), cuda.Ordinal(seen, uuid)
		d.bound.ordinal = d.choice
	}
	// libgomp read its own variables before main, so it too must be told.
	stale := probe.Env["ACC_DEVICE_NUM"] != changes["ACC_DEVICE_NUM"] || uuid == "" && probe.Env["ACC_DEVICE_TYPE"] != changes["ACC_DEVICE_TYPE"]
	if exposed || stale && foreignRuntime() {
		err = d.activate()
	}
	return d.bound.ordinal, exposed, err
}

// Strays describes the contexts that a bound rank holds on GPUs that are not its own.
func (d *Devices) Strays() ([]string, error) {
	d.mu.Lock()
	bound := d.bound
	d.mu.Unlock()
	if bound == nil || !cuda.Started() {
		return nil, nil
	}
	seen, err := cuda.Devices()
	if err != nil || len(seen) == 1 && bound.ordinal == 0 {
		return nil, err
	}
	probe, err := d.probe()
	if err != nil {
		return nil, err
	}
	survey, err := probe.Survey()
	node := bind.Node{GPUs: survey.GPUs}
	var strays []string
	for _, unit := range node.Units() {
		// NVML sees every kind of context, but in a container it knows this process by another pid.
		ordinal := cuda.Ordinal(seen, unit.UUID)
		if ordinal >= 0 && ordinal != bound.ordinal && (cuda.HasPrimaryContext(ordinal) || slices.Contains(survey.Processes[unit.UUID], os.Getpid())) {
			strays = append(strays, fmt.Sprintf("%v, its CUDA device %d", unit, ordinal))
		}
	}
	return strays, err
}
