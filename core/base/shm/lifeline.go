package shm

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// A lifeline is a pipe that nobody writes to and whose writing end only the launcher holds. When that closes, however
// the launcher ends, the kernel sends SIGKILL to whoever has armed a reading end. It takes no thread and no polling.

// Lifeline is the launcher's two ends.
type Lifeline struct {
	// inherited is the reading end, which must stay open in the ranks for Guard to work.
	inherited int
	// held is the writing end.
	held int
}

// NewLifeline makes the job's lifeline.
func (j *Job) NewLifeline() (*Lifeline, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	j.Launcher = int32(os.Getpid())
	j.lifeline = int32(ends[0])
	j.lifelineInode = identify(ends[0]).inode
	return &Lifeline{inherited: ends[0], held: ends[1]}, nil
}

// Guard has a process group killed when the lifeline is cut.
func (l *Lifeline) Guard(group int) { arm(l.inherited, -group) }

// Cut kills everything that is guarded.
func (l *Lifeline) Cut() { _ = unix.Close(l.held) }

// DieWithLauncher guards this process, even if a wrapper has moved it out of the job's process group.
func (j *Job) DieWithLauncher() {
	path := fmt.Sprintf("/proc/%d/fd/%d", j.Launcher, j.lifeline)
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	// In another pid namespace that path names something else.
	if identify(fd).inode != j.lifelineInode {
		_ = unix.Close(fd)
		return
	}
	arm(fd, os.Getpid())
}

func arm(fd, owner int) {
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETOWN, owner)
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGKILL))
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC|unix.O_NONBLOCK)
}
