package acc

import (
	"cmp"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/gpu/cuda"
)

// resolve turns a number and a type into a GPU's number or theHost. A negative number means the one already chosen.
func (d *Devices) resolve(number int, t abi.DeviceType) (int, error) {
	switch {
	case d.meansHost(t):
		return theHost, nil
	case !d.meansGPU(t) && !isVendor(t):
		return 0, badType(t)
	case !d.hasGPU():
		return 0, d.noGPU()
	case !d.meansGPU(t):
		return 0, fault.New(abi.ErrArg, "dev_type names another maker's GPU, and this rank has %v's", d.vendor.Vendor).
			Fix("pass ryk_acc_device_default or ryk_acc_device_not_host, which mean any GPU")
	case number < 0:
		return d.choice, nil
	case d.bound != nil && !slices.Contains(d.bound.devices, number):
		return 0, d.bound.notOwn(number)
	case number >= d.count:
		return 0, fault.New(abi.ErrArg, "dev_num is %d, but this rank sees %s", number, fault.Count(d.count, "GPU")).
			Fix("pass a number from 0 to %d, or let ryk_bind choose", d.count-1)
	}
	return number, nil
}

func (b *binding) notOwn(number int) error {
	problem := fault.New(abi.ErrArg, "dev_num is %d, but this rank is bound to one GPU, which is its device %d",
		number, b.devices[0])
	if len(b.devices) > 1 {
		problem = fault.New(abi.ErrArg, "dev_num is %d, but this rank is bound to its devices %v", number, b.devices)
	}
	return problem.Fix("pass %d or drop the call; set RYK_BIND=order if the program passes its local rank, "+
		"RYK_GPUS_PER_RANK if it drives several GPUs, or rankyoke run --no-bind if it chooses for itself", b.devices[0])
}

func (d *Devices) noGPU() error {
	if d.bound != nil && d.bound.hostOnlyBy != "" {
		return fault.New(abi.ErrOther, "this rank asks for a GPU, but %s made it host-only", d.bound.hostOnlyBy).
			Fix("pass ryk_acc_device_default, check ryk_acc_get_num_devices first, or change that setting")
	}
	return fault.New(abi.ErrOther, "this rank asks for a GPU, but sees none").
		Fix("rankyoke doctor shows why; pass ryk_acc_device_default to use the host where there is no GPU")
}

// SetDeviceType chooses between the GPU and the host.
func (d *Devices) SetDeviceType(t abi.DeviceType) error { return d.SetDeviceNum(-1, t) }

// SetDeviceNum chooses a device. It makes a context only if another runtime has to adopt it.
func (d *Devices) SetDeviceNum(number int, t abi.DeviceType) error {
	// In OpenACC, no type means every type.
	t = cmp.Or(t, abi.DeviceDefault)
	return d.with(func() error {
		if err := d.choose(number, t); err != nil {
			return err
		}
		if !d.vendor.hasRuntime() {
			return nil
		}
		return d.activate()
	})
}

func (d *Devices) choose(number int, t abi.DeviceType) error {
	device, err := d.resolve(number, t)
	if err != nil {
		return err
	}
	d.onHost = device == theHost
	if !d.onHost {
		d.choice = device
	}
	return nil
}

// Init starts the chosen device of a type.
func (d *Devices) Init(t abi.DeviceType) error { return d.InitDevice(-1, t) }

// InitDevice chooses a device and starts it.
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
	if d.vendor.isCUDA() {
		if err := d.enter(d.choice); err != nil {
			return err
		}
	}
	d.vendor.steerTo(d.choice)
	return nil
}

// enter makes a device's CUDA context current on this thread.
func (d *Devices) enter(device int) error {
	if !d.vendor.isCUDA() {
		return fault.New(abi.ErrOther, "this rank has an %v GPU, whose memory and streams Rankyoke cannot reach",
			d.vendor.Vendor).
			Fix("use the compiler's own acc_ or omp_ calls, or HIP's; ACC_DEVICE_TYPE=host makes ours use the host")
	}
	if d.contexts[device] == nil {
		d.contexts[device] = &cuda.Context{Ordinal: device}
	}
	return d.contexts[device].Enter()
}

// Shutdown releases every device of a type.
func (d *Devices) Shutdown(t abi.DeviceType) error { return d.ShutdownDevice(-1, t) }

// ShutdownDevice releases one device, or all if the number is negative.
func (d *Devices) ShutdownDevice(number int, t abi.DeviceType) error {
	return d.with(func() error {
		if !d.hasGPU() && (d.meansGPU(t) || isVendor(t)) {
			return nil
		}
		only, err := d.resolve(number, t)
		if err != nil || only == theHost {
			return err
		}
		if !d.vendor.isCUDA() && only == d.choice {
			d.vendor.shutDown(only)
		}
		for device := range d.contexts {
			if number < 0 || device == only {
				failure := d.release(device)
				err = cmp.Or(err, failure)
			}
		}
		return err
	})
}

func (d *Devices) release(device int) error {
	context := d.contexts[device]
	delete(d.contexts, device)
	if device == d.choice {
		if err := context.Enter(); err == nil {
			d.vendor.shutDown(device)
		}
	}
	d.freeAllOn(device)
	return context.Release()
}
