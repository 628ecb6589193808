// Command capi is librankyoke.so: the C front, and the Go functions that it calls. It holds no logic.
package main

//go:generate go run ./gen ..

/*
#cgo LDFLAGS: -ldl -lpthread
#include <stdint.h>
#include "answers.h"
*/
import "C"

import (
	"runtime"
	"runtime/debug"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/process"
)

// C and Go must agree on the layout of the answers.
var _ [unsafe.Sizeof(abi.Answers{})]byte = [C.sizeof_struct_ryk_answers]byte{}

var library *process.Process

//export rykgo_start_process
func rykgo_start_process(answers, command C.uintptr_t) {
	library = process.New(abi.Ptr[abi.Answers](answers).Ref(), abi.Text(command).String())
}

// rykgo_adopt_thread runs once on each thread that calls in. The thread keeps its goroutine from then on.
//
//export rykgo_adopt_thread
func rykgo_adopt_thread(threads C.int) {
	debug.SetPanicOnFault(true)
	// A thread keeps its processor while it is back in C, and the monitor that would take it away is kept drowsy.
	if needed := int(threads) + 2; runtime.GOMAXPROCS(0) < needed {
		runtime.GOMAXPROCS(2 * needed)
	}
}

func main() {}
