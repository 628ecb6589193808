package process

import (
	"runtime"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/mpi"
)

// Leave is Handle for a call that Enter has started. It is small enough to be inlined.
func (p *Process) Leave(call string, kind mpi.ObjectKind, object uintptr, err error) int {
	if err == nil && !p.lock.On {
		return abi.Success
	}
	return p.handleAndUnlock(call, kind, object, err)
}

// Handle turns a call's error into its code, or ends the job, as its object's handler says.
func (p *Process) Handle(call string, kind mpi.ObjectKind, object uintptr, err error) int {
	if err == nil {
		return abi.Success
	}
	p.lock.Acquire()
	return p.handleAndUnlock(call, kind, object, err)
}

func (p *Process) handleAndUnlock(call string, kind mpi.ObjectKind, object uintptr, err error) int {
	code := abi.Success
	if err != nil {
		code = p.handle(call, kind, object, err)
	}
	p.lock.Release()
	return code
}

func (p *Process) handle(call string, kind mpi.ObjectKind, object uintptr, err error) int {
	problem := fault.From(err)
	p.codes.Remember(problem.Class, call+": "+problem.Cause)
	survives := p.calls != nil && p.calls.Survives(kind, object, err)
	if !survives {
		p.fail(call, err)
	}
	return problem.Class
}

// Recover is deferred below every call, so that no panic reaches the user as a Go stack dump.
// A panic ends the job, so the calls themselves have nothing to undo.
func (p *Process) Recover() {
	if cause := recover(); cause != nil {
		p.fail(callIn(ownStack()), p.explainPanic(cause))
	}
}

func (p *Process) explainPanic(cause any) error {
	if raised, ok := cause.(*fault.Error); ok {
		return raised
	}
	host.BlameStrayHandler()

	const checkBuffers = "check that each buffer is allocated, lies wholly in host memory or in GPU memory, " +
		"and is as long as its count and datatype say"
	switch cause := cause.(type) {
	case interface{ Addr() uintptr }:
		return fault.New(abi.ErrBuffer, "an argument points to memory that cannot be used, at %#x", cause.Addr()).
			Fix(checkBuffers)
	case runtime.Error:
		if strings.Contains(cause.Error(), "invalid memory address") {
			return fault.New(abi.ErrBuffer,
				"an argument points to memory that cannot be used (met in %s)", panicSite()).
				Fix(checkBuffers)
		}
	}

	suspects := "nothing overwrites memory"
	if !p.lock.On {
		suspects = "threads call at once only with RYK_THREAD_MULTIPLE, and that " + suspects
	}
	return fault.New(abi.ErrIntern, "internal error in %s: %v", panicSite(), cause).
		Fix("check that %s; otherwise report this as a bug", suspects)
}

// panicSite names the innermost function of ours below the panic.
func panicSite() string {
	stack := make([]uintptr, 32)
	depth := runtime.Callers(0, stack)
	frames := runtime.CallersFrames(stack[:depth])
	belowPanic := false
	for {
		frame, more := frames.Next()
		if !more || belowPanic && !strings.HasPrefix(frame.Function, "runtime.") {
			return frame.Function
		}
		if frame.Function == "runtime.gopanic" {
			belowPanic = true
		}
	}
}

// CallbackUnwound ends the job, because a function of the program's is being left by an exception or by the end of its
// thread. The call that runs the function is half done, and other ranks may be waiting for it.
func (p *Process) CallbackUnwound(threadEnds bool) {
	const callback = "a function of the program's that the call was running, such as a reduction or an attribute's"
	problem := fault.New(abi.ErrOther, "an exception was thrown out of %s", callback).
		Fix("catch it inside that function, and return an error code or set a flag; only an error handler may throw")
	if threadEnds {
		problem = fault.New(abi.ErrOther, "the thread has exited or been cancelled inside %s", callback).
			Fix("return from that function first, and disable cancellation around calls to the library")
	}
	p.fail(host.ThisCall(), problem)
}
