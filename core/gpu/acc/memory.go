package acc

import (
	"errors"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu/cuda"
)

// inUse readies the device in use on this thread, and returns it.
func (d *Devices) inUse() (int, error) {
	if d.onHost {
		return theHost, nil
	}
	if d.contexts[d.choice] == nil && d.vendor.isCUDA() {
		return d.choice, d.activate()
	}
	return d.choice, d.enter(d.choice)
}

// Malloc allocates on the device in use. It gives NULL if there is not enough memory.
func (d *Devices) Malloc(bytes uint64) (memory abi.Addr, err error) {
	err = d.with(func() error {
		device, err := d.inUse()
		if err != nil || bytes == 0 {
			return err
		}
		if device == theHost {
			memory = host.Malloc(bytes)
		} else {
			memory, err = cuda.Alloc(bytes)
		}
		if err != nil && !errors.Is(err, cuda.ErrNoMemory) {
			return err
		}
		if memory != 0 {
			d.allocations[memory] = device
		}
		return nil
	})
	return memory, err
}

// Free undoes Malloc.
func (d *Devices) Free(memory abi.Addr) error {
	return d.with(func() error {
		device, ok := d.allocations[memory]
		if !ok && memory != 0 {
			return fault.New(abi.ErrArg, "data_dev is %#x, which is not a live result of ryk_acc_malloc",
				uintptr(memory)).
				Fix("free each allocation once, by the address that was returned, and before ryk_acc_shutdown")
		}
		delete(d.allocations, memory)
		if !ok || device == theHost {
			host.Free(memory)
			return nil
		}
		if _, err := d.inUse(); err != nil {
			return err
		}
		return cuda.Free(memory)
	})
}

// freeAllOn is needed because a context that the program shares outlives our release of it.
func (d *Devices) freeAllOn(device int) {
	for memory, holder := range d.allocations {
		if holder == device {
			_ = cuda.Free(memory)
			delete(d.allocations, memory)
		}
	}
}

// end is one side of a copy.
type end struct {
	name     string
	address  abi.Addr
	onDevice bool
}

func inDevice(name string, address abi.Addr) end {
	return end{name: name, address: address, onDevice: true}
}
func inHost(name string, address abi.Addr) end { return end{name: name, address: address} }

// MemcpyToDevice copies from the host.
func (d *Devices) MemcpyToDevice(dst, src abi.Addr, bytes uint64) error {
	return d.memcpy(cuda.ToDevice, inDevice("data_dev_dest", dst), inHost("data_host_src", src), bytes)
}

// MemcpyFromDevice copies to the host.
func (d *Devices) MemcpyFromDevice(dst, src abi.Addr, bytes uint64) error {
	return d.memcpy(cuda.FromDevice, inHost("data_host_dest", dst), inDevice("data_dev_src", src), bytes)
}

// MemcpyDevice copies within the device.
func (d *Devices) MemcpyDevice(dst, src abi.Addr, bytes uint64) error {
	return d.memcpy(cuda.OnDevice, inDevice("data_dev_dest", dst), inDevice("data_dev_src", src), bytes)
}

// MemcpyToDeviceAsync is MemcpyToDevice, after the work that is on a queue.
func (d *Devices) MemcpyToDeviceAsync(dst, src abi.Addr, bytes uint64, async int) error {
	awaitQueue(async)
	return d.MemcpyToDevice(dst, src, bytes)
}

// MemcpyFromDeviceAsync is MemcpyFromDevice, after the work that is on a queue.
func (d *Devices) MemcpyFromDeviceAsync(dst, src abi.Addr, bytes uint64, async int) error {
	awaitQueue(async)
	return d.MemcpyFromDevice(dst, src, bytes)
}

// MemcpyDeviceAsync is MemcpyDevice, after the work that is on a queue.
func (d *Devices) MemcpyDeviceAsync(dst, src abi.Addr, bytes uint64, async int) error {
	awaitQueue(async)
	return d.MemcpyDevice(dst, src, bytes)
}

func (d *Devices) memcpy(onGPU func(dst, src abi.Addr, bytes uint64) error, dst, src end, bytes uint64) error {
	if bytes == 0 {
		return nil
	}
	var device int
	err := d.with(func() (err error) {
		device, err = d.inUse()
		return err
	})
	for _, e := range []end{dst, src} {
		if err == nil {
			err = e.check(device, bytes)
		}
	}
	switch {
	case err != nil:
		return err
	case device != theHost:
		return onGPU(dst.address, src.address, bytes)
	}
	copy(dst.address.Bytes(int(bytes)), src.address.Bytes(int(bytes)))
	return nil
}

func (e end) check(device int, bytes uint64) error {
	switch {
	case e.address < abi.FirstValid:
		return fault.New(abi.ErrBuffer, "%s is %#x, but bytes is %d", e.name, uintptr(e.address), bytes).
			Fix("allocate the memory first; ryk_acc_malloc returns NULL when there is not enough")
	case bytes > 1<<47:
		return fault.New(abi.ErrCount, "bytes is %d, which is more than any memory", int64(bytes)).
			Fix("compute the size as a size_t")
	case device == theHost || !e.onDevice:
		return nil
	}
	room, ok := cuda.Room(e.address)
	if !ok {
		return fault.New(abi.ErrBuffer, "%s is %#x, which is not device memory", e.name, uintptr(e.address)).
			Fix("pass an address from ryk_acc_malloc or acc_deviceptr; the destination comes first")
	}
	if room < bytes {
		return fault.New(abi.ErrBuffer, "bytes is %d, but the allocation ends %d bytes after %s", bytes, room, e.name).
			Fix("copy no more than was allocated")
	}
	return nil
}
