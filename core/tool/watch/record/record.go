// Package record reads the memory in which a watched rank notes its calls. record.h describes it.
// The rank may be writing meanwhile, or have overwritten it by mistake, so every index is checked.
//
//	record.go  opening it, and the fields that change often
//	tables.go  a copy of its tables, for package counts
//	events.go  the ring of events for a trace
package record

// #include "record.h"
import "C"

import (
	"errors"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/engine/deadlock/counts"
)

// This fails to compile if the two packages disagree.
var _ = [1]struct{}{}[C.watch_tag_buckets-counts.TagBuckets]

// Record is one rank's. It can still be read when the rank has ended.
type Record struct {
	shared *C.struct_watch_record
}

// Open maps the record at a path such as /proc/PID/fd/N.
func Open(path string) (*Record, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	otherVersion := errors.New("the layer and the command belong to different installations")
	info, err := file.Stat()
	if err != nil || info.Size() != C.sizeof_struct_watch_record {
		return nil, otherVersion
	}
	memory, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	r := &Record{shared: (*C.struct_watch_record)(unsafe.Pointer(&memory[0]))}
	if r.shared.version != C.watch_version {
		return nil, otherVersion
	}
	return r, nil
}

func load32(field *C.uint32_t) uint32 { return atomic.LoadUint32((*uint32)(field)) }

func load64(field *C.uint64_t) uint64 { return atomic.LoadUint64((*uint64)(field)) }

// Process is the rank's process ID.
func (r *Record) Process() int { return int(r.shared.process) }

// Place is the rank and the job's size. Until MPI_Init returns, they are what Announce was given.
func (r *Record) Place() (rank, size int) { return int(r.shared.rank), int(r.shared.size) }

// Announce gives the rank the place that its launcher's variables tell.
func (r *Record) Announce(rank, size int) {
	r.shared.rank = C.int32_t(rank)
	r.shared.size = C.int32_t(size)
}

// Adopt tells the rank that this process watches it, and whether to note events for a trace.
func (r *Record) Adopt(traced bool) {
	if traced {
		r.shared.traced = 1
	}
	atomic.StoreInt32((*int32)(&r.shared.watcher), int32(os.Getpid()))
}

// Adopted tells whether a watcher has the record.
func (r *Record) Adopted() bool { return atomic.LoadInt32((*int32)(&r.shared.watcher)) != 0 }

// Release lets a rank return from MPI_Finalize.
func (r *Record) Release() { atomic.StoreUint32((*uint32)(&r.shared.released), 1) }

// LetFinalize lets a rank go on with MPI_Finalize, now or when it gets there.
func (r *Record) LetFinalize() { atomic.StoreUint32((*uint32)(&r.shared.may_finalize), 1) }

// KeepWaiting shows a rank which waits for LetFinalize that its watcher is still at work.
func (r *Record) KeepWaiting() { atomic.AddUint32((*uint32)(&r.shared.reminders), 1) }

// CalledFinalize tells whether the rank has entered MPI_Finalize, where its callbacks may still be running.
func (r *Record) CalledFinalize() bool { return load32(&r.shared.called_finalize) != 0 }

// Initialized tells whether MPI_Init has returned.
func (r *Record) Initialized() bool { return load32(&r.shared.phase) != C.watch_starting }

// Finalizing tells whether the rank is in MPI_Finalize, or past it, and will start nothing more.
func (r *Record) Finalizing() bool { return load32(&r.shared.phase) >= C.watch_finalizing }

// Finalized tells whether the MPI's own MPI_Finalize has returned.
func (r *Record) Finalized() bool { return load32(&r.shared.phase) == C.watch_finalized }

// Pulse is what a watcher samples. Each count only grows.
type Pulse struct {
	// Progress counts the starts and ends of calls, other than tests and probes that find nothing.
	Progress uint64
	// Polls counts tests and probes, and Spins grows while the site engine polls in a call that blocks.
	Polls, Spins uint64
	// Blocked says that a thread is in a call that waits.
	Blocked bool
}

// Pulse reads a few words.
func (r *Record) Pulse() Pulse {
	p := Pulse{Progress: load64(&r.shared.progress), Polls: load64(&r.shared.polls), Spins: load64(&r.shared.spins)}
	threads := r.threads()
	for i := range threads {
		state := load32(&threads[i].state)
		if state == C.watch_awaiting_all || state == C.watch_awaiting_any {
			p.Blocked = true
		}
	}
	return p
}

func used[T any](table []T, count *C.uint32_t) []T {
	return table[:min(int(load32(count)), len(table))]
}

func (r *Record) threads() []C.struct_watch_thread {
	return used(r.shared.threads[:], &r.shared.thread_count)
}

func text(chars []C.char) string {
	return unix.ByteSliceToString(unsafe.Slice((*byte)(unsafe.Pointer(&chars[0])), len(chars)))
}

// Name gives a call's ryk_ name.
func (r *Record) Name(index int) string { return text(r.shared.names[index%C.watch_most_names][:]) }
