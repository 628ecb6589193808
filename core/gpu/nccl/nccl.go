// Package nccl is NVIDIA's collectives library, loaded at run time.
package nccl

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>

typedef uintptr_t word;
typedef struct { char bytes[128]; } unique_id;

static word find(const char *name) {
  static void *library;
  if (!library) library = dlopen("libnccl.so.2", RTLD_NOW);
  return library ? (word)dlsym(library, name) : 0;
}
static int call(word f, word a, word b, word c, word d, word e, word g, word h, word i) {
  return ((int (*)(word, word, word, word, word, word, word, word))f)(a, b, c, d, e, g, h, i);
}
static int get_id(word f, unique_id *id) { return ((int (*)(unique_id *))f)(id); }
static int join(word f, word *comm, int ranks, const unique_id *id, int rank) {
  return ((int (*)(word *, int, unique_id, int))f)(comm, ranks, *id, rank);
}
static const char *describe(word f, int code) { return ((const char *(*)(int))f)(code); }
*/
import "C"

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"unsafe"

	"rankyoke/core/base/abi"
)

var entries = sync.OnceValue(func() map[string]C.word {
	found := map[string]C.word{}
	for _, name := range []string{
		"GetUniqueId", "CommInitRank", "GetErrorString", "GroupStart", "GroupEnd",
		"AllReduce", "Reduce", "ReduceScatter", "Broadcast", "AllGather", "Send", "Recv",
	} {
		symbol := []byte("nccl" + name + "\x00")
		if found[name] = C.find((*C.char)(unsafe.Pointer(&symbol[0]))); found[name] == 0 {
			return nil
		}
	}
	return found
})

// Load tells whether NCCL 2.7 or later is installed. Nothing else may be called if it is not.
func Load() bool { return entries() != nil }

func result(code C.int) error {
	if code == 0 {
		return nil
	}
	return errors.New(C.GoString(C.describe(entries()["GetErrorString"], code)))
}

func call(name string, values ...int) error {
	var a [8]C.word
	for i, value := range values {
		a[i] = C.word(value)
	}
	return result(C.call(entries()[name], a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]))
}

// ID is how the ranks of a new communicator find each other.
type ID [128]byte

// NewID is called by one of them.
func NewID() (ID, error) {
	var id ID
	err := result(C.get_id(entries()["GetUniqueId"], (*C.unique_id)(unsafe.Pointer(&id))))
	return id, err
}

// Comm queues collectives on one stream, in the current context.
type Comm struct{ handle, stream, ranks int }

// Join is collective.
func Join(id ID, rank, ranks int, stream uintptr) (Comm, error) {
	var handle C.word
	err := result(C.join(entries()["CommInitRank"], &handle, C.int(ranks), (*C.unique_id)(unsafe.Pointer(&id)), C.int(rank)))
	return Comm{int(handle), int(stream), ranks}, err
}

// Operation is NCCL's numbers for a type and an operation.
type Operation struct{ datatype, op int }

const bytes = 1 // ncclUint8

// OperationOf takes a class of 's', 'u' or 'f'. It reports false if NCCL lacks the type or the operation.
func OperationOf(op abi.Op, class byte, size int) (Operation, bool) {
	type machineType struct {
		class byte
		size  int
	}
	o := Operation{
		slices.Index([]machineType{{'s', 1}, {'u', 1}, {'s', 4}, {'u', 4}, {'s', 8}, {'u', 8}, {'f', 2}, {'f', 4}, {'f', 8}}, machineType{class, size}),
		slices.Index([]abi.Op{abi.OpSum, abi.OpProd, abi.OpMax, abi.OpMin}, op),
	}
	return o, o.datatype >= 0 && o.op >= 0
}

func (c Comm) Allreduce(send, recv abi.Addr, count int, o Operation) error {
	return call("AllReduce", int(send), int(recv), count, o.datatype, o.op, c.handle, c.stream)
}

func (c Comm) Reduce(send, recv abi.Addr, count int, o Operation, root int) error {
	return call("Reduce", int(send), int(recv), count, o.datatype, o.op, root, c.handle, c.stream)
}

// ReduceScatter takes the count of one block.
func (c Comm) ReduceScatter(send, recv abi.Addr, count int, o Operation) error {
	return call("ReduceScatter", int(send), int(recv), count, o.datatype, o.op, c.handle, c.stream)
}

func (c Comm) Bcast(buffer abi.Addr, size, root int) error {
	return call("Broadcast", int(buffer), int(buffer), size, bytes, root, c.handle, c.stream)
}

func (c Comm) Allgather(send, recv abi.Addr, blockSize int) error {
	return call("AllGather", int(send), int(recv), blockSize, bytes, c.handle, c.stream)
}

func (c Comm) Alltoall(send, recv abi.Addr, blockSize int) error {
	err := call("GroupStart")
	for rank := range c.ranks {
		err = cmp.Or(err,
			call("Send", int(send)+rank*blockSize, blockSize, bytes, rank, c.handle, c.stream),
			call("Recv", int(recv)+rank*blockSize, blockSize, bytes, rank, c.handle, c.stream))
	}
	return cmp.Or(err, call("GroupEnd"))
}
