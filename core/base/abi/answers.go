package abi

import "sync/atomic"

// Answers is where Go leaves what the C front needs to answer queries by itself, with no lock and no other thread.
// It is struct ryk_answers of capi/answers.h.
type Answers struct {
	// Phase is BeforeInit, Running or Finalized. Sessions do not change it.
	Phase atomic.Int32
	// Devices holds known<<31 | inUse<<30 | radeon<<29 | (chosen+1)<<12 | count.
	Devices atomic.Uint32
	// Comms holds handle<<32 | size<<16 | rank at the low bits of the handle. A miss is answered by Go.
	Comms [1024]atomic.Uint64

	// CallBack is the front's ryk_call_back.
	CallBack uintptr
	// StandardNames is set by the front if the program has linked the MPI_ names.
	StandardNames atomic.Uint32
	// Threaded tells the front that threads may call at once, so that it leaves CallSite alone.
	Threaded atomic.Uint32
	// CallSite is set by the front on entry to each call that makes a request. It is zero if Threaded is set.
	CallSite CallSite
	// MayReside lets a thread that keeps calling enter Go without a crossing.
	MayReside atomic.Bool
	// Forwarding is set by the front before Go starts.
	Forwarding Ptr[Forwarding]
	Flushes    FlushPermit
}

// FlushPermit names the flushes that are known to be correct, and to be no more than a memory fence.
// There is none while threads may call at once.
type FlushPermit struct {
	// Win is locked, or 0.
	Win Win
	// Untraced points to a 32-bit word that is not 0 while no trace is being recorded.
	Untraced Addr
	// So many ranks from the first are locked.
	First, Ranks uint32
	// Left counts down the flushes before the next one that Go must make.
	Left uint32
}

// CallSite is a call's return address and, if its caller keeps a frame pointer, the caller's.
type CallSite [2]uintptr

// The phases of the world that ryk_init opens.
const (
	BeforeInit = iota
	Running
	Finalized
)

// SetComm publishes a communicator's rank and size.
func (a *Answers) SetComm(handle Comm, rank, size int) {
	if size < 1<<16 {
		a.comm(handle).Store(uint64(handle)<<32 | uint64(size)<<16 | uint64(rank))
	}
}

// ForgetComm withdraws a communicator's rank and size.
func (a *Answers) ForgetComm(handle Comm) {
	entry := a.comm(handle)
	if Comm(entry.Load()>>32) == handle {
		entry.Store(0)
	}
}

// ForgetComms withdraws those of every communicator.
func (a *Answers) ForgetComms() {
	for i := range a.Comms {
		a.Comms[i].Store(0)
	}
}

func (a *Answers) comm(handle Comm) *atomic.Uint64 { return &a.Comms[handle%Comm(len(a.Comms))] }

// SetGPUs publishes the kind of GPU that the rank sees, how many, which is chosen (-1 for none), and if it is in use.
func (a *Answers) SetGPUs(kind DeviceType, count, chosen int, inUse bool) {
	word := 1<<31 | uint32(chosen+1)<<12 | uint32(count)
	if inUse {
		word |= 1 << 30
	}
	if kind == DeviceRadeon {
		word |= 1 << 29
	}
	a.Devices.Store(word)
}
