package process

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/mpi"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// Handle turns a call's error into its code, or ends the job, as its object's handler says. The call holds the lock.
func (p *Process) Handle(call string, kind mpi.ObjectKind, object uintptr, err error) int {
	if err == nil {
		return abi.Success
	}
	return p.handle(call, kind, object, err)
}

// HandleUnlocked is Handle for the calls that take no lock.
func (p *Process) HandleUnlocked(call string, kind mpi.ObjectKind, object uintptr, err error) int {
	if err == nil {
		return abi.Success
	}
	p.lock.Acquire()
	defer p.lock.Release()
	return p.handle(call, kind, object, err)
}

func (p *Process) handle(call string, kind mpi.ObjectKind, object uintptr, err error) int {
	e := fault.From(err)
	p.codes.Remember(e.Class, call+": "+e.Cause)
	if p.Messages == nil || !p.Messages.Survives(kind, object, err) {
		p.fail(call, err)
	}
	return e.Class
}

// Leave is Recover for a call that Enter has started.
func (p *Process) Leave(call string) {
	if cause := recover(); cause != nil {
		p.fail(call, explainPanic(cause))
	}
	p.lock.Release()
}

// Recover is deferred by every call, so that no panic reaches the user as a Go stack dump.
func (p *Process) Recover(call string) {
	if cause := recover(); cause != nil {
		p.fail(call, explainPanic(cause))
	}
}

func explainPanic(cause any) error {
	const checkBuffers = "check that each buffer is allocated, lies wholly in host memory or in GPU memory, and is as long as its count and datatype say"
	switch cause := cause.(type) {
	case *fault.Error:
		return cause
	case interface{ Addr() uintptr }:
		return fault.New(abi.ErrBuffer, "an argument points to memory that cannot be used, at %#x", cause.Addr()).Fix(checkBuffers)
	case runtime.Error:
		if strings.Contains(cause.Error(), "invalid memory address") {
			return fault.New(abi.ErrBuffer, "an argument points to memory that cannot be used (met in %s)", panicSite()).Fix(checkBuffers)
		}
	}
	return fault.New(abi.ErrIntern, "internal error in %s: %v", panicSite(), cause).
		Fix("check that threads call at once only with RYK_THREAD_MULTIPLE, and that nothing overwrites memory; otherwise report this as a bug")
}

// panicSite names the innermost function of ours below the panic.
func panicSite() string {
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])])
	for below := false; ; {
		frame, more := frames.Next()
		if below && !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return frame.Function
		}
		below = below || frame.Function == "runtime.gopanic"
	}
}

func (p *Process) fail(call string, err error) {
	status := fault.Class(err)
	if abi.ClassText(status) == "" || status == abi.Success {
		status = abi.ErrOther
	}
	p.end(fault.Report(fmt.Sprintf("error%s in %s", p.onRank(), call), placed(err)), status)
}

// named words a message in the names that the program uses.
func (p *Process) named(message string) string {
	if p.answers.StandardNames.Load() != 0 {
		return abi.InStandardNames(message)
	}
	return message
}

func (p *Process) Abort(_ abi.Comm, code int) error {
	status := code & 0xff
	if status == 0 && code != 0 {
		status = 1
	}
	p.end(fmt.Sprintf("rankyoke: ryk_abort was called%s with code %d\n", p.onRank(), code), status)
	return nil
}

// end stops the job with one report, from whichever rank gets here first.
func (p *Process) end(report string, status int) {
	host.Flush()
	if r := p.trace.recorder.Load(); r != nil {
		r.Fail(p.named(report))
	}
	job := p.sharedMemory()
	if job != nil && !job.ClaimReport() {
		// Leaving now would have the launcher kill the rank that is reporting.
		time.Sleep(5 * time.Second)
		host.Exit(max(status, 1))
	}
	host.Complain(p.named(report))
	if job != nil {
		job.End(status)
	}
	if p.site != nil {
		// The site's launcher may drop what it has not yet read.
		time.Sleep(50 * time.Millisecond)
		p.site.Abort(status)
	} else if job == nil {
		machine.AbortOthers(host.Env(), status)
	}
	host.Exit(status)
}

// sharedMemory is where the ranks of a node agree who speaks, or nil.
func (p *Process) sharedMemory() *shm.Job {
	if p.site != nil {
		return p.site.NodeJob()
	}
	job, _ := p.job()
	return job
}

// onRank says who is speaking, as well as is known.
func (p *Process) onRank() string {
	launch, _ := bind.Launched(host.Env())
	switch {
	case p.engine != nil:
		launch.Rank, launch.Size = p.engine.World().Rank(), p.engine.World().Size()
	case launch.Rank < 0 && launch.LocalRank >= 0:
		return fmt.Sprintf(" on local rank %d", launch.LocalRank)
	}
	if launch.Size == 0 {
		return fmt.Sprintf(" on rank %d", max(launch.Rank, 0))
	}
	return fmt.Sprintf(" on rank %d of %d", launch.Rank, launch.Size)
}

// warnOnce speaks for the whole job under our launcher, for a node on the site's MPI, and otherwise for this process.
func (p *Process) warnOnce(topic shm.Topic, warnings ...string) {
	if len(warnings) == 0 {
		return
	}
	p.mu.Lock()
	first := p.warned&(1<<topic) == 0
	p.warned |= 1 << topic
	p.mu.Unlock()
	if job := p.sharedMemory(); first && (job == nil || job.ClaimWarning(topic)) {
		host.Complain(p.named(fault.Warnings(warnings...)))
	}
}
