package shm

import (
	"sync"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// descriptor is this process's hold on the file. A program may close every descriptor and then open files of its own
// under the same numbers, so the number is checked before each use.
type descriptor struct {
	mu       sync.Mutex
	number   int
	identity fileIdentity
	// origin is the creator's descriptor under /proc. It is empty in the creator itself.
	origin string
}

type fileIdentity struct{ device, inode uint64 }

// identify returns the zero identity for a descriptor that is not open.
func identify(fd int) fileIdentity {
	var status unix.Stat_t
	if unix.Fstat(fd, &status) != nil {
		return fileIdentity{}
	}
	return fileIdentity{device: status.Dev, inode: status.Ino}
}

// openRegular returns -1 unless the path leads to a regular file. To open a device or a pipe may have effects.
func openRegular(path string) int {
	var status unix.Stat_t
	if unix.Stat(path, &status) != nil || status.Mode&unix.S_IFMT != unix.S_IFREG {
		return -1
	}
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return -1
	}
	return fd
}

// get returns a number that refers to the file now, and opens it again if the program has closed it.
func (d *descriptor) get() (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if identify(d.number) == d.identity {
		return d.number, nil
	}
	fd := openRegular(d.origin)
	if identify(fd) != d.identity {
		_ = unix.Close(fd)
		return -1, fault.New(abi.ErrOther, "the program has closed descriptor %d, which held the job's shared memory",
			d.number).
			Fix("close only the descriptors that the program has opened, or close the others before ryk_init")
	}
	d.number = fd
	return fd, nil
}

func (d *descriptor) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if identify(d.number) == d.identity {
		_ = unix.Close(d.number)
	}
	d.number = -1
}
