// Package acc is OpenACC's runtime calls. They steer the compiler's own runtime if the process has one,
// and otherwise work by themselves, on the GPU or the host. Each exported method of Devices is one row of the API table.
package acc

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// Devices is a rank's view of its GPUs, and its choice among them. The choice holds on every thread.
// The queries never wait for its lock: the C front answers them from what is published here.
type Devices struct {
	answers *abi.Answers
	probe   func() (machine.Probe, error)

	mu sync.Mutex
	// known says that count and the choice have been set.
	known  bool
	count  int
	choice int
	onHost bool
	// bound is set once the rank has been placed.
	bound *binding

	contexts    map[int]*cuda.Context
	allocations map[abi.Addr]int // by the device that holds them
	texts       map[string]abi.Text
}

type binding struct {
	ordinal int // -1 on the host
	why     string
}

// theHost stands for a device number.
const theHost = -1

// New asks nothing of the machine yet.
func New(answers *abi.Answers, probe func() (machine.Probe, error)) *Devices {
	return &Devices{
		answers: answers, probe: probe,
		contexts: map[int]*cuda.Context{}, allocations: map[abi.Addr]int{}, texts: map[string]abi.Text{},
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
	d.answers.SetDevices(d.count, chosen, !d.onHost)
}

func (d *Devices) hasGPU() bool { return d.count > 0 && (d.bound == nil || d.bound.ordinal != theHost) }

// discover counts the GPUs without starting CUDA, so that binding can still hide some.
func (d *Devices) discover() error {
	probe, err := d.probe()
	if err != nil {
		return err
	}
	if gpu, ok := bind.Bound(probe.Env); ok {
		d.adopt(gpu, probe)
		return nil
	}
	node, err := probe.Node()
	if err != nil {
		return err
	}
	d.known, d.count = true, len(bind.Visible(node.Units(), probe.Env).Units)
	d.choice, _ = strconv.Atoi(strings.TrimSpace(probe.Env["ACC_DEVICE_NUM"]))
	if d.choice < 0 || d.choice >= d.count {
		d.choice = 0
	}
	d.onHost = d.count == 0 || wantsHost(probe.Env)
	return nil
}

func wantsHost(env config.Env) bool {
	return strings.EqualFold(strings.TrimSpace(env["ACC_DEVICE_TYPE"]), "host")
}

// adopt takes on a binding that hides every other GPU.
func (d *Devices) adopt(gpu string, probe machine.Probe) {
	d.known, d.count, d.choice, d.bound = true, 1, 0, &binding{}
	if gpu == bind.NoGPU {
		d.count, d.bound = 0, hostOnly(probe.Settings)
	}
	d.onHost = d.count == 0 || wantsHost(probe.Env)
}

func hostOnly(settings config.Settings) *binding {
	switch {
	case settings.Map != nil:
		return &binding{theHost, "RYK_MAP"}
	case settings.Surplus == config.Host:
		return &binding{theHost, "RYK_SURPLUS=host"}
	}
	return &binding{ordinal: theHost}
}

// Prime publishes the answers now, if that costs nothing because the rank was bound before exec.
func (d *Devices) Prime(env config.Env) {
	if _, ok := bind.Bound(env); ok {
		_ = d.with(func() error { return nil })
	}
}

func (d *Devices) GetNumDevices(t abi.DeviceType) (count int, err error) {
	err = d.with(func() error {
		switch t {
		case abi.DeviceHost, abi.DeviceNotHost, abi.DeviceNvidia, abi.DeviceDefault:
			if gpu := d.meansGPU(t); !gpu {
				count = 1
			} else {
				count = d.count
			}
		case abi.DeviceNone, abi.DeviceRadeon:
		default:
			return badType(t)
		}
		return nil
	})
	return count, err
}

func (d *Devices) GetDeviceType() (t abi.DeviceType, err error) {
	err = d.with(func() error {
		if t = abi.DeviceNvidia; d.onHost {
			t = abi.DeviceHost
		}
		return nil
	})
	return t, err
}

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
	return t == abi.DeviceNvidia || t == abi.DeviceNotHost || t == abi.DeviceDefault && d.hasGPU()
}

