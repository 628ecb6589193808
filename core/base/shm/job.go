// Package shm is the memory that a job's ranks and their launcher share: one nameless, sparse file.
// It has no name to guess or to leak, and it disappears with its last user.
//
// The file starts with a head that every process maps: the Header, a Mailbox for each rank, and the table of free
// ranges. The engine's fixed part follows, and the rest is handed out by Reserve.
//
//	job.go         making the file and attaching to it
//	descriptor.go  the file's descriptor, which the program may close behind our back
//	ranges.go      reserving and releasing parts of the file
//	mapping.go     mapping them, within the kernel's limits
//	heap.go        parts of the file that the program allocates
//	places.go      reaching what lies in another rank's mapping
//	mailbox.go     what the others know of a rank
//	futex.go       sleeping and waking
//	presence.go    telling whether a rank has come, and whether it is still there
//	lifeline.go    killing the ranks when the launcher ends
//	reports.go     one report, and one warning on each topic, for the whole job
//	process.go     copying to and from another rank's private memory
//	copy.go        copying a few bytes
//	order*         ordered stores, fences, and hints about cache lines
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
const LayoutVersion = 9

// MaxBytes is the length of the file, unless ulimit -f allows less. Only the pages that are touched take memory.
const MaxBytes = 1 << 48

// Header starts the file. core/base/host/last_report.c reads the first four fields, so they never move.
type Header struct {
	nonce   uint64
	version uint64
	// reporter is set by whoever reports why the job ends, and ending is the exit status plus one.
	reporter, ending atomic.Int32

	// Size is the number of ranks.
	Size int32
	// Crowded says that the ranks outnumber the cores, so a waiting rank should not spin.
	Crowded bool
	// Rationed says that a quota allows them less time than a core each, so it should sleep soon.
	Rationed bool
	// Launcher is the launcher's process ID, or 0 if there is none.
	Launcher int32
	// StandardNames says that the program knows us as MPI, so that the launcher can use its words.
	StandardNames atomic.Uint32
	// lifeline is the launcher's descriptor for a pipe that closes when the launcher ends.
	lifeline      int32
	lifelineInode uint64
	fileSize      uint64

	warned    atomic.Uint32
	nextStall atomic.Int64
	// Survey counts the times that the ranks have been asked what they are waiting for.
	Survey atomic.Uint32

	// Waiting ranks read the fields above all the time, so those that change often have a cache line to themselves.
	_      [LinePair]byte
	serial atomic.Uint32
	// linedUp counts the passes that the ranks have made in LineUp.
	linedUp atomic.Int32
}

// Job is one process's view of the file.
type Job struct {
	*Header
	Mailboxes []Mailbox
	free      *freeRanges
	file      descriptor
	// presence is the mapping that keeps this rank's lock alive, if any.
	presence unsafe.Pointer
}

const (
	// Line is the size of a cache line.
	Line = 64
	// LinePair keeps apart what different ranks write, because the hardware prefetches lines in pairs.
	LinePair = 2 * Line
)

// Alignment divides every offset that can be mapped. Pages of any size that Linux uses divide it.
const Alignment = 64 << 10

// Align rounds a size up so that what follows it can be mapped by itself.
func Align(size int) int { return (size + Alignment - 1) &^ (Alignment - 1) }

const mailboxOffset = 4096

func freeRangesOffset(ranks int) int { return mailboxOffset + ranks*int(unsafe.Sizeof(Mailbox{})) }

func headSize(ranks int) int {
	return Align(freeRangesOffset(ranks) + int(unsafe.Sizeof(freeRanges{})))
}

// Create makes the memory for a job. The engine gets engineSize bytes at EngineOffset, and more from Reserve.
func Create(ranks, engineSize int) (*Job, error) {
	limit := unix.Rlimit{Cur: MaxBytes}
	_ = unix.Getrlimit(unix.RLIMIT_FSIZE, &limit)
	fileSize := min(limit.Cur, MaxBytes) &^ (Alignment - 1)
	used := uint64(headSize(ranks) + Align(engineSize))
	if used > fileSize {
		return nil, fileIsFull(int(used), fileSize)
	}
	fd, err := createFile(fileSize)
	if err != nil {
		return nil, fault.New(abi.ErrNoMem, "cannot make the job's shared memory: %v", err).Fix("raise ulimit -n")
	}
	job, err := open(fd, "", ranks)
	if err != nil {
		return nil, err
	}
	job.nonce = rand.Uint64()
	job.version = LayoutVersion
	job.Size = int32(ranks)
	job.fileSize = fileSize
	job.free.add(span{start: used, end: fileSize})
	return job, nil
}

