package process

import (
	"fmt"
	"runtime"
	"strings"

	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/base/source"
	"rankyoke/core/engine/deadlock"
)

// reporter tells the engines where the program is. It reads the stack when asked, so a call pays nothing for that.
type reporter struct{ *Process }

// ownStack gives this goroutine's innermost return addresses.
func ownStack() []uintptr {
	stack := make([]uintptr, 64)
	depth := runtime.Callers(0, stack)
	return stack[:depth]
}

// callIn finds the innermost export.
func callIn(stack []uintptr) string {
	frames := runtime.CallersFrames(stack)
	for {
		frame, more := frames.Next()
		if name, ok := strings.CutPrefix(frame.Function, "main.rykgo_"); ok {
			return "ryk_" + strings.TrimPrefix(name, "private_")
		}
		if !more {
			return "a call"
		}
	}
}

// Snapshot describes this thread's call, and writes out what the program has buffered, since the job may end.
func (reporter) Snapshot() deadlock.Rank {
	host.Flush()
	return deadlock.Rank{Call: callIn(ownStack()), Frames: source.FramesOf(host.ThisCaller().Frames())}
}

// Name gives a communicator's, if it has one.
func (w reporter) Name(identity uint64) string {
	if w.calls == nil {
		return ""
	}
	return w.calls.NameOf(identity)
}

// SingleThreaded tells whether no other thread of the program's could end a wait.
func (reporter) SingleThreaded() bool { return host.SingleThreaded() }

// Say prints the explanation of a stall.
func (w reporter) Say(stall *fault.Error) { host.Complain(w.named(fault.Report("stall", stall))) }

// placed adds where the program has made this call, if it has debug information and the cause is not a list already.
func placed(err error) error {
	problem := fault.From(err)
	if strings.Contains(problem.Cause, "\n") {
		return problem
	}
	frames := source.FramesOf(host.ThisCaller().Frames())
	if place := new(source.Finder).Find(frames); place.File != "" {
		problem.Cause += "\ncalled" + place.String()
	}
	return problem
}

// warnOfCall speaks once for the job of something that this call has done.
func (p *Process) warnOfCall(topic shm.Topic, problem *fault.Error) {
	p.warnIn(callIn(ownStack()), topic, problem)
}

func (p *Process) warnIn(call string, topic shm.Topic, problem *fault.Error) {
	job := p.sharedMemory()
	isFirst := job == nil || job.ClaimWarning(topic)
	if isFirst {
		heading := fmt.Sprintf("warning%s in %s", p.onRank(), call)
		host.Complain(p.named(fault.Report(heading, placed(problem))))
	}
}
