// Package resident switches between the C stack and a goroutine that stays running while its thread is back in C.
// capi/resident.c says when that is safe, and uses it to make calls without cgo's crossing.
//
//   - resident.go: what C and the assembly share.
//   - switch_amd64.s: the switches. Other processors have none, and every call crosses.
package resident

import "unsafe"

// Switch is struct go_switch of capi/go_runtime.h, which describes the fields.
type Switch struct {
	current, open, call, close uintptr
	collecting                 *bool
	functions                  unsafe.Pointer

	system, systemSP, goroutine uintptr
	hostSP, goSP, goBP          uintptr
}

// A process has one resident goroutine at most.
var state Switch

// writeBarrier is on while a collection marks. The runtime promises to keep it.
//
//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled bool
	_       [3]byte
	_       uint64
}

// Prepare gives the address of the Switch, for C. It takes the array of the functions that C may call,
// each of which has one pointer for an argument and one word for a result.
func Prepare(functions unsafe.Pointer) uintptr {
	state.functions = functions
	state.collecting = &writeBarrier.enabled
	fillEntries()
	return uintptr(unsafe.Pointer(&state))
}
