package host

// #include "last_report.h"
//
// static void *runtime_write(void) { return host_runtime_write; }
import "C"

import "unsafe"

// ShareReports has the reports that C makes without Go count as those of the job at an address, so that the job
// still gets one. An empty address leaves the job. Call it before this process takes its place as a rank.
func ShareReports(address string) { C.host_share_reports(text(address)) }

// BlameStrayHandler ends the job if the program has a signal handler that may have overwritten a goroutine's stack.
func BlameStrayHandler() { C.host_blame_stray_handler() }

// ExplainRuntimeFailures replaces the stack dump of a fatal error in Go by a report.
// Whoever sets GOTRACEBACK wants the dump.
func ExplainRuntimeFailures() {
	if Env()["GOTRACEBACK"] == "" {
		writeInC = uintptr(C.runtime_write())
		overrideWrite = runtimeWrite
	}
}

var writeInC uintptr

// overrideWrite is the runtime's hook for all that it writes, and the runtime promises to keep it.
//
//go:linkname overrideWrite runtime.overrideWrite
var overrideWrite func(descriptor uintptr, bytes unsafe.Pointer, length int32) int32

// asmcgocall calls C without the scheduler, which a dying runtime no longer has.
//
//go:linkname asmcgocall runtime.asmcgocall
//go:noescape
func asmcgocall(function uintptr, argument unsafe.Pointer) int32

//go:nosplit
func runtimeWrite(descriptor uintptr, bytes unsafe.Pointer, length int32) int32 {
	request := C.struct_host_write{
		descriptor: C.uintptr_t(descriptor),
		bytes:      (*C.char)(bytes),
		length:     C.int32_t(length),
	}
	return asmcgocall(writeInC, unsafe.Pointer(&request))
}
