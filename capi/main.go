// Command capi is librankyoke.so: the C front, and the Go functions that it calls. It holds no logic.
//
//   - calls_gen.c, exports_gen.go, front.h: each public function, and the export that it calls.
//   - resident.c, go_runtime.h, resident: the way into Go that costs no crossing.
//   - forward.c, forwarding.h: the messages that C passes to the site's MPI without Go.
//   - query.c, answers.h: the queries and repeated flushes that C answers without Go.
//   - callback.c: the program's own functions, and exceptions that leave them.
//   - start.c, late_start.ld: Go starts at the first call.
//   - threads.c, go_memory.c, go_signals.c: what the runtime is told and kept from.
//   - signals.c, signal_stack.c, redirect.c: the program's signal handlers.
//   - valgrind.c: what memcheck must know of Go.
//   - layers: the libraries that stand in for the MPI of a prebuilt program.
//   - audit: the loader's module that gives a prebuilt program our layer in place of its MPI.
package main

//go:generate go run ./gen ..

/*
#cgo LDFLAGS: -ldl -lpthread
#include <stdbool.h>
#include <stdint.h>
#include "answers.h"
#include "forwarding.h"
*/
import "C"

import (
	"runtime"
	"runtime/debug"
	"unsafe"

	"rankyoke/capi/resident"
	"rankyoke/core/base/abi"
	"rankyoke/core/base/host"
	"rankyoke/core/process"
)

// C and Go must agree on the layout of the answers.
var _ [unsafe.Sizeof(abi.Answers{})]byte = [C.sizeof_struct_ryk_answers]byte{}

var _ [unsafe.Sizeof(abi.Forwarding{})]byte = [C.sizeof_struct_ryk_forwarding]byte{}

var library *process.Process

//export rykgo_start_process
func rykgo_start_process(answers, command C.uintptr_t) {
	host.ExplainRuntimeFailures()
	library = process.New(abi.Ptr[abi.Answers](answers).Ref(), abi.Text(command).String())
}

// rykgo_adopt_thread runs once on each thread that calls in. The thread keeps its goroutine from then on.
//
//export rykgo_adopt_thread
func rykgo_adopt_thread(threads C.int) {
	debug.SetPanicOnFault(true)
	// A thread keeps its processor while it is back in C, and the monitor that would take it away is kept drowsy.
	needed := int(threads) + 2
	if runtime.GOMAXPROCS(0) < needed {
		runtime.GOMAXPROCS(2 * needed)
	}
}

// arguments are a call's, a word each, on the C stack. Only as many exist as the call has.
type arguments [16]int

// export is the Go side of a public function. It returns an error code, or the function's result.
type export func(*arguments) int

// rykgo_cross makes a call for a thread that is not resident.
//
//export rykgo_cross
func rykgo_cross(index C.int, words C.uintptr_t) C.intptr_t {
	defer library.Recover()
	return C.intptr_t(exports[index](abi.Ptr[arguments](words).Ref()))
}

// rykgo_reside is the callback under which a resident thread's calls run.
//
//export rykgo_reside
func rykgo_reside() {
	defer library.Recover()
	resident.Suspend()
}

//export rykgo_prepare_residence
func rykgo_prepare_residence() C.uintptr_t {
	return C.uintptr_t(resident.Prepare(unsafe.Pointer(&exports)))
}

//export rykgo_callback_unwound
func rykgo_callback_unwound(threadEnds C.bool) {
	library.CallbackUnwound(bool(threadEnds))
}

func main() {}
