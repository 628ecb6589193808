package engine

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/data/datatype"
	"rankyoke/core/data/reduce"
)

// Windows makes the windows of one-sided communication.
type Windows interface {
	// NewWindow is collective over c, which it does not use afterwards.
	NewWindow(c Comm, plan WindowPlan) (Window, error)
}

// WindowPlan is one rank's part of a new window.
type WindowPlan struct {
	// Flavor is one of abi's WinFlavor constants.
	Flavor int
	// Memory is bytes of the program's for a created window. For the flavors that allocate, only its Count is set.
	Memory datatype.Buffer
	// Spaced lets the parts of a shared window start on pages of their own.
	Spaced bool
	// Name gives what a report should call the window.
	Name func() string
	GPUs WindowGPUs
}

// WindowGPUs reaches windows that lie in the GPU memory of one node.
type WindowGPUs interface {
	// Export gives what another rank needs to open the memory, or nil if none can.
	Export(memory datatype.Buffer) []byte
	// Open maps another rank's memory until release is called. It reports false if that cannot be done.
	Open(ticket []byte) (memory datatype.Buffer, release func(), ok bool)
	// Copy is src.CopyTo(dst) for two buffers in GPU memory.
	Copy(dst, src datatype.Buffer)
	// NewLocator gives another thread, which holds no lock, its own way to find a buffer's Device.
	NewLocator() func(datatype.Buffer) (datatype.Buffer, error)
}

// Window is memory that the ranks of a communicator have opened to each other.
// Its caller has checked each call against the epochs, and each access against the size of a window that has one.
type Window interface {
	// Part gives the address of a rank's memory in this process, or false if loads and stores cannot reach it.
	Part(rank int) (abi.Addr, bool)
	// Mapped is nil unless, under a fence or a lock, a copy to or from a rank's Part is a whole transfer.
	Mapped(rank int) MappedParts
	// Foreign is nil unless, under a fence or a lock, a copy by the kernel to or from a rank is a whole transfer.
	Foreign(rank int) *ForeignPart
	// Model is abi.WinUnified or abi.WinSeparate.
	Model() int
	// Attach and Detach change this rank's memory in a dynamic window.
	Attach(memory datatype.Buffer) error
	Detach(base abi.Addr) error

	// Access begins a transfer, which a later synchronization completes. It does not keep its argument.
	Access(*Access) error
	// StartAccess is Access with a request, which completes when this rank's buffers are free again.
	StartAccess(*Access) (Request, error)

	ActiveTarget
	PassiveTarget
	// Free is collective.
	Free() error
}

// MappedParts is the parts of a window that this rank reaches with loads and stores.
type MappedParts interface {
	// Update combines bytes of a rank's part with an operand, atomically among that part's accumulations.
	Update(rank int, target, operand []byte, combine reduce.Kernel)
	// FetchAndUpdate is Update that first copies the target to a result, which is apart from the operand.
	// If combine is nil it only fetches.
	FetchAndUpdate(rank int, target []byte, operand, result abi.Addr, combine reduce.Kernel)
	// CompareAndSwap is for one element. Its three buffers may be the same.
	CompareAndSwap(rank int, target []byte, replacement, expected, result abi.Addr)
}

// ForeignPart is a rank's part of a window, in that rank's own memory.
type ForeignPart struct {
	PID  int32
	Base uintptr
	// Update is that of MappedParts, for bytes at an address in the process. It reports false if the operand is long,
	// or the address is bad.
	Update func(address uintptr, operand []byte, combine reduce.Kernel) (updated bool)
}

// ActiveTarget is the synchronization in which the target takes part. An assert is a set of abi's Mode bits.
type ActiveTarget interface {
	Fence(assert int) error
	Post(origins []int32, assert int) error
	Start(targets []int32, assert int) error
	Complete() error
	// Wait ends the epoch that Post began, and Test does so only if that takes no waiting.
	Wait() error
	Test() (bool, error)
}

// PassiveTarget is the synchronization in which the target takes no part. A rank may be AllRanks.
type PassiveTarget interface {
	Lock(rank int, exclusive bool, assert int) error
	Unlock(rank int) error
	// Flush completes the transfers to a rank, and FlushLocal only frees their buffers here.
	Flush(rank int) error
	FlushLocal(rank int) error
	// Sync orders this rank's loads and stores of the window with the others' transfers.
	Sync() error
	// FlushIsFence tells whether those three only order loads and stores, and now and then make progress.
	FlushIsFence() bool
}

// AllRanks stands for every rank of a window.
const AllRanks = -1

// AccessKind is what a transfer does.
type AccessKind uint8

// The kinds of transfer.
const (
	Put AccessKind = iota
	Get
	Accumulate
	// GetAccumulate also fetches what the target held before.
	GetAccumulate
	CompareAndSwap
)

// Access is one transfer between this rank and a window.
type Access struct {
	Kind AccessKind
	Rank int
	// Target's Addr counts bytes from the start of the rank's part. In a dynamic window it is the rank's own address.
	Target datatype.Buffer
	// Origin is the data that goes to the target, and Result the room for what comes back. Each is zero if unused.
	Origin, Result datatype.Buffer
	// Compare is the element that CompareAndSwap expects.
	Compare datatype.Buffer
	// Op is a predefined operation on the Base of the target's type, or abi.OpReplace or abi.OpNoOp.
	Op abi.Op
}
