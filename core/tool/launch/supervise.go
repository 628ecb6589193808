package launch

import (
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
)

const (
	// tick is how often the launcher looks for failures that no exit announces.
	tick = 100 * time.Millisecond
	// grace is how long ranks have between SIGTERM and SIGKILL, and their helpers after the last rank has gone.
	grace = 400 * time.Millisecond
	// timedOut is the exit status of a job that has run past its limit, as under Open MPI's launcher.
	timedOut = int(unix.ETIMEDOUT)
	// noRank stands for no rank at all.
	noRank = -1
)

var forwarded = []os.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2,
	unix.SIGALRM, unix.SIGXCPU, unix.SIGTSTP, unix.SIGCONT,
}

// supervisor watches the ranks, which share one process group.
type supervisor struct {
	job      Job
	memory   *shm.Job
	lifeline *shm.Lifeline
	output   *output
	unserved <-chan foreignMPI
	search   search
	signals  chan os.Signal
	group    int
	// alive gives the rank of each process that has not ended.
	alive map[int]int

	// absent is a rank that ended well without joining. That is a failure only if another rank joins.
	absent int
	// vanished is a rank whose program was gone at the last tick while its wrapper was not.
	vanished int
	received map[syscall.Signal]bool

	ending bool
	// killTime comes when the ranks have had their grace.
	killTime <-chan time.Time
	status   int
	report   error
}

// newSupervisor takes a listener that may be nil.
func newSupervisor(job Job, memory *shm.Job, lifeline *shm.Lifeline, unserved *listener) *supervisor {
	s := &supervisor{
		job:      job,
		memory:   memory,
		lifeline: lifeline,
		output:   newOutput(os.Stdout, os.Stderr, len(job.Ranks), job.Label),
		signals:  make(chan os.Signal, 64),
		alive:    map[int]int{},
		absent:   noRank,
		vanished: noRank,
		received: map[syscall.Signal]bool{},
	}
	if unserved != nil {
		s.unserved = unserved.heard
	}
	for _, sig := range forwarded {
		// A signal that is ignored, as under nohup, stays ignored in the ranks.
		if !signal.Ignored(sig) {
			signal.Notify(s.signals, sig)
		}
	}
	return s
}

// supervise returns the job's exit status, once its processes are gone and all has been printed.
func (s *supervisor) supervise() int {
	s.awaitRanks()
	s.endHelpers()
	// From here on a signal may end the launcher, which could be waiting for a slow reader.
	signal.Stop(s.signals)
	if err := s.output.finish(); err != nil {
		s.blame(1, fault.New(abi.ErrOther, "some of the job's output is lost: %v", err).
			Fix("check the disk and the quota where it goes"))
	}
	if s.report != nil {
		report := fault.Report("error", s.report)
		if s.memory.StandardNames.Load() != 0 {
			report = abi.InStandardNames(report)
		}
		s.output.say(report)
	}
	return s.status
}

func (s *supervisor) awaitRanks() {
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, unix.SIGCHLD)
	ticks := time.NewTicker(tick)
	defer ticks.Stop()
	var timeout <-chan time.Time
	if s.job.Timeout > 0 {
		timeout = time.After(s.job.Timeout)
	}
	began := time.Now()
	searchTime := time.After(searchPause(0))
	s.reap()
	for len(s.alive) > 0 {
		select {
		case <-exits:
		case sig := <-s.signals:
			s.forward(sig.(syscall.Signal))
		case <-ticks.C:
			s.inspect()
		case found := <-s.unserved:
			s.end(1, found.refusal(s.job.Ranks))
		case <-searchTime:
			s.searchForEscapedMPI()
			searchTime = time.After(searchPause(time.Since(began)))
		case <-timeout:
			s.end(timedOut, fault.New(abi.ErrOther, "the job ran past its limit of %v", s.job.Timeout).
				Fix("raise --timeout or MPIEXEC_TIMEOUT; RYK_STALL shows what the ranks are waiting for"))
		case <-s.killTime:
			s.signal(unix.SIGKILL)
		}
		s.reap()
	}
}

