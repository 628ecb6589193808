// Package launch starts a job's ranks on this machine, carries their input, output and signals, and ends the job as one.
package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine/local"
	"rankyoke/core/place/machine"
)

// Rank is how one process starts.
type Rank struct {
	Args []string
	Dir  string // empty for the launcher's own
	Env  config.Env
	CPUs cpuset.Set // nil leaves it unpinned
}

// Job is some ranks.
type Job struct {
	Ranks []Rank
	// Label puts the rank before each line of output.
	Label bool
}

// CheckSize refuses a number of ranks that cannot be run.
func CheckSize(ranks int) error {
	if ranks < 1 || ranks > shm.MaxRanks {
		return fault.New(abi.ErrArg, "-n is %d, and a job has from 1 to %d ranks", ranks, shm.MaxRanks).Fix("pass -n with a number in that range")
	}
	return nil
}

// Run returns the job's exit status: that of the first rank to fail, or 0.
func Run(job Job) (int, error) {
	paths, err := findPrograms(job.Ranks)
	if err != nil {
		return 0, err
	}
	held := traces{}
	defer held.close()
	if err := held.open(job.Ranks); err != nil {
		return 0, err
	}
	memory, err := local.NewJob(len(job.Ranks))
	if err != nil {
		return 0, err
	}
	memory.Crowded, memory.Rationed = len(job.Ranks) > len(machine.Affinity()), len(job.Ranks) > machine.UsableCPUs()
	if config.Misspelt(job.Ranks[0].Env) != nil {
		memory.ClaimWarning(shm.AboutSettings) // the command has warned already
	}
	lifeline, err := memory.NewLifeline()
	if err != nil {
		return 0, err
	}
	// Orphans of wrapper scripts come to us, to be reaped before we return.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	// A child inherits this thread's CPUs, and is killed if this thread ends.
	runtime.LockOSThread()

	s := newSupervisor(memory, lifeline, newOutput(len(job.Ranks), job.Label))
	address, own := memory.Bequeath(), machine.Affinity()
	for rank, r := range job.Ranks {
		number, size := strconv.Itoa(rank), strconv.Itoa(len(job.Ranks))
		r.Env = r.Env.With(config.Env{
			config.JobVar: address, config.RankVar: number, config.LocalRankVar: number, config.SizeVar: size, config.LocalSizeVar: size,
		})
		if err = pin(r.CPUs, own); err == nil {
			err = s.spawn(rank, paths[rank], r)
		}
		if err != nil {
			s.end(0, nil)
			break
		}
	}
	_ = machine.PinThread(own)
	return s.supervise(), err
}

func pin(cpus, otherwise cpuset.Set) error {
	if cpus == nil {
		cpus = otherwise
	}
	if err := machine.PinThread(cpus); err != nil {
		return fault.New(abi.ErrOther, "cannot pin a rank to CPUs %v: %v", cpus, err).Fix("set RYK_PIN=off")
	}
	return nil
}

func (s *supervisor) spawn(rank int, path string, r Rank) error {
	files, err := s.output.connect(rank)
	defer closeAll(files)
	if err != nil {
		return cannotStart(path, rank, err)
	}
	pid, err := syscall.ForkExec(path, r.Args, &syscall.ProcAttr{
		Dir:   r.Dir,
		Env:   r.Env.Entries(),
		Files: []uintptr{files[0].Fd(), files[1].Fd(), files[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setpgid: true, Pgid: s.group, Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return cannotStart(path, rank, err)
	}
	if s.alive[pid] = rank; rank == 0 {
		s.group = pid
		s.lifeline.Guard(pid)
	}
	return nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		if file != os.Stdin {
			_ = file.Close()
		}
	}
}

// Exec replaces this process with a rank's program. It returns only on failure.
func Exec(rank Rank) error {
	path, err := findProgram(rank.Args[0], "")
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	if rank.CPUs != nil {
		if err := pin(rank.CPUs, nil); err != nil {
			return err
		}
	}
	return cannotStart(path, -1, syscall.Exec(path, rank.Args, rank.Env.Entries()))
}

func findPrograms(ranks []Rank) (paths []string, err error) {
	paths = make([]string, len(ranks))
	for i, r := range ranks {
		if i > 0 && r.Args[0] == ranks[i-1].Args[0] && r.Dir == ranks[i-1].Dir {
			paths[i] = paths[i-1]
		} else if paths[i], err = findProgram(r.Args[0], r.Dir); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// findProgram looks in the rank's folder if it has one, then in PATH and, as mpirun does, in the current folder.
func findProgram(name, dir string) (string, error) {
	if dir != "" {
		if folder, err := os.Stat(dir); err != nil || !folder.IsDir() {
			return "", fault.New(abi.ErrArg, "the working folder %q is not a folder", dir).Fix("make it first")
		}
		path, err := findProgram(filepath.Join(dir, name), "")
		if err != nil {
			path, err = findProgram(name, "")
		}
		if err != nil {
			return "", err
		}
		return filepath.Abs(path)
	}
	path, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrNotFound) {
		path, err = exec.LookPath("./" + name)
	}
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return "", cannotStart(name, -1, errors.Unwrap(err))
	}
	return path, nil
}

// StartError is a program that could not be started, with the exit status that a shell would give.
type StartError struct {
	error
	Status int
}

func (e StartError) Unwrap() error { return e.error }

func cannotStart(path string, rank int, cause error) error {
	what := strconv.Quote(path)
	if rank > 0 {
		what += fmt.Sprintf(" as rank %d", rank)
	}
	status, remedy := 126, "check that it is an executable program, or a script whose first line starts with #!"
	switch {
	case errors.Is(cause, os.ErrNotExist):
		status, remedy, cause = 127, "check its name and PATH, and a script's #! line", syscall.ENOENT
	case errors.Is(cause, syscall.EMFILE):
		remedy = "raise ulimit -n to above twice the number of ranks"
	case errors.Is(cause, syscall.EAGAIN):
		remedy = "raise ulimit -u; each rank has about six threads"
	}
	return StartError{fault.New(abi.ErrOther, "cannot start %s: %v", what, cause).Fix("%s", remedy), status}
}