func createFile(size uint64) (int, error) {
	fd, err := unix.MemfdCreate("rankyoke", unix.MFD_CLOEXEC)
	if err != nil {
		return -1, err
	}
	err = unix.Fchmod(fd, 0o600)
	if err == nil {
		err = unix.Ftruncate(fd, int64(size))
	}
	if err != nil {
		_ = unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

// open maps the head of the file. The job owns fd from now on. origin is a path by which it can be opened again.
func open(fd int, origin string, ranks int) (*Job, error) {
	job := &Job{file: descriptor{number: fd, identity: identify(fd), origin: origin}}
	head, err := job.Map(0, headSize(ranks))
	if err != nil {
		job.file.close()
		return nil, err
	}
	job.Header = (*Header)(head)
	job.Mailboxes = unsafe.Slice((*Mailbox)(unsafe.Add(head, mailboxOffset)), ranks)
	job.free = (*freeRanges)(unsafe.Add(head, freeRangesOffset(ranks)))
	return job, nil
}

// Bequeath lets every child that is started from now on inherit the job, and returns the address that Attach needs.
func (j *Job) Bequeath() string {
	_, _ = unix.FcntlInt(uintptr(j.file.number), unix.F_SETFD, 0)
	if j.Launcher != 0 {
		_, _ = unix.FcntlInt(uintptr(j.lifeline), unix.F_SETFD, 0)
	}
	return j.Address()
}

// Address lets another process of the same user attach, for as long as this one has the job open.
func (j *Job) Address() string { return fmt.Sprintf("%d:%d:%x", os.Getpid(), j.file.number, j.nonce) }

// Attach opens the job at an address.
func Attach(address string) (*Job, error) {
	var creator, inherited int
	var nonce uint64
	if _, err := fmt.Sscanf(address, "%d:%d:%x", &creator, &inherited, &nonce); err != nil {
		return nil, fault.New(abi.ErrOther, "RYK_JOB is %q, which is not what the launcher sets", address).
			Fix("unset RYK_JOB")
	}
	origin := fmt.Sprintf("/proc/%d/fd/%d", creator, inherited)
	fd := inherited
	header := readHeader(fd, nonce)
	if header == nil {
		// A wrapper such as a Python script has closed the descriptor, or this process is no child of the creator.
		fd = openRegular(origin)
		header = readHeader(fd, nonce)
		if header == nil {
			_ = unix.Close(fd)
			return nil, fault.New(abi.ErrOther, "cannot open the memory of the job that process %d launched", creator).
				Fix("if that job has ended, unset RYK_JOB; "+
					"if a wrapper starts this program, let it inherit descriptor %d", inherited)
		}
	}
	if header.version != LayoutVersion {
		return nil, fault.New(abi.ErrOther, "the launcher uses memory layout %d and this library uses %d",
			header.version, LayoutVersion).
			Fix("run the program with the rankyoke command of the installation that it links")
	}
	unix.CloseOnExec(fd)
	return open(fd, origin, int(header.Size))
}

// readHeader returns a copy of the header, or nil if fd is not the job with that nonce.
func readHeader(fd int, nonce uint64) *Header {
	header := new(Header)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(header)), unsafe.Sizeof(*header))
	n, _ := unix.Pread(fd, bytes, 0)
	if n != len(bytes) || header.nonce != nonce {
		return nil
	}
	return header
}

// Close undoes Create or Attach.
func (j *Job) Close() {
	Unmap(j.presence, presenceSize)
	Unmap(unsafe.Pointer(j.Header), headSize(int(j.Size)))
	j.file.close()
}

// EngineOffset is where the bytes asked of Create begin.
func (j *Job) EngineOffset() uint64 { return uint64(headSize(int(j.Size))) }

// NextSerial returns a number that no other call in the job has returned, until 2^32 calls have been made.
func (h *Header) NextSerial() uint32 { return h.serial.Add(1) }