// endHelpers deals with the processes that the ranks have left behind, such as a tee that is still writing.
func (s *supervisor) endHelpers() {
	if !s.ending {
		s.output.awaitEnd(grace)
	}
	s.lifeline.Cut()
	limit := time.Now().Add(grace)
	for time.Now().Before(limit) {
		childrenLeft := s.reap()
		if !childrenLeft {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// reap collects the children that have ended, and tells whether any are left.
func (s *supervisor) reap() bool {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if pid <= 0 {
			return err == nil
		}
		if rank, isRank := s.alive[pid]; isRank {
			delete(s.alive, pid)
			s.noteEnd(rank, status)
		}
	}
}

func (s *supervisor) noteEnd(rank int, status unix.WaitStatus) {
	s.obeyReport()
	if s.ending {
		return
	}
	end := rankEnd{rank: rank, state: s.memory.Mailboxes[rank].State.Load(), code: status.ExitStatus()}
	if status.Signaled() {
		end.signal = status.Signal()
		end.forwarded = s.received[end.signal]
	}
	result := end.judge()
	if result.problem == nil {
		if end.state == shm.Launched {
			s.absent = rank
		}
		return
	}
	if advise := s.job.Ranks[rank].Advice; advise != nil && end.code != 0 && !end.forwarded {
		if advice := advise(); advice != "" {
			result.problem.Remedy = advice
		}
	}
	if result.endsJob {
		s.end(result.status, result.problem)
	} else {
		s.blame(result.status, result.problem)
	}
}

// obeyReport ends the job if a rank has reported a failure itself.
func (s *supervisor) obeyReport() {
	if status, reported := s.memory.Ending(); reported {
		s.end(status, nil)
	}
}

// inspect looks for the failures that no exit announces.
func (s *supervisor) inspect() {
	s.obeyReport()
	// A wrapper gets one tick to pass on its program's status.
	if s.vanished != noRank {
		s.end(1, fault.New(abi.ErrOther,
			"rank %d ended without calling ryk_finalize, while the script that started it went on", s.vanished).
			Fix("start the program with exec, or have the script exit with its status, to learn how it ended"))
	}
	for pid, rank := range s.alive {
		mailbox := &s.memory.Mailboxes[rank]
		if s.absent != noRank && mailbox.State.Load() != shm.Launched {
			s.end(1, fault.New(abi.ErrOther,
				"rank %d exited without calling ryk_init, and rank %d would wait for it for ever", s.absent, rank).
				Fix("call ryk_init and ryk_finalize on every rank"))
		}
		isWrapped := int(mailbox.PID.Load()) != pid
		if isWrapped && s.memory.Vanished(rank) {
			s.vanished = rank
		}
	}
}

// searchForEscapedMPI looks at the first rank of each program, since the others are started in the same way.
func (s *supervisor) searchForEscapedMPI() {
	for pid, number := range s.alive {
		rank := s.job.Ranks[number]
		isFirst := number == 0 || !slices.Equal(rank.Args, s.job.Ranks[number-1].Args)
		// The rank has our listener only if its MPI is to be replaced.
		if !isFirst || !rank.Env.HasOwnPMI() || s.memory.Mailboxes[number].State.Load() != shm.Launched {
			continue
		}
		if found, isForeign := s.search.below(pid); isForeign {
			s.end(1, found.refusal(s.job.Ranks))
		}
	}
}

// blame keeps the first failure.
func (s *supervisor) blame(status int, report error) {
	if s.status == 0 {
		s.status = status
		s.report = report
	}
}

// end asks the ranks to go. From then on no rank reports anything.
func (s *supervisor) end(status int, report error) {
	if s.ending {
		return
	}
	s.memory.ClaimReport()
	s.blame(status, report)
	s.ending = true
	s.killTime = time.After(grace)
	s.signal(unix.SIGTERM)
}

func (s *supervisor) forward(sig syscall.Signal) {
	if sig == unix.SIGINT && s.received[sig] {
		s.end(128+int(sig), fault.New(abi.ErrOther, "the job was interrupted twice"))
		return
	}
	s.received[sig] = true
	s.signal(sig)
	if sig == unix.SIGTSTP {
		_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
	}
}

// signal reaches each process once: through the group, or directly if it has left the group.
func (s *supervisor) signal(sig syscall.Signal) {
	if s.group != 0 {
		_ = unix.Kill(-s.group, sig)
	}
	for pid := range s.alive {
		group, err := unix.Getpgid(pid)
		if err == nil && group != s.group {
			_ = unix.Kill(pid, sig)
		}
	}
}
