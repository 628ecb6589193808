package shm

import (
	"bytes"
	"errors"
	"math"
	"os"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Map maps size bytes of the file, which must be more than none. The offset is a multiple of the page size.
func (j *Job) Map(offset uint64, size int) (unsafe.Pointer, error) {
	fd, err := j.file.get()
	if err != nil {
		return nil, err
	}
	return mapFile(fd, offset, size)
}

// MapBuffers is Map for memory that the program will use, and that Locate must find. The engine's own mappings are
// too many to list.
func (j *Job) MapBuffers(offset uint64, size int) (unsafe.Pointer, error) {
	memory, err := j.Map(offset, size)
	if err != nil {
		return nil, err
	}
	mapped.add(mapping{start: abi.Addr(memory), part: filePart{offset: offset, size: size}, file: j.file.identity})
	return memory, nil
}

func mapFile(fd int, offset uint64, size int) (unsafe.Pointer, error) {
	if err := budget.admit(); err != nil {
		return nil, err
	}
	memory, err := unix.MmapPtr(fd, int64(offset), nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		budget.forget()
		return nil, cannotMap(size, err)
	}
	// A core dump would touch every page.
	_ = unix.Madvise(unsafe.Slice((*byte)(memory), size), unix.MADV_DONTDUMP)
	return memory, nil
}

// Populate gives some mapped memory its pages now. It is a hint, which Linux before 5.14 ignores.
func Populate(memory []byte) {
	start := uintptr(abi.AddrOf(memory))
	offset := start % uintptr(os.Getpagesize())
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start-offset, offset+uintptr(len(memory)), unix.MADV_POPULATE_WRITE)
}

// Unmap undoes Map or MapBuffers. It accepts nil.
func Unmap(memory unsafe.Pointer, size int) {
	if memory != nil {
		mapped.remove(abi.Addr(memory))
		_ = unix.MunmapPtr(memory, uintptr(size))
		budget.forget()
	}
}

const freeUnused = "free the communicators and windows that are no longer used"

func cannotMap(size int, cause error) error {
	if used, limit := countMappings(); errors.Is(cause, unix.ENOMEM) && limit-used <= spareMappings {
		return tooManyMappings(used, limit)
	}
	return fault.New(abi.ErrNoMem, "cannot map %d bytes of the job's shared memory: %v", size, cause).
		Fix("raise ulimit -v, or %s", freeUnused)
}

func tooManyMappings(used, limit int) error {
	return fault.New(abi.ErrNoMem, "the process has %d memory mappings, and the system allows %d; "+
		"each communicator and window that is in use takes at least one", used, limit).
		Fix("%s, or have vm.max_map_count raised", freeUnused)
}

// spareMappings are left to the program and to Go's runtime, which dies if it cannot map memory.
const spareMappings = 512

// mappingBudget keeps the process below the kernel's limit on mappings. To count them takes time in proportion to
// their number, so it counts again only when half of what was left has been used.
type mappingBudget struct {
	mu sync.Mutex
	// unchecked is how many more can be made before the next count.
	unchecked int
}

var budget = mappingBudget{unchecked: spareMappings / 4}

func (b *mappingBudget) admit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unchecked == 0 {
		used, limit := countMappings()
		left := limit - used - spareMappings
		if left <= 0 {
			return tooManyMappings(used, limit)
		}
		b.unchecked = (left + 1) / 2
	}
	b.unchecked--
	return nil
}

func (b *mappingBudget) forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unchecked++
}

var mappingLimitPath = "/proc/sys/vm/max_map_count"

// countMappings reports no limit where /proc does not tell.
func countMappings() (used, limit int) {
	limit = math.MaxInt32
	readPieces(mappingLimitPath, func(text []byte) {
		if number, err := strconv.Atoi(string(bytes.TrimSpace(text))); err == nil {
			limit = number
		}
	})
	readPieces("/proc/self/maps", func(text []byte) { used += bytes.Count(text, []byte{'\n'}) })
	return used, limit
}

// readPieces does not hold the whole file in memory, because there may be no way to get more.
func readPieces(path string, use func(piece []byte)) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer func() { _ = unix.Close(fd) }()
	var piece [4096]byte
	for {
		n, _ := unix.Read(fd, piece[:])
		if n <= 0 {
			return
		}
		use(piece[:n])
	}
}
