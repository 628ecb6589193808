package host

// #include "call.h"
import "C"

import (
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/source"
)

// ThisCall is the ryk_ name of the innermost call that this thread is in.
func ThisCall() string { return C.GoString(C.host_call_name()) }

// Caller is the frame of the C front in which a thread entered the library. It is valid until that call returns.
type Caller uintptr

// ThisCaller is 0 on a thread that is in no call.
func ThisCaller() Caller { return Caller(C.host_caller()) }

// Frames gives the innermost return addresses beyond the caller. Any thread may ask.
func (c Caller) Frames() []uintptr {
	if c == 0 {
		return nil
	}
	frames := make([]uintptr, C.host_most_frames)
	count := C.host_frames(C.uintptr_t(c), (*C.uintptr_t)(unsafe.Pointer(&frames[0])))
	return frames[:count]
}

// DeferErrorHandler has the C front run an error handler as the current call returns.
// No frame of Go's is then on the stack, so the handler may leave by an exception or by longjmp.
func DeferErrorHandler(function abi.Function, object uintptr, code int) {
	C.host_defer_handler(C.uintptr_t(function), C.uintptr_t(object), C.int(code))
}

// PlaceOf says where an earlier call was made, as in " at app.c:10", or is empty. It reads the program's files.
func PlaceOf(site abi.CallSite) string {
	var finder source.Finder
	return finder.FindByFramePointer(source.FramesOf(site[:])).String()
}
