package shm

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
)

// Heap gives a program large blocks of the job's memory, which other ranks can then reach.
// One thread uses it at a time.
type Heap struct {
	job  *Job
	live map[abi.Addr]filePart
	// spare holds a few blocks that were freed, the oldest first, and spareBytes is their size in all. New pages cost
	// far more than the work that is usually done in them, and some programs allocate in every step.
	spare      []block
	spareBytes int
}

type block struct {
	start abi.Addr
	part  filePart
}

const (
	mostSpareBlocks = 16
	mostSpareBytes  = 32 << 20
)

// NewHeap makes an empty one.
func NewHeap(job *Job) *Heap { return &Heap{job: job, live: map[abi.Addr]filePart{}} }

// Allocate returns a block that starts on a page, or 0 if it cannot.
func (h *Heap) Allocate(size int) abi.Addr {
	if size <= 0 || uint64(size) > machineMemory() {
		return 0
	}
	size = Align(size)
	b, found := h.takeSpare(size)
	if !found {
		b, found = h.newBlock(size)
	}
	if found {
		h.live[b.start] = b.part
	}
	return b.start
}

// machineMemory is what the kernel would let one private allocation have. A sparse file has no such bound.
func machineMemory() uint64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	return (info.Totalram + info.Totalswap) * uint64(info.Unit)
}

func (h *Heap) takeSpare(size int) (b block, found bool) {
	for i, b := range slices.Backward(h.spare) {
		if b.part.size == size {
			h.spare = slices.Delete(h.spare, i, i+1)
			h.spareBytes -= size
			return b, true
		}
	}
	return block{}, false
}

func (h *Heap) newBlock(size int) (b block, made bool) {
	offset, err := h.job.Reserve(size)
	if err != nil {
		return block{}, false
	}
	memory, err := h.job.MapBuffers(offset, size)
	if err != nil {
		h.job.Release(offset, size)
		return block{}, false
	}
	// The program's own data belongs in its core dump.
	_ = unix.Madvise(unsafe.Slice((*byte)(memory), size), unix.MADV_DODUMP)
	return block{start: abi.Addr(memory), part: filePart{offset: offset, size: size}}, true
}

// Free reports false, and does nothing, if the address is not that of a live block.
func (h *Heap) Free(start abi.Addr) (freed bool) {
	part, isLive := h.live[start]
	if !isLive {
		return false
	}
	delete(h.live, start)
	b := block{start: start, part: part}
	if part.size > mostSpareBytes {
		h.release(b)
		return true
	}
	h.spare = append(h.spare, b)
	h.spareBytes += part.size
	for len(h.spare) > mostSpareBlocks || h.spareBytes > mostSpareBytes {
		h.release(h.spare[0])
		h.spareBytes -= h.spare[0].part.size
		h.spare = slices.Delete(h.spare, 0, 1)
	}
	return true
}

func (h *Heap) release(b block) {
	Unmap(unsafe.Add(nil, b.start), b.part.size)
	h.job.Release(b.part.offset, b.part.size)
}
