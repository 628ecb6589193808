// Package opencl reads the times of a program's OpenCL commands, through the loader that the program has or else
// libOpenCL.so.1.
package opencl

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

static uintptr_t find_entry(const char *name) {
  void *entry = dlsym(RTLD_DEFAULT, name), *library = entry ? NULL : dlopen("libOpenCL.so.1", RTLD_NOW);
  return (uintptr_t)(library ? dlsym(library, name) : entry);
}

typedef struct { uint64_t value; int status; } answer;

// Every answer that we ask for has four or eight bytes.
static answer get_info(uintptr_t entry, uintptr_t object, unsigned what, size_t size) {
  union { int32_t narrow; uint64_t wide; } value = {.wide = 0};
  int status = ((int (*)(uintptr_t, unsigned, size_t, void *, size_t *))entry)(object, what, size, &value, NULL);
  return (answer){.value = size == sizeof value.narrow ? (uint64_t)value.narrow : value.wide, .status = status};
}

static answer enqueue(uintptr_t entry, uintptr_t queue, uintptr_t after) {
  uintptr_t made = 0;
  int (*call)(uintptr_t, unsigned, uintptr_t *, uintptr_t *) = (__typeof__(call))entry;
  int status = call(queue, after != 0, after ? &after : NULL, &made);
  return (answer){.value = made, .status = status};
}

static answer create(uintptr_t entry, uintptr_t context) {
  int status = 0;
  uintptr_t made = ((uintptr_t(*)(uintptr_t, int *))entry)(context, &status);
  return (answer){.value = made, .status = status};
}

static answer create_queue(uintptr_t entry, uintptr_t context, uintptr_t device, uint64_t properties) {
  int status = 0;
  uintptr_t (*call)(uintptr_t, uintptr_t, uint64_t, int *) = (__typeof__(call))entry;
  uintptr_t made = call(context, device, properties, &status);
  return (answer){.value = made, .status = status};
}

static void act(uintptr_t entry, uintptr_t object) { ((int (*)(uintptr_t))entry)(object); }
static void complete(uintptr_t entry, uintptr_t event) { ((int (*)(uintptr_t, int))entry)(event, 0); }
*/
import "C"

