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
}

// ContextOf gives the context in which to work on an allocation. It never makes one.
func ContextOf(a Allocation) (uintptr, error) {
	if a.Context != 0 {
		return a.Context, nil
	}
	context, _ := cu.CurrentContext()
	if context != (cu.CUContext{}) {
		if on, err := cu.CurrentDevice(); err == nil && int(on) == a.Ordinal {
			return *(*uintptr)(unsafe.Pointer(&context)), nil
		}
	}
	if !HasPrimaryContext(a.Ordinal) {
		return 0, fault.New(abi.ErrBuffer, "a buffer is on CUDA device %d, where this thread has no context", a.Ordinal).Fix("make the buffer's context current before the call")
	}
	context, err := cu.Device(a.Ordinal).RetainPrimaryCtx()
	if err == nil {
		err = cu.Device(a.Ordinal).ReleasePrimaryCtx()
	}
	return *(*uintptr)(unsafe.Pointer(&context)), failed("find the context", err)
}

// NewQueue has the highest priority, so that a message does not wait for all of a large kernel's blocks.
func NewQueue(context uintptr) (*Queue, error) {
	q := &Queue{context: *(*cu.CUContext)(unsafe.Pointer(&context))}
	defer q.Leave(q.Enter())
	device, err := cu.CurrentDevice()
	if err != nil {
		return nil, failed("use the buffer's context", err)
	}
	uuid, err1 := device.UUID()
	processors, err2 := device.Attribute(cu.MultiprocessorCount)
	_, highest, err3 := cu.StreamPriorityRange()
	if err = errors.Join(err1, err2, err3); err == nil {
		q.stream, err = cu.MakeStreamWithPriority(highest, cu.NonBlocking)
	}
	q.GPU, q.Processors = uuid, processors
	return q, failed("make a stream", err)
}

// Enter makes the queue's context current. Leave takes its result, and restores the thread's own.
func (q *Queue) Enter() (pushed bool) {
	current, _ := cu.CurrentContext()
	return current != q.context && cu.PushCurrentCtx(q.context) == nil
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
	return failed("copy", cu.MemcpyAsync(cu.DevicePtr(to), cu.DevicePtr(from), int64(bytes), q.stream))
}

// Wait returns when all that is queued is done.
func (q *Queue) Wait() error {
	if err := q.stream.Synchronize(); err != nil {
		return fault.New(abi.ErrOther, "the GPU reports an error: %v", err).
			Fix("an earlier kernel of the program's may have failed, or freed a buffer in use; run it under compute-sanitizer")
	}
	return nil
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

// Launch queues a kernel. The words reach the driver one after another in memory, so they can also fill one array parameter.
func (q *Queue) Launch(kernel Kernel, columns, rows, threads int, words []uint64) error {
	parameters := make([]unsafe.Pointer, len(words))
	for i := range words {
		parameters[i] = unsafe.Pointer(&words[i])
	}
	return failed("launch a kernel", kernel.Launch(columns, rows, 1, threads, 1, 1, 0, q.stream, parameters))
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

// Settle makes the program's blocking copies to an allocation wait until the data is there, as those who pass it to MPI assume.
// One that came before is given a moment to finish, but the default stream is never waited for, since it may be waiting for us.
func Settle(a Allocation) {
	if a.Exportable {
		C.sync_memory_operations(C.CUdeviceptr(a.Base))
	}
	for begin := time.Now(); errors.Is(cu.NoStream.Query(), cu.NotReady) && time.Since(begin) < time.Millisecond; {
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
	if C.open_handle(&memory, (*C.CUipcMemHandle)(unsafe.Pointer(&handle))) != 0 {
		return 0
	}
	return abi.Addr(memory)
}

// Unmap undoes Import.
func Unmap(memory abi.Addr) { C.cuIpcCloseMemHandle(C.CUdeviceptr(memory)) }
