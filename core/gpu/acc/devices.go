// Package acc is OpenACC's runtime calls. They steer the compiler's own runtime if the process has one, and otherwise
// work by themselves, on the GPU or the host. Most exported methods of Devices are rows of the API table.
//
//	devices.go     which GPUs a rank sees, and the queries
//	choice.go      choosing, starting and shutting down a device
//	confine.go     taking on a binding, and contexts that stray from it
//	runtimes.go    tells the runtimes of OpenACC, OpenMP, CUDA and HIP what was chosen
//	memory.go      allocation and copies
//	properties.go  a device's name and memory
//	queues.go      the streams behind async queues, for traces
package acc

import (
	"strconv"
	"strings"
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu"
	"rankyoke/core/gpu/cuda"
)

// Machine is what the calls need to know of the GPUs around the process. None of it starts a vendor's runtime.
type Machine interface {
	Getenv(name string) string
	// Binding is nil if the process has not been bound.
	Binding() *gpu.Binding
	// Visible says whose GPUs the process would use, or nil, and counts them.
	Visible() (gpu.Vendor, int, error)
	Survey() (gpu.Survey, error)
	// Numbered lists the visible units of a survey as the vendor's runtime will number them.
	Numbered(gpu.Vendor, gpu.Survey) ([]*gpu.Unit, error)
}

// Devices is a rank's view of its GPUs, and its choice among them. The choice holds on every thread.
// The queries never wait for its lock: the C front answers them from what is published here.
type Devices struct {
	answers *abi.Answers
	machine func() (Machine, error)

	mu sync.Mutex
	// known says that the fields down to onHost have been set.
	known  bool
	vendor *vendor
	count  int
	choice int
	onHost bool
	// bound is set once the rank has been placed.
	bound *binding
	// startedWith is the devices of a runtime that had started before binding, which the mask no longer describes.
	startedWith []string

	contexts    map[int]*cuda.Context
	allocations map[abi.Addr]int // by the device that holds them
	texts       map[string]abi.Text
}

// theHost stands for a device number.
const theHost = -1

// New asks nothing of the machine yet.
func New[M Machine](answers *abi.Answers, machine func() (M, error)) *Devices {
	return &Devices{
		answers:     answers,
		machine:     func() (Machine, error) { return machine() },
		contexts:    map[int]*cuda.Context{},
		allocations: map[abi.Addr]int{},
		texts:       map[string]abi.Text{},
	}
}

// with runs an action under the lock, once the devices have been counted.
func (d *Devices) with(action func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.known {
		if err := d.discover(); err != nil {
			return err
		}
	}
	defer d.publish()
	return action()
}

func (d *Devices) publish() {
	chosen := d.choice
	if !d.hasGPU() {
		chosen = -1
	}
	d.answers.SetGPUs(d.vendor.kind, d.count, chosen, !d.onHost)
}

func (d *Devices) hasGPU() bool { return d.count > 0 }

// discover counts the GPUs without starting their runtime, so that binding can still hide some.
func (d *Devices) discover() error {
	machine, err := d.machine()
	if err != nil {
		return err
	}
	if given := machine.Binding(); given != nil {
		d.adopt(*given, machine)
		return nil
	}
	maker, count, err := machine.Visible()
	if err != nil {
		return err
	}
	d.known = true
	d.vendor = vendorOf(maker)
	d.count = count
	d.choice, _ = strconv.Atoi(strings.TrimSpace(machine.Getenv(accDevice)))
	if d.choice < 0 || d.choice >= d.count {
		d.choice = 0
	}
	d.onHost = d.count == 0 || wantsHost(machine)
	return nil
}

func wantsHost(machine Machine) bool {
	return strings.EqualFold(strings.TrimSpace(machine.Getenv(accDeviceType)), "host")
}

// Prime publishes the answers now, if that costs nothing because the rank was bound before exec.
func (d *Devices) Prime() {
	if machine, err := d.machine(); err == nil && machine.Binding() != nil {
		_ = d.with(func() error { return nil })
	}
}

// GetNumDevices counts the devices of a type.
func (d *Devices) GetNumDevices(t abi.DeviceType) (count int, err error) {
	err = d.with(func() error {
		switch {
		case d.meansGPU(t):
			count = d.count
		case d.meansHost(t):
			count = 1
		case t != abi.DeviceNone && !isVendor(t):
			return badType(t)
		}
		return nil
	})
	return count, err
}

// GetDeviceType gives the type of the device in use.
func (d *Devices) GetDeviceType() (t abi.DeviceType, err error) {
	err = d.with(func() error {
		t = d.vendor.kind
		if d.onHost {
			t = abi.DeviceHost
		}
		return nil
	})
	return t, err
}

// GetDeviceNum gives the chosen device of a type, or -1 if there is none.
func (d *Devices) GetDeviceNum(t abi.DeviceType) (number int, err error) {
	count, err := d.GetNumDevices(t)
	if count == 0 {
		return -1, err
	}
	err = d.with(func() error {
		if d.meansGPU(t) {
			number = d.choice
		}
		return nil
	})
	return number, err
}

func (d *Devices) meansGPU(t abi.DeviceType) bool {
	return t == d.vendor.kind || t == abi.DeviceNotHost || t == abi.DeviceDefault && d.hasGPU()
}

func (d *Devices) meansHost(t abi.DeviceType) bool {
	return t == abi.DeviceHost || t == abi.DeviceDefault && !d.hasGPU()
}

func isVendor(t abi.DeviceType) bool { return t == abi.DeviceNvidia || t == abi.DeviceRadeon }

func badType(t abi.DeviceType) error {
	return fault.New(abi.ErrArg, "dev_type is %d, which is not a type of device that can be used here", t).
		Fix("pass a constant such as ryk_acc_device_default; the number comes first, then the type")
}
