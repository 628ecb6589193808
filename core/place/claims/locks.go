package claims

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"iter"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/cpuset"
)

// A lock's offset has three fields: a hash of the job's name, a kind, and an item. Releases that run side by side on
// one machine read each other's locks, so the layout is fixed.
const (
	jobBits  = 25
	kindBits = 3
	itemBits = gpuBits + rankBits

	gpuBits  = 22
	rankBits = 12
)

type kind int64

const (
	// The job has a CPU, by its number, or a GPU, by a hash of its UUID.
	hasCPU kind = iota
	hasGPU
	// The job's first process has looked, and saw that other jobs had these.
	looked
	sawCPU
	sawGPU
	// A rank has bound itself. The item is a GPU's hash, and then the local rank.
	boundRank
)

func offsetOf(job int64, what kind, item int64) int64 {
	return job<<(kindBits+itemBits) + int64(what)<<itemBits + item
}

func partsOf(offset int64) (job int64, what kind, item int64) {
	return offset >> (kindBits + itemBits), kind(offset >> itemBits % (1 << kindBits)), offset % (1 << itemBits)
}

func hash(name string, bits int) int64 {
	sum := sha256.Sum256([]byte(name))
	return int64(binary.BigEndian.Uint64(sum[:]) >> (64 - bits))
}

func gpuItem(uuid string) int64 { return hash(uuid, gpuBits) }

func rankItem(localRank int) int64 { return int64(max(localRank, 0)) % (1 << rankBits) }

// hold takes a lock that belongs to the open folder and not to the process, so that the program cannot lose it by
// opening and closing the same folder.
func (c *Claims) hold(what kind, first, count int64) {
	lock := unix.Flock_t{Type: unix.F_RDLCK, Start: offsetOf(c.job, what, first), Len: count}
	_ = unix.FcntlFlock(uintptr(c.fd), unix.F_OFD_SETLK, &lock)
}

// holdCPUs takes a lock for each CPU. The kernel joins neighbours into one.
func (c *Claims) holdCPUs(what kind, cpus cpuset.Set) {
	for _, cpu := range cpus {
		c.hold(what, int64(cpu), 1)
	}
}

// held yields each offset from start up to end that somebody else has locked. The kernel names one lock at a time, so
// the search goes on to both sides of it.
func (c *Claims) held(start, end int64) iter.Seq[int64] {
	// A lock that is longer than any list of CPUs is some other program's.
	const longest = 1 << 14
	type span struct{ start, end int64 }
	return func(yield func(int64) bool) {
		left := []span{{start: start, end: end}}
		for len(left) > 0 {
			s := left[len(left)-1]
			left = left[:len(left)-1]
			lock := unix.Flock_t{Type: unix.F_WRLCK, Start: s.start, Len: s.end - s.start}
			if lock.Len <= 0 {
				continue
			}
			err := unix.FcntlFlock(uintptr(c.fd), unix.F_OFD_GETLK, &lock)
			if err != nil || lock.Type == unix.F_UNLCK || lock.Len <= 0 || lock.Len > longest {
				continue
			}
			found := span{start: max(lock.Start, s.start), end: min(lock.Start+lock.Len, s.end)}
			for offset := found.start; offset < found.end; offset++ {
				if !yield(offset) {
					return
				}
			}
			left = append(left, span{start: s.start, end: found.start}, span{start: found.end, end: s.end})
		}
	}
}

// A turn takes about a millisecond. A process that was stopped during its own must not stop every job on the machine.
const (
	longestWait = 2 * time.Second
	retryAfter  = 500 * time.Microsecond
)

func (c *Claims) awaitTurn() {
	limit := time.Now().Add(longestWait)
	for time.Now().Before(limit) {
		err := unix.Flock(c.fd, unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return
		}
		time.Sleep(retryAfter)
	}
}

// EndTurn lets the next process choose.
func (c *Claims) EndTurn() {
	if c != nil {
		_ = unix.Flock(c.fd, unix.LOCK_UN)
	}
}
