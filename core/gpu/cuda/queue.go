//go:build cu

package cuda

/*
#include <cuda.h>

static int open_handle(CUdeviceptr *memory, const CUipcMemHandle *handle) {
  enum { enable_peer_access = 1 };
  return cuIpcOpenMemHandle(memory, *handle, enable_peer_access);
}

static uintptr_t pin(size_t bytes) {
  enum { mapped = 2 };
  void *memory;
  return cuMemHostAlloc(&memory, bytes, mapped) ? 0 : (uintptr_t)memory;
}

static int sync_memory_operations(CUdeviceptr memory) {
  const unsigned on = 1;
  return cuPointerSetAttribute(&on, (CUpointer_attribute)CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory);
}
*/
import "C"

import (
	"errors"
	"time"
	"unsafe"

	"gorgonia.org/cu"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Queue is a stream of our own in one of the program's contexts. It waits for none of the program's streams.
// Its methods, and the functions below, are called between Enter and Leave.
type Queue struct {
	context cu.CUContext
	stream  cu.Stream
	// GPU is the device's UUID.
	GPU        [16]byte
	Processors int
	// Primary says that the context is the device's primary one, which the CUDA runtime uses.
	Primary bool
}

func handleOf(context cu.CUContext) uintptr { return *(*uintptr)(unsafe.Pointer(&context)) }
func contextAt(handle uintptr) cu.CUContext { return *(*cu.CUContext)(unsafe.Pointer(&handle)) }

// CurrentContext is this thread's, or 0 if it has none.
func CurrentContext() uintptr {
	context, _ := cu.CurrentContext()
	return handleOf(context)
}

// RestoreContext makes a result of CurrentContext current again, after another library may have replaced it.
func RestoreContext(context uintptr) {
	if CurrentContext() != context {
		_ = cu.SetCurrentContext(contextAt(context))
	}
}

// primaryContext gives a device's primary context, or 0 if the process has not made it.
func primaryContext(device cu.Device) uintptr {
	if !HasPrimaryContext(int(device)) {
		return 0
	}
	context, err := device.RetainPrimaryCtx()
	if err != nil {
		return 0
	}
	_ = device.ReleasePrimaryCtx()
	return handleOf(context)
}

// ContextOf gives the context in which to work on an allocation. It never makes one.
func ContextOf(a Allocation) (uintptr, error) {
	if a.Context != 0 {
		return a.Context, nil
	}
	if context := CurrentContext(); context != 0 {
		if on, err := cu.CurrentDevice(); err == nil && int(on) == a.Ordinal {
			return context, nil
		}
	}
	if context := primaryContext(cu.Device(a.Ordinal)); context != 0 {
		return context, nil
	}
	return 0, fault.New(abi.ErrBuffer, "a buffer is on CUDA device %d, where this thread has no context", a.Ordinal).
		Fix("make the buffer's context current before the call")
}

// NewQueue has the highest priority, so that a message does not wait for all of a large kernel's blocks.
func NewQueue(context uintptr) (*Queue, error) {
	q := &Queue{context: contextAt(context)}
	pushed := q.Enter()
	defer q.Leave(pushed)
	device, err := cu.CurrentDevice()
	if err != nil {
		return nil, failed("use the buffer's context", err)
	}
	q.Primary = primaryContext(device) == context
	q.GPU, err = device.UUID()
	if err != nil {
		return nil, failed("name a device", err)
	}
	q.Processors, err = device.Attribute(cu.MultiprocessorCount)
	if err != nil {
		return nil, failed("describe a device", err)
	}
	_, highest, err := cu.StreamPriorityRange()
	if err == nil {
		q.stream, err = cu.MakeStreamWithPriority(highest, cu.NonBlocking)
	}
	if err != nil {
		return nil, failed("make a stream", err)
	}
	return q, nil
}

// Close destroys the stream.
func (q *Queue) Close() { _ = q.stream.Destroy() }

// Enter makes the queue's context current. Leave takes its result, and restores the thread's own.
func (q *Queue) Enter() (pushed bool) {
	current, _ := cu.CurrentContext()
	if current == q.context {
		return false
	}
	err := cu.PushCurrentCtx(q.context)
	return err == nil
}

// Leave undoes Enter.
func (q *Queue) Leave(pushed bool) {
	if pushed {
		_, _ = cu.PopCurrentCtx()
	}
}

// Stream is the driver's handle.
func (q *Queue) Stream() uintptr { return *(*uintptr)(unsafe.Pointer(&q.stream)) }

// Copy queues a copy between any two of device memory and pinned memory.
func (q *Queue) Copy(to, from abi.Addr, bytes int) error {
	err := cu.MemcpyAsync(cu.DevicePtr(to), cu.DevicePtr(from), int64(bytes), q.stream)
	return failed("copy", err)
}

// Wait returns when all that is queued is done.
func (q *Queue) Wait() error {
	err := q.stream.Synchronize()
	return streamFailed(err)
}

// Idle tells, without waiting, whether all that is queued is done.
func (q *Queue) Idle() (bool, error) {
	err := q.stream.Query()
	if errors.Is(err, cu.NotReady) {
		return false, nil
	}
	return err == nil, streamFailed(err)
}

func streamFailed(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(abi.ErrOther, "the GPU reports an error: %v", err).
		Fix("an earlier kernel of the program's may have failed, or freed a buffer in use; " +
			"run it under compute-sanitizer")
}

// Kernel is a function that has been loaded.
type Kernel = cu.Function

// Load compiles PTX, which the driver keeps in its cache on disk.
func Load(ptx, name string) (Kernel, error) {
	module, err := cu.LoadData(ptx)
	if err != nil {
		return Kernel{}, failed("load a kernel", err)
	}
	kernel, err := module.Function(name)
	return kernel, failed("load a kernel", err)
}

// Launch queues a kernel. The words reach the driver one after another in memory, so they can also fill one array
// parameter.
func (q *Queue) Launch(kernel Kernel, columns, rows, threads int, words []uint64) error {
	parameters := make([]unsafe.Pointer, len(words))
	for i := range words {
		parameters[i] = unsafe.Pointer(&words[i])
	}
	err := kernel.Launch(columns, rows, 1, threads, 1, 1, 0, q.stream, parameters)
	return failed("launch a kernel", err)
}

// Pin allocates host memory that kernels can address.
func Pin(bytes int) (abi.Addr, error) {
	memory := C.pin(C.size_t(bytes))
	if memory == 0 {
		return 0, fault.New(abi.ErrNoMem, "the CUDA driver could not allocate %d bytes of pinned memory", bytes).
			Fix("leave a few MiB free on the GPU and on the host; RYK_MEMORY says what one rank needs")
	}
	return abi.Addr(memory), nil
}

// Settle makes the program's blocking copies to an allocation wait until the data is there, as those who pass it to MPI
// assume. One that came before is given a moment to finish, but the default stream is never waited for, since it may be
// waiting for us.
func Settle(a Allocation) {
	if a.Exportable {
		C.sync_memory_operations(C.CUdeviceptr(a.Base))
	}
	deadline := time.Now().Add(time.Millisecond)
	for errors.Is(cu.NoStream.Query(), cu.NotReady) && time.Now().Before(deadline) {
		continue
	}
}

// Export reports false if the driver will not share the allocation.
func Export(base abi.Addr) (Handle, bool) {
	var handle Handle
	code := C.cuIpcGetMemHandle((*C.CUipcMemHandle)(unsafe.Pointer(&handle)), C.CUdeviceptr(base))
	return handle, code == 0
}

// Import maps another process's allocation, or returns 0.
func Import(handle Handle) abi.Addr {
	var memory C.CUdeviceptr
	code := C.open_handle(&memory, (*C.CUipcMemHandle)(unsafe.Pointer(&handle)))
	if code != 0 {
		return 0
	}
	return abi.Addr(memory)
}

// Unmap undoes Import.
func Unmap(memory abi.Addr) { C.cuIpcCloseMemHandle(C.CUdeviceptr(memory)) }
