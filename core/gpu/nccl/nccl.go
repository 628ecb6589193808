// Package nccl is NVIDIA's collectives library, loaded at run time. library.go loads and calls it, and nccl.go has
// its communicators and collectives.
//
// Three facts from NCCL's source shape the package:
//   - It calls cudaSetDevice, which makes the device's primary context current, so every call here puts the thread's
//     own context back. Buffers and streams must belong to the primary context.
//   - If one rank fails to start, the others wait for ever. So communicators are nonblocking: a call returns at once,
//     Poll tells how it went, and Abort gets out of it.
//   - Ending a communicator may wait until the other ranks have ended theirs.
package nccl

import (
	"cmp"
	"slices"

	"rankyoke/core/base/abi"
)

// ID is how the ranks of a new communicator find each other.
type ID [128]byte

// Comm queues collectives on one stream. After Join and after each collective, Poll until it is done.
type Comm struct {
	handle, stream uintptr
	ranks          int
}

// Abort ends a communicator in any state, and frees its memory. It does nothing for the zero Comm.
func (c Comm) Abort() {
	if c.handle != 0 {
		_ = call(commAbort, c.handle)
	}
}

// Operation is NCCL's numbers for a type and an operation.
type Operation struct{ datatype, op uintptr }

type machineType struct {
	class byte
	size  int
}

// These are in the order of ncclDataType_t and ncclRedOp_t.
var (
	datatypes = []machineType{
		{class: 's', size: 1}, {class: 'u', size: 1},
		{class: 's', size: 4}, {class: 'u', size: 4},
		{class: 's', size: 8}, {class: 'u', size: 8},
		{class: 'f', size: 2}, {class: 'f', size: 4}, {class: 'f', size: 8},
	}
	ops = []abi.Op{abi.OpSum, abi.OpProd, abi.OpMax, abi.OpMin}
)

// bytes is ncclUint8, the type of data that is only moved.
const bytes = 1

// OperationOf takes a class of 's', 'u' or 'f'. It reports false if NCCL lacks the type or the operation.
func OperationOf(op abi.Op, class byte, size int) (Operation, bool) {
	datatypeNumber := slices.Index(datatypes, machineType{class: class, size: size})
	opNumber := slices.Index(ops, op)
	if datatypeNumber < 0 || opNumber < 0 {
		return Operation{}, false
	}
	return Operation{datatype: uintptr(datatypeNumber), op: uintptr(opNumber)}, true
}

// Allreduce gives every rank the combination of count elements from each.
func (c Comm) Allreduce(send, recv abi.Addr, count int, o Operation) error {
	return call(allReduce, uintptr(send), uintptr(recv), uintptr(count), o.datatype, o.op, c.handle, c.stream)
}

// Reduce gives it to the root alone.
func (c Comm) Reduce(send, recv abi.Addr, count int, o Operation, root int) error {
	return call(reduce, uintptr(send), uintptr(recv), uintptr(count), o.datatype, o.op, uintptr(root),
		c.handle, c.stream)
}

// ReduceScatter gives each rank one block of it, of count elements.
func (c Comm) ReduceScatter(send, recv abi.Addr, count int, o Operation) error {
	return call(reduceScatter, uintptr(send), uintptr(recv), uintptr(count), o.datatype, o.op, c.handle, c.stream)
}

// Bcast copies size bytes from the root to the other ranks.
func (c Comm) Bcast(buffer abi.Addr, size, root int) error {
	return call(broadcast, uintptr(buffer), uintptr(buffer), uintptr(size), bytes, uintptr(root), c.handle, c.stream)
}

// Allgather gives every rank each rank's block of bytes.
func (c Comm) Allgather(send, recv abi.Addr, blockSize int) error {
	return call(allGather, uintptr(send), uintptr(recv), uintptr(blockSize), bytes, c.handle, c.stream)
}

// Alltoall trades a block of bytes with each rank. NCCL keeps a group by thread, so the goroutine must be locked to
// one.
func (c Comm) Alltoall(send, recv abi.Addr, blockSize int) error {
	err := call(groupStart)
	size := uintptr(blockSize)
	for rank := range uintptr(c.ranks) {
		sent := call(sendTo, uintptr(send)+rank*size, size, bytes, rank, c.handle, c.stream)
		received := call(recvFrom, uintptr(recv)+rank*size, size, bytes, rank, c.handle, c.stream)
		err = cmp.Or(err, sent, received)
	}
	ended := call(groupEnd)
	return cmp.Or(err, ended)
}
