// Command capi is librankyoke.so: the C front, and the Go functions that it calls. It holds no logic.
//
//   - calls_gen.c, exports_gen.go, front.h: each public function, and its one crossing into Go.
//   - query.c, answers.h: the queries that C answers without Go.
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
*/
import "C"

import (
	"runtime"
	"runtime/debug"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/host"
	"rankyoke/core/process"
)

// C and Go must agree on the layout of the answers.
var _ [unsafe.Sizeof(abi.Answers{})]byte = [C.sizeof_struct_ryk_answers]byte{}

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

//export rykgo_callback_unwound
func rykgo_callback_unwound(threadEnds C.bool) {
	library.CallbackUnwound(bool(threadEnds))
}

func main() {}
