package abi

import "sync/atomic"

// Answers is where Go leaves what the C front needs to answer queries by itself, with no lock and no other thread.
// It is struct ryk_answers of capi/answers.h.
type Answers struct {
	Phase   atomic.Int32
	Devices atomic.Uint32
	// Comms holds handle<<32 | size<<16 | rank at the low bits of the handle. A miss is answered by Go.
	Comms [1024]atomic.Uint64

	// The front leaves these for Go: its ryk_call_back, and whether the program has linked the MPI_ names.
	CallBack      uintptr
	StandardNames atomic.Uint32
}

// The library's phases.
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

// ForgetComm withdraws them.
func (a *Answers) ForgetComm(handle Comm) {
	if entry := a.comm(handle); Comm(entry.Load()>>32) == handle {
		entry.Store(0)
	}
}

func (a *Answers) comm(handle Comm) *atomic.Uint64 { return &a.Comms[handle%Comm(len(a.Comms))] }

// SetDevices publishes how many GPUs the rank sees, which is chosen (-1 for none), and whether it is in use.
func (a *Answers) SetDevices(count, chosen int, inUse bool) {
	const known = 1 << 31
	a.Devices.Store(known | uint32(Flag(inUse))<<30 | uint32(chosen+1)<<12 | uint32(count))
}
