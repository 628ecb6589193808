package host

// #include "caller.h"
import "C"

import (
	"os"
	"path/filepath"
	"unsafe"
)

// Caller is the frame of the C front in which a thread entered the library. It is valid until that call returns.
type Caller uintptr

// ThisCaller is 0 on a thread that has made no call.
func ThisCaller() Caller { return Caller(C.host_caller()) }

// Frames gives the innermost return addresses beyond it. Any thread may ask.
func (c Caller) Frames() []uintptr {
	if c == 0 {
		return nil
	}
	frames := make([]uintptr, C.host_most_frames)
	return frames[:C.host_frames(C.uintptr_t(c), (*C.uintptr_t)(unsafe.Pointer(&frames[0])))]
}

// SingleThreaded tells whether the program has just one thread, besides the library's own.
func SingleThreaded() bool {
	names, _ := filepath.Glob("/proc/self/task/*/comm")
	threads := 0
	for _, path := range names {
		if name, _ := os.ReadFile(path); string(name) != "rankyoke\n" {
			threads++
		}
	}
	return threads == 1
}
