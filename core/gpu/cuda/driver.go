//go:build cu

package cuda

// #include "stubs.h"
import "C"

import (
	"errors"
	"unsafe"

	"gorgonia.org/cu"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Started tells whether anything in this process has started the driver.
func Started() bool { return bool(C.cuda_driver_started()) }

// Devices lists the UUIDs that the driver sees, by ordinal and without their prefix.
func Devices() ([]string, error) {
	count, err := cu.NumDevices()
	// The second is the driver's answer to a mask that names a GPU twice.
	if errors.Is(err, cu.NoDevice) || errors.Is(err, cu.InvalidDevice) {
		return nil, nil
	}
	if err != nil {
		return nil, failed("start", err)
	}
	devices := make([]string, count)
	for ordinal := range devices {
		uuid, err := cu.Device(ordinal).UUID()
		if err != nil {
			return nil, failed("name a device", err)
		}
		devices[ordinal] = uuid.String()
	}
	return devices, nil
}

// HasPrimaryContext tells whether this process has a device's primary context, the one that the CUDA runtime uses.
func HasPrimaryContext(ordinal int) bool {
	_, active, err := cu.Device(ordinal).PrimaryCtxState()
	return err == nil && active != 0
}

// CurrentDevice gives the device of this thread's context, if it has one.
func CurrentDevice() (ordinal int, ok bool) {
	device, err := cu.CurrentDevice()
	return int(device), err == nil
}

// Context is the library's hold on one device's context.
type Context struct {
	Ordinal int
	handle  cu.CUContext
	// retains counts our holds on the primary context. They outlive cudaDeviceReset, though the context does not.
	retains int
}

// Enter makes a context on the device current on this thread. It takes the program's own if it has seen one,
// and otherwise the primary one, because a second context costs half a gigabyte.
func (c *Context) Enter() error {
	device := cu.Device(c.Ordinal)
	reset := c.retains > 0 && !HasPrimaryContext(c.Ordinal)
	if current, err := cu.CurrentContext(); err == nil && !reset && alive(current) {
		if on, err := cu.CurrentDevice(); err == nil && on == device {
			if c.retains == 0 {
				c.handle = current
			}
			return nil
		}
	}
	if reset || !alive(c.handle) {
		handle, err := device.RetainPrimaryCtx()
		if err != nil {
			return failed("make a context", err)
		}
		c.handle = handle
		c.retains++
	}
	err := cu.SetCurrentContext(c.handle)
	return failed("use the context", err)
}

func alive(context cu.CUContext) bool {
	if context == (cu.CUContext{}) {
		return false
	}
	_, err := context.APIVersion()
	return err == nil
}

// Release gives up the context, if Enter made it.
func (c *Context) Release() error {
	held := *c
	*c = Context{Ordinal: c.Ordinal}
	if current, _ := cu.CurrentContext(); held.retains > 0 && current == held.handle {
		_ = cu.SetCurrentContext(cu.CUContext{})
	}
	for ; held.retains > 0 && HasPrimaryContext(c.Ordinal); held.retains-- {
		if err := cu.Device(c.Ordinal).ReleasePrimaryCtx(); err != nil {
			return failed("release the context", err)
		}
	}
	return nil
}

// Alloc allocates in the current context.
func Alloc(bytes uint64) (abi.Addr, error) {
	memory, err := cu.MemAlloc(int64(min(bytes, 1<<62)))
	if errors.Is(err, cu.OutOfMemory) {
		return 0, ErrNoMemory
	}
	return abi.Addr(memory), failed("allocate memory", err)
}

// Free undoes Alloc.
func Free(memory abi.Addr) error {
	err := cu.MemFree(cu.DevicePtr(memory))
	return failed("free memory", err)
}

// Room is how many bytes lie between a device address and the end of its allocation. It is false for any other address.
func Room(memory abi.Addr) (uint64, bool) {
	size, base, err := cu.DevicePtr(memory).AddressRange()
	return uint64(size) - uint64(cu.DevicePtr(memory)-base), err == nil
}

// ToDevice copies from the host.
func ToDevice(dst, src abi.Addr, bytes uint64) error {
	err := cu.MemcpyHtoD(cu.DevicePtr(dst), unsafe.Pointer(abi.Ptr[byte](src).Ref()), int64(bytes))
	return finishCopy(err)
}

// FromDevice copies to the host.
func FromDevice(dst, src abi.Addr, bytes uint64) error {
	err := cu.MemcpyDtoH(unsafe.Pointer(abi.Ptr[byte](dst).Ref()), cu.DevicePtr(src), int64(bytes))
	return finishCopy(err)
}

// OnDevice copies within the device.
func OnDevice(dst, src abi.Addr, bytes uint64) error {
	err := cu.MemcpyDtoD(cu.DevicePtr(dst), cu.DevicePtr(src), int64(bytes))
	return finishCopy(err)
}

// finishCopy waits, because the driver may return before a copy has reached the device, and other streams do not wait
// for it.
func finishCopy(err error) error {
	if err == nil {
		err = cu.NoStream.Synchronize()
	}
	return failed("copy", err)
}

func failed(action string, err error) error {
	if err == nil {
		return nil
	}
	const deviceBusy = "UnknownErrorCode:46"
	switch {
	case err.Error() == deviceBusy:
		return fault.New(abi.ErrOther, "the CUDA driver could not %s: the GPU is busy or unavailable", action).
			Fix("another process holds this exclusive GPU; rankyoke doctor names it")
	case errors.Is(err, cu.OutOfMemory):
		return fault.New(abi.ErrNoMem, "the CUDA driver could not %s: %v", action, ErrNoMemory).
			Fix("put fewer ranks on this GPU; RYK_MEMORY says what one needs")
	}
	return fault.New(abi.ErrOther, "the CUDA driver could not %s: %v", action, err).
		Fix("run rankyoke doctor on this node")
}
