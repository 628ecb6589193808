package site

/*
#cgo LDFLAGS: -ldl
#include "foreign.h"
*/
import "C"

import (
	"errors"
	"unsafe"

	"rankyoke/core/base/abi"
)

// Handles and addresses are plain integers here, because each ABI has its own types for them.

// arguments has room for the longest call that moves messages, MPI_Ialltoallw.
type arguments [10]int

// longArguments has room for the longest of all, MPI_Rget_accumulate.
type longArguments [13]int

func invokeLong(function int, a *longArguments) int {
	return int(C.site_call_long(C.word(function), C.word(a[0]), C.word(a[1]), C.word(a[2]), C.word(a[3]), C.word(a[4]),
		C.word(a[5]), C.word(a[6]), C.word(a[7]), C.word(a[8]), C.word(a[9]),
		C.word(a[10]), C.word(a[11]), C.word(a[12])))
}

func invoke(function int, a *arguments) int {
	return int(C.site_call(C.word(function), C.word(a[0]), C.word(a[1]), C.word(a[2]), C.word(a[3]), C.word(a[4]),
		C.word(a[5]), C.word(a[6]), C.word(a[7]), C.word(a[8]), C.word(a[9])))
}

// at is the address of a value on the heap, where it does not move. The caller keeps it alive.
func at[T any](value *T) int { return int(abi.AddressOf(value)) }

func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

// open makes a library's symbols global, as an MPI's plug-ins need them to be.
func open(path string) (int, error) { return openWith(path, C.RTLD_GLOBAL) }

// openIfLoaded changes nothing in the process.
func openIfLoaded(path string) (int, error) { return openWith(path, C.RTLD_NOLOAD) }

func openWith(path string, flags C.int) (int, error) {
	opened := C.site_open(cString(path), flags)
	if opened.library == 0 {
		return 0, errors.New(C.GoString(opened.error))
	}
	return int(opened.library), nil
}

// symbol looks in the process and then in a library, which may be 0. It gives 0 if there is no such symbol.
func symbol(library int, name string) int { return int(C.site_symbol(C.word(library), cString(name))) }

// symbolIn looks in one library and in those that it needs.
func symbolIn(library int, name string) int {
	return int(C.site_symbol_in(C.word(library), cString(name)))
}

func origin() int { return int(C.site_origin()) }

func fileOf(symbol int) string { return C.GoString(C.site_file_of(C.word(symbol))) }

// eachNeed visits the libraries that each loaded object names. The program itself has an empty path.
func eachNeed(visit func(path, soname string)) {
	const most = 1 << 13
	pairs := make([]*C.char, 2*most)
	count := int(C.site_list_needs(&pairs[0], most))
	for i := range count {
		visit(C.GoString(pairs[2*i]), C.GoString(pairs[2*i+1]))
	}
}

func combiner() int { return int(C.site_combiner()) }

//export rykgo_site_combine
func rykgo_site_combine(in, inout C.word, count C.int, datatype C.word) {
	running.combine(abi.Addr(in), abi.Addr(inout), int(count), abi.Addr(datatype))
}

func copyNothing() int { return int(C.site_copy_nothing()) }

func farewell() int { return int(C.site_farewell()) }

//export rykgo_site_farewell
func rykgo_site_farewell() { running.farewell() }