import (
	"cmp"
	"sync"
	"time"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Event is a cl_event.
type Event uintptr

// Queue is a cl_command_queue.
type Queue uintptr

// Device is one of the devices of one of the program's contexts.
type Device struct{ context, id uint64 }

// The values of OpenCL 1.2.
const (
	deviceTimerResolution = 0x1025
	queueContext          = 0x1090
	queueDevice           = 0x1091
	queueProperties       = 0x1093
	eventQueue            = 0x11d0
	eventStatus           = 0x11d3
	commandQueued         = 0x1280
	commandStart          = 0x1282
	commandEnd            = 0x1283
	profilingEnabled      = 1 << 1
)

// api has the addresses of OpenCL's entries, once load has succeeded.
var api struct {
	eventInfo, profilingInfo, retain, release, userEvent, setStatus C.uintptr_t
	queueInfo, newQueue, releaseQueue, marker, barrier, flush       C.uintptr_t
	deviceInfo                                                      C.uintptr_t
}

var load = sync.OnceValue(func() error {
	for name, entry := range map[string]*C.uintptr_t{
		"clGetEventInfo":               &api.eventInfo,
		"clGetEventProfilingInfo":      &api.profilingInfo,
		"clRetainEvent":                &api.retain,
		"clReleaseEvent":               &api.release,
		"clCreateUserEvent":            &api.userEvent,
		"clSetUserEventStatus":         &api.setStatus,
		"clGetCommandQueueInfo":        &api.queueInfo,
		"clCreateCommandQueue":         &api.newQueue,
		"clReleaseCommandQueue":        &api.releaseQueue,
		"clEnqueueMarkerWithWaitList":  &api.marker,
		"clEnqueueBarrierWithWaitList": &api.barrier,
		"clFlush":                      &api.flush,
		"clGetDeviceInfo":              &api.deviceInfo,
	} {
		symbol := []byte(name + "\x00")
		*entry = C.find_entry((*C.char)(unsafe.Pointer(&symbol[0])))
		if *entry == 0 {
			return fault.New(abi.ErrOther, "neither the program nor a libOpenCL.so.1 has %s", name).
				Fix("link an OpenCL of version 1.2 or later")
		}
	}
	return nil
})

func result(a C.answer, action string) (uint64, error) {
	if a.status != 0 {
		return 0, fault.New(abi.ErrOther, "OpenCL could not %s: error %d", action, a.status).
			Fix("pass the handle itself, before it is released")
	}
	return uint64(a.value), nil
}

func info[H ~uintptr | ~uint64](entry C.uintptr_t, object H, what C.uint, action string) (uint64, error) {
	return result(C.get_info(entry, C.uintptr_t(object), what, 8), action)
}

func usable[H ~uintptr](name string, handle H) error {
	if abi.Addr(handle) < abi.FirstValid {
		return fault.New(abi.ErrArg, "%s is %#x, which is not an OpenCL %[1]s", name, uintptr(handle)).
			Fix("pass the handle that OpenCL gave")
	}
	return load()
}

// Queue finds the queue of the event's command. It must succeed before an event's other methods are used.
func (e Event) Queue() (Queue, error) {
	if err := usable("event", e); err != nil {
		return 0, err
	}
	queue, err := info(api.eventInfo, e, eventQueue, "find the event's queue")
	if err == nil && queue == 0 {
		err = fault.New(abi.ErrArg, "event is a user event, which has no times").
			Fix("pass the event of a clEnqueue call")
	}
	return Queue(queue), err
}

// Retain keeps the event, whatever the program does with it.
func (e Event) Retain() { C.act(api.retain, C.uintptr_t(e)) }

// Release undoes Retain or Mark.
func (e Event) Release() { C.act(api.release, C.uintptr_t(e)) }

// Over tells whether the command has completed or failed.
func (e Event) Over() bool {
	status, _ := result(C.get_info(api.eventInfo, C.uintptr_t(e), eventStatus, 4), "")
	return int64(status) <= 0
}

// Submit sends the command to its device, if it is still on the host.
func (e Event) Submit() {
	if queue, err := e.Queue(); err == nil && !e.Over() {
		C.act(api.flush, C.uintptr_t(queue))
	}
}

// Times are on the device's clock.
type Times struct{ Queued, Start, End time.Duration }

// Times is for a command that is over.
func (e Event) Times() (t Times, err error) {
	read := func(what C.uint) time.Duration {
		value, failure := info(api.profilingInfo, e, what, "give its times")
		err = cmp.Or(err, failure)
		return time.Duration(value)
	}
	t = Times{Queued: read(commandQueued), Start: read(commandStart), End: read(commandEnd)}
	return t, err
}

// Device finds the queue's device. It must succeed before a queue's other methods are used.
func (q Queue) Device() (Device, error) {
	if err := usable("queue", q); err != nil {
		return Device{}, err
	}
	context, err := info(api.queueInfo, q, queueContext, "find the queue's context")
	id, failure := info(api.queueInfo, q, queueDevice, "find the queue's device")
	return Device{context: context, id: id}, cmp.Or(err, failure)
}

// CheckProfiling fails if the queue's commands have no times.
func (q Queue) CheckProfiling() error {
	properties, err := info(api.queueInfo, q, queueProperties, "describe the queue")
	if err == nil && properties&profilingEnabled == 0 {
		return fault.New(abi.ErrArg, "the event's queue does not time its commands").
			Fix("create the queue with CL_QUEUE_PROFILING_ENABLE")
	}
	return err
}

// Tick is the resolution of the device's timer.
func (d Device) Tick() (time.Duration, error) {
	tick, err := info(api.deviceInfo, d.id, deviceTimerResolution, "describe the device")
	return time.Duration(tick), err
}

// NewQueue makes a queue that times its commands. It keeps the context alive until it is released.
func (d Device) NewQueue() (Queue, error) {
	made := C.create_queue(api.newQueue, C.uintptr_t(d.context), C.uintptr_t(d.id), profilingEnabled)
	queue, err := result(made, "make a queue")
	return Queue(queue), err
}

// Release undoes NewQueue.
func (q Queue) Release() { C.act(api.releaseQueue, C.uintptr_t(q)) }

// Mark submits a command that does nothing.
func (q Queue) Mark() (Event, error) {
	queued := C.enqueue(api.marker, C.uintptr_t(q), 0)
	event, err := result(queued, "queue a marker")
	C.act(api.flush, C.uintptr_t(q))
	return Event(event), err
}

// Hold stops a queue's later commands from starting until release is called.
func (d Device) Hold(q Queue) (release func(), err error) {
	made := C.create(api.userEvent, C.uintptr_t(d.context))
	event, err := result(made, "make a user event")
	if err != nil {
		return nil, err
	}
	release = func() {
		C.complete(api.setStatus, C.uintptr_t(event))
		Event(event).Release()
	}
	queued := C.enqueue(api.barrier, C.uintptr_t(q), C.uintptr_t(event))
	barrier, err := result(queued, "queue a barrier")
	if err != nil {
		release()
		return nil, err
	}
	Event(barrier).Release()
	return release, nil
}
