// Package onesided is one-sided communication among the ranks of one node.
//
// The origin of a transfer does all of it before the call returns, so a target never has to enter the library.
// Synchronization is then only a matter of order, and is kept in counters in shared memory.
//
//	window.go      making and freeing a window
//	control.go     the layout of a window's shared memory
//	active.go      fences, and post, start, complete and wait
//	passive.go     locks and flushes
//	access.go      put and get, and finding a target's memory
//	accumulate.go  the atomic updates
//	mapped.go      the same for plain arrays that loads and stores reach
//	dynamic.go     the attached regions of a dynamic window
//	views.go       another rank's created part, where that lies in the job's memory
//	remote.go      another process's own memory, through the kernel
//	agent.go       the same through a thread of that process, where the kernel refuses or the memory is a GPU's
package onesided

import (
	"rankyoke/core/base/abi"
	"rankyoke/core/base/shm"
	"rankyoke/core/data/datatype"
	"rankyoke/core/engine"
)

// Engine is what windows need of the engine that carries the job.
type Engine interface {
	engine.SharedMemory
	Poll()
}

// Windows is what a rank's windows have in common. It implements engine.Windows.
type Windows struct {
	engine Engine
	job    *shm.Job

	// writable says, by world rank, whether the kernel lets this process write to that one.
	writable map[int32]bool
	// probe is the word on which the others try that.
	probe uint64
	agent agent
	// channels are those of the other ranks' agents, by their offsets in the job's memory.
	channels map[uint64]*channel

	// viewCount is how many mappings of other ranks' created parts there are, in all the windows.
	viewCount int

	scratch *scratch
	// strips is room for a list of the places that one transfer touches.
	strips []datatype.Strip
	// flushes counts the calls that a program may be spinning on.
	flushes uint32
}

// New takes no memory and starts no thread until a window needs them.
func New(e Engine) *Windows {
	return &Windows{
		engine:   e,
		job:      e.Job(),
		writable: map[int32]bool{},
		channels: map[uint64]*channel{},
	}
}

// mayWrite tells whether the kernel copies to and from a rank, whose probe is at an address that is 0 if it objects.
func (ws *Windows) mayWrite(rank int32, probe abi.Addr) bool {
	if allowed, tried := ws.writable[rank]; tried {
		return allowed
	}
	pid, mayRead := ws.engine.Process(int(rank))
	allowed := mayRead && probe != 0 && shm.WriteProcess(pid, make([]byte, 8), uintptr(probe))
	ws.writable[rank] = allowed
	return allowed
}
