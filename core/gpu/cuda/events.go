//go:build cu

package cuda

/*
#include <cuda.h>

typedef struct { uintptr_t handle; unsigned long long id; int status; } owner;

// Drivers before CUDA 12 have no ids.
static owner identify(uintptr_t context) {
  owner o = {.handle = context};
  unsigned version;
  o.status = cuCtxGetId((CUcontext)context, &o.id);
  if (o.status == (int)CUDA_ERROR_NOT_SUPPORTED) o.status = cuCtxGetApiVersion((CUcontext)context, &version);
  return o;
}

static owner owner_of(uintptr_t stream, int is_default) {
  CUcontext context = NULL;
  int status = is_default ? cuCtxGetCurrent(&context) : cuStreamGetCtx((CUstream)stream, &context);
  if (status) return (owner){.status = status};
  return context ? identify((uintptr_t)context) : (owner){.status = CUDA_ERROR_INVALID_CONTEXT};
}

static int capturing(uintptr_t stream, int is_default) {
  CUcontext context = NULL;
  int state = 0;
  if (is_default && (cuCtxGetCurrent(&context) || !context)) return 0;
  return !cuStreamIsCapturing((CUstream)stream, &state) && state;
}

typedef struct { uintptr_t context; int capture_mode, status; } visit;

// Asking about an event would spoil a graph that any thread is capturing, unless this thread's mode is relaxed.
static visit enter_context(uintptr_t context) {
  enum { relaxed = 2 };
  CUcontext before = NULL;
  int status = cuCtxGetCurrent(&before);
  if (!status && (uintptr_t)before != context) status = cuCtxSetCurrent((CUcontext)context);
  visit v = {.context = (uintptr_t)before, .capture_mode = relaxed, .status = status};
  if (!status) cuThreadExchangeStreamCaptureMode(&v.capture_mode);
  return v;
}

static void leave_context(visit v, uintptr_t context) {
  cuThreadExchangeStreamCaptureMode(&v.capture_mode);
  if (v.context != context) cuCtxSetCurrent((CUcontext)v.context);
}

static int record_event(uintptr_t event, uintptr_t stream) { return cuEventRecord((CUevent)event, (CUstream)stream); }
*/
import "C"

import (
	"fmt"
	"math"
	"time"
	"unsafe"

	"gorgonia.org/cu"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

func refused(action string, status C.int) error {
	if status == 0 {
		return nil
	}
	return fault.New(abi.ErrOther, "the CUDA driver could not %s: error %d", action, status).
		Fix("pass a stream that has not been destroyed, and check that no earlier kernel has failed")
}

func isDefault(stream uintptr) C.int { return C.int(abi.Flag(stream <= ThreadStream)) }

// OwnerOf finds a stream's context. It makes none.
func OwnerOf(stream uintptr) (Owner, error) {
	found := C.owner_of(C.uintptr_t(stream), isDefault(stream))
	if found.status != 0 && stream <= ThreadStream {
		return Owner{}, ErrNoContext
	}
	if found.status != 0 {
		return Owner{}, refused(fmt.Sprintf("find the context of stream %#x", stream), found.status)
	}
	return Owner{handle: uintptr(found.handle), id: uint64(found.id)}, nil
}

// Capturing tells whether a stream's work is going into a graph.
func Capturing(stream uintptr) bool { return C.capturing(C.uintptr_t(stream), isDefault(stream)) != 0 }

// Alive tells whether the context's events can still be used.
func (o Owner) Alive() bool {
	now := C.identify(C.uintptr_t(o.handle))
	return now.status == 0 && uint64(now.id) == o.id
}

// Within runs an action in the context, and leaves the thread as it was.
func (o Owner) Within(action func() error) error {
	visit := C.enter_context(C.uintptr_t(o.handle))
	if visit.status != 0 {
		return refused("use the stream's context", visit.status)
	}
	defer C.leave_context(visit, C.uintptr_t(o.handle))
	return action()
}

// NewQueueStream makes a stream in the current context that waits for the default one, as an OpenACC queue's does.
func NewQueueStream() (uintptr, error) {
	stream, err := cu.MakeStream(cu.DefaultStream)
	return uintptr(unsafe.Pointer(stream.C())), failed("make a stream", err)
}

// Timer times streams in one context. Except for Close, its methods are called Within it.
type Timer struct {
	Owner
	own         cu.Stream
	made, spare []Stamp
	latch       *Latch
}

// Stamp is an event that notes the time at which its stream reaches it.
type Stamp struct{ event cu.Event }

// OwnStream is a stream of ours that waits for no other.
func (t *Timer) OwnStream() (stream uintptr, err error) {
	if t.own == cu.NoStream {
		t.own, err = cu.MakeStream(cu.NonBlocking)
	}
	return uintptr(unsafe.Pointer(t.own.C())), failed("make a stream", err)
}

// Stamp takes the time at which a stream gets through the work that it has now.
func (t *Timer) Stamp(stream uintptr) (Stamp, error) {
	if len(t.spare) == 0 {
		event, err := cu.MakeEvent(cu.DefaultEvent)
		if err != nil {
			return Stamp{}, failed("make an event", err)
		}
		t.made = append(t.made, Stamp{event: event})
		t.spare = append(t.spare, Stamp{event: event})
	}
	stamp := t.spare[len(t.spare)-1]
	status := C.record_event(*(*C.uintptr_t)(unsafe.Pointer(&stamp.event)), C.uintptr_t(stream))
	if status != 0 {
		return Stamp{}, refused("record an event", status)
	}
	t.spare = t.spare[:len(t.spare)-1]
	return stamp, nil
}

// Recycle takes back a stamp.
func (t *Timer) Recycle(stamp Stamp) { t.spare = append(t.spare, stamp) }

// Close destroys the events and the stream, if their context has not.
func (t *Timer) Close() {
	if t.Alive() {
		_ = t.Within(func() error {
			for _, stamp := range t.made {
				_ = cu.DestroyEvent(&stamp.event)
			}
			if t.own == cu.NoStream {
				return nil
			}
			return t.own.Destroy()
		})
	}
}

// Done tells whether the time has been taken.
func (s Stamp) Done() bool { return s.event.Query() == nil }

// Since is false until both times have been taken.
func (s Stamp) Since(earlier Stamp) (time.Duration, bool) {
	if !s.Done() {
		return 0, false
	}
	milliseconds, err := earlier.event.Elapsed(s.event)
	return time.Duration(math.Round(milliseconds * 1e6)), err == nil
}
