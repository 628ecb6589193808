package nccl

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t word;
typedef struct { char bytes[128]; } unique_id;

static word find(const char *name) {
  static void *library;
  if (!library) library = dlopen("libnccl.so.2", RTLD_NOW);
  return library ? (word)dlsym(library, name) : 0;
}

// Every argument of these entries is an integer or a pointer, and those beyond an entry's own are ignored.
static int call(word entry, word a, word b, word c, word d, word e, word f, word g, word h) {
  return ((int (*)(word, word, word, word, word, word, word, word))entry)(a, b, c, d, e, f, g, h);
}

static int get_id(word entry, unique_id *id) { return ((int (*)(unique_id *))entry)(id); }

// This is ncclConfig_t as of 2.14. Later releases give their defaults to the fields that the version lacks.
typedef struct { size_t size; unsigned magic, version; int blocking; } config;

static int join(word entry, word *comm, int ranks, const unique_id *id, int rank) {
  config nonblocking = {.size = sizeof nonblocking, .magic = 0xcafebeef, .version = 21400, .blocking = 0};
  return ((int (*)(word *, int, unique_id, int, config *))entry)(comm, ranks, *id, rank, &nonblocking);
}

static int state_of(word entry, word comm) {
  int state = 0;
  int failed = ((int (*)(word, int *))entry)(comm, &state);
  return failed ? failed : state;
}

static const char *describe(word entry, int code) { return ((const char *(*)(int))entry)(code); }
*/
import "C"

import (
	"errors"
	"sync"
	"unsafe"

	"rankyoke/core/gpu/cuda"
)

// entry is the name of one of NCCL's functions.
type entry string

const (
	getUniqueID       entry = "ncclGetUniqueId"
	commInitRank      entry = "ncclCommInitRankConfig"
	commGetAsyncError entry = "ncclCommGetAsyncError"
	commAbort         entry = "ncclCommAbort"
	getErrorString    entry = "ncclGetErrorString"
	groupStart        entry = "ncclGroupStart"
	groupEnd          entry = "ncclGroupEnd"
	allReduce         entry = "ncclAllReduce"
	reduce            entry = "ncclReduce"
	reduceScatter     entry = "ncclReduceScatter"
	broadcast         entry = "ncclBroadcast"
	allGather         entry = "ncclAllGather"
	sendTo            entry = "ncclSend"
	recvFrom          entry = "ncclRecv"
)

// addresses is nil unless the library has every entry.
var addresses = sync.OnceValue(func() map[entry]C.word {
	found := map[entry]C.word{}
	for _, name := range []entry{
		getUniqueID, commInitRank, commGetAsyncError, commAbort, getErrorString, groupStart, groupEnd,
		allReduce, reduce, reduceScatter, broadcast, allGather, sendTo, recvFrom,
	} {
		symbol := []byte(name + "\x00")
		found[name] = C.find((*C.char)(unsafe.Pointer(&symbol[0])))
		if found[name] == 0 {
			return nil
		}
	}
	return found
})

// Load tells whether NCCL 2.14 or later is installed. Nothing else may be called if it is not.
func Load() bool { return addresses() != nil }

// The values of ncclResult_t that are not errors.
const (
	success    = 0
	inProgress = 7
)

func errorOf(code C.int) error {
	if code == success || code == inProgress {
		return nil
	}
	return errors.New(C.GoString(C.describe(addresses()[getErrorString], code)))
}

// call keeps the thread's context.
func call(name entry, arguments ...uintptr) error {
	before := cuda.CurrentContext()
	defer cuda.RestoreContext(before)
	return callBare(name, arguments...)
}

func callBare(name entry, arguments ...uintptr) error {
	var a [8]C.word
	for i, argument := range arguments {
		a[i] = C.word(argument)
	}
	code := C.call(addresses()[name], a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7])
	return errorOf(code)
}

// NewID is called by one rank of a new communicator, which passes the result to the others.
func NewID() (ID, error) {
	before := cuda.CurrentContext()
	defer cuda.RestoreContext(before)
	var id ID
	code := C.get_id(addresses()[getUniqueID], (*C.unique_id)(unsafe.Pointer(&id)))
	return id, errorOf(code)
}

// Join begins to make a communicator on the current device. The result needs Abort even if there is an error.
func Join(id ID, rank, ranks int, stream uintptr) (Comm, error) {
	before := cuda.CurrentContext()
	defer cuda.RestoreContext(before)
	var handle C.word
	code := C.join(addresses()[commInitRank], &handle, C.int(ranks), (*C.unique_id)(unsafe.Pointer(&id)), C.int(rank))
	return Comm{handle: uintptr(handle), stream: stream, ranks: ranks}, errorOf(code)
}

// Poll tells whether the latest call is done. A collective is then on the stream, and Poll goes on reporting its
// errors.
func (c Comm) Poll() (done bool, err error) {
	before := cuda.CurrentContext()
	defer cuda.RestoreContext(before)
	code := C.state_of(addresses()[commGetAsyncError], C.word(c.handle))
	return code == success, errorOf(code)
}
