package host

/*
#include "valgrind.h"

static void mark_defined(uintptr_t start, uintptr_t length) { ask_valgrind(make_defined, start, length); }
*/
import "C"

import "rankyoke/core/base/abi"

// MarkDefined has valgrind's memcheck take some memory for initialised.
func MarkDefined(memory []byte) {
	C.mark_defined(C.uintptr_t(abi.AddrOf(memory)), C.uintptr_t(len(memory)))
}
