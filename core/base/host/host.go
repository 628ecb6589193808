// Package host reaches the state that belongs to the program around us, through its C library.
// Go's own os package has only a copy of the environment, and exits without flushing.
//
//   - host.go: the environment, output, memory, threads, and other libraries' functions.
//   - own_memory.go: the addresses at which nothing else can be mapped.
//   - call.go, call.c, float_state.h: the record of the call in progress, and the program's frames beyond it.
//   - valgrind.go, valgrind.h: requests to valgrind.
//   - last_report.go, last_report.c: the report that ends a job when Go cannot run.
//   - limits.c, runtime_failure.c: the causes that such a report names.
package host

/*
#cgo LDFLAGS: -ldl -lpthread
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void buffer_lines(void) { setvbuf(stdout, NULL, _IOLBF, 0); }
static uintptr_t allocate(size_t bytes) { return (uintptr_t)malloc(bytes); }
static void release(uintptr_t memory) { free((void *)memory); }
static uintptr_t find(const char *name) { return (uintptr_t)dlsym(RTLD_DEFAULT, name); }
static int call(uintptr_t function, intptr_t a, intptr_t b) { return ((int (*)(intptr_t, intptr_t))function)(a, b); }
static char **environment(void) { return environ; }
*/
import "C"

import (
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
)

// Env reads the program's environment as it is now.
func Env() config.Env {
	var entries []string
	next := abi.Ptr[abi.Text](unsafe.Pointer(C.environment()))
	for next != 0 && *next.Ref() != 0 {
		entries = append(entries, next.Ref().String())
		next = next.At(1)
	}
	return config.EnvOf(entries)
}

// EnvAtStart reads the environment that the program was started with.
func EnvAtStart() config.Env { return config.EnvOf(startupList("environ")) }

// Setenv changes the program's environment.
func Setenv(changes config.Env) {
	for name, value := range changes {
		C.setenv(text(name), text(value), 1)
	}
}

// Unsetenv removes a variable from the program's environment.
func Unsetenv(name string) { C.unsetenv(text(name)) }

// Arguments is the program's name and arguments.
func Arguments() []string { return startupList("cmdline") }

func startupList(name string) []string {
	list, _ := os.ReadFile("/proc/thread-self/" + name)
	return strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00")
}

// LibcVersion is the version of the GNU C library, such as "2.36".
func LibcVersion() string { return C.GoString(C.gnu_get_libc_version()) }

// SingleThreaded tells whether the program has just one thread, besides the library's own.
func SingleThreaded() bool {
	paths, _ := filepath.Glob("/proc/self/task/*/stat")
	threads := 0
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		ours := strings.Contains(string(stat), " (rankyoke) ")
		// A main thread that has called pthread_exit is listed until the process ends.
		ended := strings.Contains(string(stat), ") Z ")
		if !ours && !ended {
			threads++
		}
	}
	return threads == 1
}

// text is a C string that lasts for one call to C.
func text(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

// Keep returns a C string that lasts as long as the process.
func Keep(s string) abi.Text { return abi.Text(unsafe.Pointer(C.CString(s))) }

// BufferLines makes C's standard output behave as on a terminal, so that a rank that is killed loses no whole line.
func BufferLines() { C.buffer_lines() }

// Flush writes out what C and Fortran have buffered. It gives up on a unit whose lock is held,
// as it is when we were called from inside a Fortran print statement.
func Flush() {
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		C.fflush(nil)
		flushFortran := Find("_gfortran_flush_i4")
		if flushFortran != 0 {
			flushFortran.Call(0, 0)
		}
	}()
	select {
	case <-flushed:
	case <-time.After(300 * time.Millisecond):
	}
}

// Complain writes to standard error in one piece.
func Complain(message string) { C.write(2, unsafe.Pointer(text(message)), C.size_t(len(message))) }

// Exit ends the process without running exit handlers, which might call back into a job that is over.
func Exit(status int) { C._exit(C.int(status)) }

// Malloc returns 0 if there is not enough memory.
func Malloc(bytes uint64) abi.Addr { return abi.Addr(C.allocate(C.size_t(bytes))) }

// Free undoes Malloc.
func Free(memory abi.Addr) { C.release(C.uintptr_t(memory)) }

// Function is a function of another library in the process, taking up to two integers.
type Function uintptr

// Find returns 0 if no loaded library has the function.
func Find(name string) Function { return Function(C.find(text(name))) }

// Call calls the function on this thread.
func (f Function) Call(a, b int) int {
	return int(C.call(C.uintptr_t(f), C.intptr_t(a), C.intptr_t(b)))
}
