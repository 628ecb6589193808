package shm

import (
	"slices"
	"sort"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Reserve returns the offset of size zeroed bytes, which belong to the caller until some rank releases them.
// Any rank can map them. They take no memory until they are touched.
func (j *Job) Reserve(size int) (uint64, error) {
	if size < 0 || size > MaxBytes {
		return 0, fileIsFull(size, j.fileSize)
	}
	j.free.lock()
	defer j.free.unlock()
	offset, found := j.free.take(reservedSize(size))
	if !found {
		return 0, fileIsFull(size, j.fileSize)
	}
	return offset, nil
}

// Release undoes one Reserve of the same size: the pages go back to the system, and the range can be reserved again.
// One rank calls it, once no rank will touch the range again. Mappings of it may be undone later.
func (j *Job) Release(offset uint64, size int) {
	length := reservedSize(size)
	// A range that cannot be zeroed must not be used again.
	if !j.Discard(offset, int(length)) {
		return
	}
	j.free.lock()
	defer j.free.unlock()
	j.free.add(span{start: offset, end: offset + length})
}

// Discard zeroes a part of the file and gives its pages back, but keeps it reserved. It reports whether it could.
func (j *Job) Discard(offset uint64, size int) bool {
	fd, err := j.file.get()
	if err != nil {
		return false
	}
	for {
		err := unix.Fallocate(fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(offset), int64(size))
		if err != unix.EINTR {
			return err == nil
		}
	}
}

// reservedSize is never zero, so that no two reservations have one offset.
func reservedSize(size int) uint64 { return uint64(Align(max(size, 1))) }

func fileIsFull(wanted int, fileSize uint64) error {
	if fileSize < MaxBytes {
		return fault.New(abi.ErrNoMem, "the job's shared memory is a sparse file, and %d more bytes would outgrow "+
			"the file size limit of %d bytes", wanted, fileSize).
			Fix("run ulimit -f unlimited; the file takes no disk space")
	}
	return fault.New(abi.ErrNoMem, "the job's shared memory has no room for %d more bytes: it holds %d TiB at most",
		wanted, MaxBytes>>40).
		Fix("check the size, and free the windows and communicators that are no longer used")
}

type span struct{ start, end uint64 }

// freeRanges lists, in the file itself, the parts that are not reserved. They are sorted, and no two touch.
type freeRanges struct {
	locked atomic.Bool
	count  int
	spans  [1 << 14]span
}

// lock is held for no longer than one pass over the table. A rank that dies with it ends the job anyway.
func (f *freeRanges) lock() {
	for !f.locked.CompareAndSwap(false, true) {
		Yield()
	}
}

func (f *freeRanges) unlock() { f.locked.Store(false) }

// take uses the first range that is long enough.
func (f *freeRanges) take(length uint64) (offset uint64, found bool) {
	spans := f.spans[:f.count]
	i := slices.IndexFunc(spans, func(s span) bool { return s.end-s.start >= length })
	if i < 0 {
		return 0, false
	}
	offset = spans[i].start
	spans[i].start += length
	if spans[i].start == spans[i].end {
		f.count = len(slices.Delete(spans, i, i+1))
	}
	return offset, true
}

// add joins a range to its free neighbours. If it has none and the table is full, its offsets are lost, but no memory.
func (f *freeRanges) add(freed span) {
	spans := f.spans[:f.count]
	next := sort.Search(len(spans), func(i int) bool { return spans[i].start > freed.start })
	joinsPrevious := next > 0 && spans[next-1].end == freed.start
	joinsNext := next < len(spans) && spans[next].start == freed.end
	switch {
	case joinsPrevious && joinsNext:
		spans[next-1].end = spans[next].end
		spans = slices.Delete(spans, next, next+1)
	case joinsPrevious:
		spans[next-1].end = freed.end
	case joinsNext:
		spans[next].start = freed.start
	case len(spans) < len(f.spans):
		spans = slices.Insert(spans, next, freed)
	}
	f.count = len(spans)
}
