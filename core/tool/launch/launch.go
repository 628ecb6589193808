// Package launch starts a job's ranks on this machine, carries their streams and signals, and ends the job as one.
//
//   - launch.go: a job from start to end.
//   - place.go, advice.go, trace.go: what each rank is told of its GPU, its CPUs and the trace.
//   - program.go: finding a program, and why it cannot start.
//   - replace.go, unserved.go, escaped.go: programs that were built with another MPI.
//   - supervise.go, verdict.go: watching the ranks, and what a rank's end means for the job.
//   - input.go, output.go: the standard streams.
package launch

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/engine/local"
	"rankyoke/core/place/machine"
	"rankyoke/core/tool/watch"
)

// Rank is how one process starts.
type Rank struct {
	Args []string
	// Dir is the working folder, or empty for the launcher's own.
	Dir string
	Env config.Env
	// CPUs may be nil, which leaves the rank unpinned.
	CPUs cpuset.Set
	// Advice may be nil. If this rank is the one that fails, what it returns is the remedy, unless that is empty.
	Advice func() string
}

// Job is the ranks that start and end together.
type Job struct {
	Ranks []Rank
	// Label puts the rank before each line of output.
	Label bool
	// Timeout ends a job that runs for longer, unless it is 0.
	Timeout time.Duration
}

// CheckSize refuses a number of ranks that cannot be run.
func CheckSize(ranks int) error {
	if ranks < 1 || ranks > shm.MaxRanks {
		return fault.New(abi.ErrArg, "-n is %d, and a job has from 1 to %d ranks", ranks, shm.MaxRanks).
			Fix("pass -n with a number in that range")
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
	unserved, err := replaceMPI(job.Ranks, paths)
	if err != nil {
		return 0, err
	}
	memory, err := newMemory(job.Ranks)
	if err != nil {
		return 0, err
	}
	lifeline, err := memory.NewLifeline()
	if err != nil {
		return 0, cannotStart(paths[0], 0, err)
	}
	stopServing := watch.Serve(memory, job.Ranks[0].Env)
	defer stopServing()
	// Orphans of wrapper scripts come to us, to be reaped before we return.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

	s := newSupervisor(job, memory, lifeline, unserved)
	err = s.spawnAll(paths)
	if err != nil {
		s.end(0, nil)
	}
	status := s.supervise()
	return status, err
}

func newMemory(ranks []Rank) (*shm.Job, error) {
	memory, err := local.NewJob(len(ranks))
	if err != nil {
		return nil, err
	}
	memory.Crowded = len(ranks) > len(machine.Affinity())
	memory.Rationed = len(ranks) > machine.UsableCPUs()
	if config.Misspelt(ranks[0].Env) != nil {
		// The command has warned already.
		memory.ClaimWarning(shm.AboutSettings)
	}
	// A limit that stops the launcher probably stops the ranks too, and the job is to get one report.
	host.ShareReports(memory.Address())
	return memory, nil
}

func (s *supervisor) spawnAll(paths []string) error {
	// A child inherits this thread's CPUs, and is killed if this thread ends.
	runtime.LockOSThread()
	own := machine.Affinity()
	defer func() { _ = machine.PinThread(own) }()

	address := s.memory.Bequeath()
	size := strconv.Itoa(len(paths))
	for number, rank := range s.job.Ranks {
		rank.Env = rank.Env.With(config.Env{
			config.JobVar:       address,
			config.RankVar:      strconv.Itoa(number),
			config.LocalRankVar: strconv.Itoa(number),
			config.SizeVar:      size,
			config.LocalSizeVar: size,
		})
		if rank.CPUs == nil {
			rank.CPUs = own
		}
		if err := pin(rank.CPUs); err != nil {
			return err
		}
		if err := s.spawn(number, paths[number], rank); err != nil {
			return cannotStart(paths[number], number, err)
		}
	}
	return nil
}

func pin(cpus cpuset.Set) error {
	if err := machine.PinThread(cpus); err != nil {
		return fault.New(abi.ErrOther, "cannot pin a rank to CPUs %v: %v", cpus, err).Fix("set RYK_PIN=off")
	}
	return nil
}

func (s *supervisor) spawn(number int, path string, rank Rank) error {
	files, err := s.output.connect(number)
	defer closeAll(files)
	if err != nil {
		return err
	}
	pid, err := syscall.ForkExec(path, rank.Args, &syscall.ProcAttr{
		Dir:   rank.Dir,
		Env:   rank.Env.Entries(),
		Files: []uintptr{files[0].Fd(), files[1].Fd(), files[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setpgid: true, Pgid: s.group, Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return err
	}
	s.alive[pid] = number
	if number == 0 {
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
	path, err := findProgram(rank.Args[0])
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	if rank.CPUs != nil {
		if err := pin(rank.CPUs); err != nil {
			return err
		}
	}
	err = syscall.Exec(path, rank.Args, rank.Env.Entries())
	return cannotStart(path, 0, err)
}