func badType(t abi.DeviceType) error {
	return fault.New(abi.ErrArg, "dev_type is %d, which is not a type of device that can be used here", t).
		Fix("pass ryk_acc_device_nvidia, ryk_acc_device_host or ryk_acc_device_default; the number comes first, then the type")
}

// resolve turns a number and a type into a GPU's ordinal or theHost. A negative number means the one already chosen.
func (d *Devices) resolve(number int, t abi.DeviceType) (int, error) {
	switch {
	case !d.meansGPU(t) && t != abi.DeviceHost && t != abi.DeviceDefault:
		return 0, badType(t)
	case !d.meansGPU(t):
		return theHost, nil
	case !d.hasGPU():
		return 0, d.noGPU()
	case number < 0:
		return d.choice, nil
	case d.bound != nil && number != d.bound.ordinal:
		return 0, fault.New(abi.ErrArg, "dev_num is %d, but this rank is bound to one GPU, which is its device %d", number, d.bound.ordinal).
			Fix("pass %d or drop the call; a program that chooses for itself needs rankyoke run --no-bind", d.bound.ordinal)
	case number >= d.count:
		return 0, fault.New(abi.ErrArg, "dev_num is %d, but this rank sees %s", number, fault.Count(d.count, "GPU")).
			Fix("pass a number from 0 to %d, or let ryk_bind choose", d.count-1)
	}
	return number, nil
}

func (d *Devices) noGPU() error {
	if d.bound != nil && d.bound.why != "" {
		return fault.New(abi.ErrOther, "this rank asks for a GPU, but %s made it host-only", d.bound.why).
			Fix("pass ryk_acc_device_default, ask only where ryk_acc_get_num_devices is above 0, or change that setting")
	}
	return fault.New(abi.ErrOther, "this rank asks for a GPU, but sees none").
		Fix("rankyoke doctor shows why; pass ryk_acc_device_default to use the host where there is no GPU")
}

func (d *Devices) SetDeviceType(t abi.DeviceType) error { return d.SetDeviceNum(-1, t) }

func (d *Devices) SetDeviceNum(number int, t abi.DeviceType) error {
	// In OpenACC, no type means every type.
	t = cmp.Or(t, abi.DeviceDefault)
	return d.with(func() error {
		if err := d.choose(number, t); err != nil || !foreignRuntime() {
			return err
		}
		return d.activate()
	})
}

func (d *Devices) choose(number int, t abi.DeviceType) error {
	device, err := d.resolve(number, t)
	if err != nil {
		return err
	}
	if d.onHost = device == theHost; !d.onHost {
		d.choice = device
	}
	return nil
}

func (d *Devices) Init(t abi.DeviceType) error { return d.InitDevice(-1, t) }

func (d *Devices) InitDevice(number int, t abi.DeviceType) error {
	return d.with(func() error {
		if t == abi.DeviceDefault && d.onHost {
			t = abi.DeviceHost
		}
		if err := d.choose(number, t); err != nil {
			return err
		}
		return d.activate()
	})
}

// activate makes the chosen device's context current, and then points the other runtimes at it, so that they adopt it.
func (d *Devices) activate() error {
	if d.onHost {
		steerToHost()
		return nil
	}
	if err := d.enter(d.choice); err != nil {
		return err
	}
	steerToGPU(d.choice)
	return nil
}

func (d *Devices) enter(device int) error {
	if d.contexts[device] == nil {
		d.contexts[device] = &cuda.Context{Ordinal: device}
	}
	return d.contexts[device].Enter()
}

func (d *Devices) Shutdown(t abi.DeviceType) error { return d.ShutdownDevice(-1, t) }

func (d *Devices) ShutdownDevice(number int, t abi.DeviceType) error {
	return d.with(func() error {
		if d.meansGPU(t) && !d.hasGPU() {
			return nil
		}
		only, err := d.resolve(number, t)
		if err != nil || only == theHost {
			return err
		}
		for device, context := range d.contexts {
			if number >= 0 && device != only {
				continue
			}
			if device == d.choice && context.Enter() == nil {
				shutDownRuntime(device)
			}
			d.freeAllOn(device)
			err = cmp.Or(err, context.Release())
			delete(d.contexts, device)
		}
		return err
	})
}
