package launch

import (
	"os"
	"os/signal"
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
)

var forwarded = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGXCPU, unix.SIGTSTP, unix.SIGCONT}

// supervisor watches the ranks, which share one process group.
type supervisor struct {
	memory   *shm.Job
	lifeline *shm.Lifeline
	output   *output
	signals  chan os.Signal
	group    int
	alive    map[int]int // rank by pid

	// absent is a rank that ended well without joining, or -1. That is a failure only if another rank joins.
	absent int
	// vanished is a rank whose program was gone at the last tick while its wrapper was not, or -1.
	vanished int
	received map[syscall.Signal]bool

	ending   bool
	deadline <-chan time.Time
	status   int
	report   error
}

func newSupervisor(memory *shm.Job, lifeline *shm.Lifeline, output *output) *supervisor {
	s := &supervisor{
		memory: memory, lifeline: lifeline, output: output, signals: make(chan os.Signal, 64),
		alive: map[int]int{}, absent: -1, vanished: -1, received: map[syscall.Signal]bool{},
	}
	for _, sig := range forwarded {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(s.signals, sig)
		}
	}
	return s
}

func (s *supervisor) supervise() int {
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, unix.SIGCHLD)
	ticks := time.NewTicker(tick)
	defer ticks.Stop()
	for s.reap(); len(s.alive) > 0; s.reap() {
		select {
		case <-exits:
		case sig := <-s.signals:
			s.forward(sig.(syscall.Signal))
		case <-ticks.C:
			s.inspect()
		case <-s.deadline:
			s.signal(unix.SIGKILL)
		}
	}

	if !s.ending {
		s.output.awaitEnd(grace)
	}
	s.lifeline.Cut()
	for limit := time.Now().Add(grace); s.reap() && time.Now().Before(limit); {
		time.Sleep(time.Millisecond)
	}
	// From here on a signal may end the launcher, which could be waiting for a slow reader.
	signal.Stop(s.signals)
	if err := s.output.finish(); err != nil {
		s.blame(1, fault.New(abi.ErrOther, "some of the job's output is lost: %v", err).Fix("check the disk and the quota where it goes"))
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

// reap collects the children that have ended, and tells whether any are left.
func (s *supervisor) reap() bool {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if pid <= 0 {
			return err == nil
		}
		if rank, ok := s.alive[pid]; ok {
			delete(s.alive, pid)
			s.judge(rank, status)
		}
	}
}

func (s *supervisor) judge(rank int, status unix.WaitStatus) {
	state, code := s.memory.Mailboxes[rank].State.Load(), status.ExitStatus()
	switch reported, ok := s.memory.Ending(); {
	case s.ending:
	case ok:
		s.end(reported, nil)
	case status.Signaled():
		s.end(128+int(status.Signal()), s.killed(rank, status.Signal()))
	case state == shm.Joined:
		s.end(max(code, 1), fault.New(abi.ErrOther, "rank %d exited with status %d without calling ryk_finalize", rank, code).
			Fix("call ryk_finalize on every path that succeeds, and ryk_abort on every other"))
	case code != 0 && state == shm.Finalized:
		// Nobody waits for this rank any more, so the others may finish writing their results.
		s.blame(code, fault.New(abi.ErrOther, "rank %d exited with status %d", rank, code))
	case code != 0:
		s.end(code, fault.New(abi.ErrOther, "rank %d exited with status %d", rank, code))
	case state == shm.Launched:
		s.absent = rank
	}
}

func (s *supervisor) killed(rank int, sig syscall.Signal) error {
	err := fault.New(abi.ErrOther, "rank %d was killed by signal %d, %s (%v)", rank, sig, unix.SignalName(sig), sig)
	switch {
	case s.received[sig]:
		return fault.New(abi.ErrOther, "%s, which the launcher received and passed on", err.Cause)
	case sig == unix.SIGKILL:
		return err.Fix("if nobody killed it, it ran out of memory: see dmesg or the scheduler's accounting")
	case sig == unix.SIGSEGV || sig == unix.SIGBUS:
		return err.Fix("build with -g and -fcheck=bounds or -fsanitize=address; large local arrays need ulimit -s unlimited")
	}
	return err
}

func (s *supervisor) inspect() {
	if status, ok := s.memory.Ending(); ok {
		s.end(status, nil)
	}
	// A wrapper gets one tick to pass on its program's status.
	if s.vanished >= 0 {
		s.end(1, fault.New(abi.ErrOther, "rank %d ended without calling ryk_finalize, while the script that started it went on", s.vanished).
			Fix("start the program with exec, or have the script exit with its status, to learn how it ended"))
	}
	for pid, rank := range s.alive {
		mailbox := &s.memory.Mailboxes[rank]
		if s.absent >= 0 && mailbox.State.Load() != shm.Launched {
			s.end(1, fault.New(abi.ErrOther, "rank %d exited without calling ryk_init, and rank %d would wait for it for ever", s.absent, rank).
				Fix("call ryk_init and ryk_finalize on every rank"))
		}
		if int(mailbox.PID.Load()) != pid && s.memory.Vanished(rank) {
			s.vanished = rank
		}
	}
}

// blame keeps the first failure.
func (s *supervisor) blame(status int, report error) {
	if s.status == 0 {
		s.status, s.report = status, report
	}
}

func (s *supervisor) end(status int, report error) {
	if s.ending {
		return
	}
	s.memory.ClaimReport()
	s.blame(status, report)
	s.ending, s.deadline = true, time.After(grace)
	s.signal(unix.SIGTERM)
}

func (s *supervisor) forward(sig syscall.Signal) {
	if sig == unix.SIGINT && s.received[sig] {
		s.end(128+int(sig), fault.New(abi.ErrOther, "the job was interrupted twice"))
		return
	}
	s.received[sig] = true
	if s.signal(sig); sig == unix.SIGTSTP {
		_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
	}
}

// signal reaches each process once: through the group, or directly if it has left the group.
func (s *supervisor) signal(sig syscall.Signal) {
	if s.group != 0 {
		_ = unix.Kill(-s.group, sig)
	}
	for pid := range s.alive {
		if group, err := unix.Getpgid(pid); err == nil && group != s.group {
			_ = unix.Kill(pid, sig)
		}
	}
}
