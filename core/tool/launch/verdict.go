package launch

import (
	"syscall"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/shm"
)

// rankEnd is what is known of a rank that has ended.
type rankEnd struct {
	rank int
	// state is shm.Launched, shm.Joined or shm.Finalized.
	state uint32
	// signal is what killed it, or 0 if it exited with code.
	signal syscall.Signal
	code   int
	// forwarded says that the launcher had passed that signal on.
	forwarded bool
}

// verdict is what a rank's end means for the job. The zero value means that all is well.
type verdict struct {
	status  int
	problem *fault.Error
	// endsJob says that others may be waiting for the rank.
	endsJob bool
}

func (e rankEnd) judge() verdict {
	if e.signal != 0 {
		return verdict{status: 128 + int(e.signal), problem: e.killed(), endsJob: true}
	}
	exited := fault.New(abi.ErrOther, "rank %d exited with status %d", e.rank, e.code)
	if e.state == shm.Joined {
		exited.Cause += " without calling ryk_finalize"
	}
	switch {
	case e.code == 0 && e.state == shm.Joined:
		return verdict{status: 1, problem: exited.Fix("call ryk_finalize before the program ends"), endsJob: true}
	case e.code == 0:
		return verdict{}
	case e.state == shm.Joined:
		exited = exited.Fix("the program itself has given up; look for its reason in the output above")
	}
	// Nobody waits for a rank that has finalized, so the others may finish writing their results.
	return verdict{status: e.code, problem: exited, endsJob: e.state != shm.Finalized}
}

func (e rankEnd) killed() *fault.Error {
	problem := fault.New(abi.ErrOther, "rank %d was killed by signal %d, %s (%v)",
		e.rank, e.signal, unix.SignalName(e.signal), e.signal)
	if e.forwarded {
		problem.Cause += ", which the launcher received and passed on"
	} else {
		problem.Remedy = signalRemedies[e.signal]
	}
	return problem
}

const findBadAccess = "build with -g and -fcheck=bounds or -fsanitize=address; " +
	"large local arrays need ulimit -s unlimited"

var signalRemedies = map[syscall.Signal]string{
	unix.SIGKILL: "if nobody killed it, it ran out of memory: see dmesg or the scheduler's accounting",
	unix.SIGSEGV: findBadAccess,
	unix.SIGBUS:  findBadAccess,
	unix.SIGILL:  "the program may have been built for a newer processor; build it on this machine",
	unix.SIGXCPU: "raise ulimit -t",
	unix.SIGXFSZ: "raise ulimit -f",
}
