// Package shm is the memory that a job's ranks and their launcher share: one nameless, sparse file.
// It has no name to guess or to leak, and it disappears with its last user.
package shm

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// MaxRanks is the most ranks that a job can have on one node.
const MaxRanks = 4096

// LayoutVersion changes with anything that two processes read from the file, the engine's rings and boards included.
const LayoutVersion = 4

// Header starts the file. Its first two fields never move.
type Header struct {
	nonce   uint64
	version uint64

	Size int32
	// Crowded says that the ranks outnumber the cores, so a waiting rank should not spin.
	Crowded bool
	// Rationed says that a quota allows them less time than a core each, so it should sleep soon.
	Rationed bool
	Launcher int32
	// StandardNames says that the program knows us as MPI, so that the launcher can use its words.
	StandardNames atomic.Uint32
	// lifeline is the launcher's descriptor for a pipe that closes when the launcher ends, and that pipe's inode.
	lifeline      int32
	lifelineInode uint64

	reporter  atomic.Int32
	ending    atomic.Int32
	warned    atomic.Uint32
	fileSize  uint64
	nextFree  atomic.Uint64
	nextStall atomic.Int64
	// Inquest counts the times that the ranks have been asked what they are waiting for.
	Inquest atomic.Uint32
}

// Job is one process's view of the file.
type Job struct {
	*Header
	Mailboxes []Mailbox
	fd        int
}

// Pages of any size that Linux uses divide alignment.
const alignment = 64 << 10

// Align rounds a size up so that what follows it can be mapped by itself.
func Align(size int) int { return (size + alignment - 1) &^ (alignment - 1) }

const mailboxOffset = 4096

func headSize(ranks int) int { return Align(mailboxOffset + ranks*int(unsafe.Sizeof(Mailbox{}))) }

// Create makes the memory for a job. The engine gets engineSize bytes at EngineOffset, and more from Reserve.
func Create(ranks, engineSize int) (*Job, error) {
	fd, err := unix.MemfdCreate("rankyoke", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fault.New(abi.ErrNoMem, "cannot make the job's shared memory: %v", err).Fix("raise ulimit -n")
	}
	// Only touched pages take memory, so the file is as long as it may be and offsets are never reused.
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_FSIZE, &limit)
	fileSize, used := min(limit.Cur, 1<<62), uint64(headSize(ranks)+Align(engineSize))
	if used > fileSize {
		return nil, fileLimit(fileSize)
	}
	if err := unix.Fchmod(fd, 0o600); err != nil {
		return nil, err
	}
	if err := unix.Ftruncate(fd, int64(fileSize)); err != nil {
		return nil, err
	}
	job := &Job{fd: fd}
	if err := job.mapHead(ranks); err != nil {
		return nil, err
	}
	job.nonce, job.version, job.Size, job.fileSize = rand.Uint64(), LayoutVersion, int32(ranks), fileSize
	job.nextFree.Store(used)
	return job, nil
}

func fileLimit(size uint64) error {
	return fault.New(abi.ErrNoMem, "the job's shared memory is a sparse file, and has outgrown the file size limit of %d bytes", size).
		Fix("run ulimit -f unlimited; the file takes no disk space")
}

// Bequeath lets every child that is started from now on inherit the job, and returns the address that Attach needs.
func (j *Job) Bequeath() string {
	for _, fd := range []int{j.fd, int(j.lifeline)} {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFD, 0)
	}
	return j.Address()
}

// Address lets another process of the same user attach, for as long as this one has the job open.
func (j *Job) Address() string { return fmt.Sprintf("%d:%d:%x", os.Getpid(), j.fd, j.nonce) }

// Close undoes Create or Attach.
func (j *Job) Close() {
	Unmap(unsafe.Pointer(j.Header), headSize(int(j.Size)))
	_ = unix.Close(j.fd)
}

// Attach opens the job at an address.
func Attach(address string) (*Job, error) {
	var launcher, inherited int
	var nonce uint64
	if _, err := fmt.Sscanf(address, "%d:%d:%x", &launcher, &inherited, &nonce); err != nil {
		return nil, fault.New(abi.ErrOther, "RYK_JOB is %q, which is not what the launcher sets", address).Fix("unset RYK_JOB")
	}
	fd := inherited
	header, ok := peek(fd, nonce)
	if !ok {
		// A wrapper such as a Python script has closed the descriptor.
		fd, _ = unix.Open(fmt.Sprintf("/proc/%d/fd/%d", launcher, inherited), unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		if header, ok = peek(fd, nonce); !ok {
			return nil, fault.New(abi.ErrOther, "cannot open the memory of the job that process %d launched", launcher).
				Fix("if that job has ended, unset RYK_JOB; if a wrapper starts this program, let it inherit descriptor %d", inherited)
		}
	}
	if header.version != LayoutVersion {
		return nil, fault.New(abi.ErrOther, "the launcher uses memory layout %d and this library uses %d", header.version, LayoutVersion).
			Fix("run the program with the rankyoke command of the installation that it links")
	}
	unix.CloseOnExec(fd)
	job := &Job{fd: fd}
	return job, job.mapHead(int(header.Size))
}

func peek(fd int, nonce uint64) (*Header, bool) {
	header := new(Header)
	n, _ := unix.Pread(fd, unsafe.Slice((*byte)(unsafe.Pointer(header)), unsafe.Sizeof(*header)), 0)
	return header, n == int(unsafe.Sizeof(*header)) && header.nonce == nonce
}

func (j *Job) mapHead(ranks int) error {
	head, err := j.Map(0, headSize(ranks))
	if err != nil {
		return err
	}
	j.Header = (*Header)(head)
	j.Mailboxes = unsafe.Slice((*Mailbox)(unsafe.Add(head, mailboxOffset)), ranks)
	return nil
}

// EngineOffset is where the bytes asked of Create begin.
func (j *Job) EngineOffset() uint64 { return uint64(headSize(int(j.Size))) }

// Reserve returns the offset of size zeroed bytes that no other call gets.
func (j *Job) Reserve(size int) (uint64, error) {
	end := j.nextFree.Add(uint64(Align(size)))
	if end > j.fileSize {
		return 0, fileLimit(j.fileSize)
	}
	return end - uint64(Align(size)), nil
}

// Map maps a part of the file.
func (j *Job) Map(offset uint64, size int) (unsafe.Pointer, error) {
	memory, err := unix.MmapPtr(j.fd, int64(offset), nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, fault.New(abi.ErrNoMem, "cannot map %d bytes of the job's shared memory: %v", size, err).
			Fix("raise ulimit -v, or free the communicators that are no longer used")
	}
	// A core dump would touch every page.
	_ = unix.Madvise(unsafe.Slice((*byte)(memory), size), unix.MADV_DONTDUMP)
	return memory, nil
}

// Unmap undoes Map. It accepts nil.
func Unmap(memory unsafe.Pointer, size int) {
	if memory != nil {
		_ = unix.MunmapPtr(memory, uintptr(size))
	}
}

// Release gives back the pages of a part that no rank will use again.
func (j *Job) Release(offset uint64, size int) {
	_ = unix.Fallocate(j.fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(offset), int64(size))
}
