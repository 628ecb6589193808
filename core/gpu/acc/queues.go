package acc

// #include <stdint.h>
// static uintptr_t stream_of_queue(uintptr_t function, int async) { return ((uintptr_t(*)(int))function)(async); }
import "C"

import (
	"sync"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/gpu/cuda"
)

const synchronousQueue = -2

// queueCalls are those of the program's OpenACC runtime. They are 0 if it has none.
type queueCalls struct {
	deviceType, getStream, setStream, isPresent host.Function
	nvidia                                      int
}

var (
	findQueueCalls = sync.OnceValue(func() queueCalls {
		return queueCalls{
			deviceType: host.Find("acc_get_device_type"),
			getStream:  host.Find("acc_get_cuda_stream"),
			setStream:  host.Find("acc_set_cuda_stream"),
			isPresent:  host.Find("acc_is_present"),
			nvidia:     nvidia.kindInCompiler(),
		}
	})
	makingQueue sync.Mutex
	anyByte     byte
)

// QueueStream asks the program's runtime for the CUDA stream behind an async queue. The host's queues have none.
func QueueStream(async int) (stream uintptr, onGPU bool, err error) {
	if async < synchronousQueue {
		return 0, false, fault.New(abi.ErrArg, "async_arg is %d, which is not a queue", async).
			Fix("pass the number in the async clause, acc_async_noval or acc_async_sync")
	}
	calls := findQueueCalls()
	if calls.deviceType == 0 {
		return 0, false, nil
	}
	device := calls.deviceType.Call(0, 0)
	switch {
	case device <= int(abi.DeviceHost):
		return 0, false, nil
	case device != calls.nvidia || calls.getStream == 0:
		return 0, false, fault.New(abi.ErrOther, "OpenACC's queues can be timed only on an NVIDIA GPU").
			Fix("wait for the queue inside ryk_trace_begin and ryk_trace_end")
	}
	makingQueue.Lock()
	defer makingQueue.Unlock()
	find := func() uintptr { return uintptr(C.stream_of_queue(C.uintptr_t(calls.getStream), C.int(async))) }
	stream = find()
	if stream != 0 {
		return stream, true, nil
	}
	// libgomp has neither a context nor a stream until they are used. This question makes it start.
	calls.isPresent.Call(int(abi.AddressOf(&anyByte)), 1)
	stream = find()
	if stream == 0 && async != synchronousQueue {
		stream, err = cuda.NewQueueStream()
		if err == nil {
			calls.setStream.Call(async, int(stream))
		}
	}
	return stream, true, err
}

// EnterContext gives this thread the context that the CUDA runtime would give it.
func (d *Devices) EnterContext() error {
	return d.with(func() error {
		if !d.hasGPU() {
			return d.noGPU()
		}
		return d.enter(d.choice)
	})
}
