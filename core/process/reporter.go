package process

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
	"rankyoke/core/base/shm"
	"rankyoke/core/base/source"
	"rankyoke/core/engine/deadlock"
)

// reporter tells the engines where the program is. It reads that from the stack when asked, so a call pays nothing for it.
type reporter struct{ *Process }

func (reporter) Call() func() deadlock.Rank {
	stack, caller := make([]uintptr, 48), host.ThisCaller()
	stack = stack[:runtime.Callers(0, stack)]
	return func() deadlock.Rank {
		return deadlock.Rank{Call: callIn(stack), Frames: source.FramesOf(caller.Frames())}
	}
}

// callIn finds the innermost export.
func callIn(stack []uintptr) string {
	for frames, more := runtime.CallersFrames(stack), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if name, ok := strings.CutPrefix(frame.Function, "main.rykgo_"); ok {
			return "ryk_" + strings.TrimPrefix(name, "private_")
		}
	}
	return "a call"
}

func (w reporter) Snapshot() deadlock.Rank {
	host.Flush()
	return w.Call()()
}

func (w reporter) Name(identity uint64) string {
	if w.calls == nil {
		return ""
	}
	return w.calls.NameOf(identity)
}

func (reporter) SingleThreaded() bool { return host.SingleThreaded() }

func (w reporter) Say(stall *fault.Error) { host.Complain(w.named(fault.Report("stall", stall))) }

func (w reporter) Stalled(state deadlock.Rank, waited time.Duration) {
	state.Place = new(source.Finder).Find(state.Frames)
	host.Complain(w.named(fmt.Sprintf("rankyoke: stall%s, for %.1f s: %s\n", w.onRank(), waited.Seconds(), state.State())))
}

// placed adds where the program has made this call, if it has debug information and the cause is not a list already.
func placed(err error) error {
	e := fault.From(err)
	if !strings.Contains(e.Cause, "\n") {
		if place := new(source.Finder).Find(source.FramesOf(host.ThisCaller().Frames())); place.File != "" {
			e.Cause += "\ncalled" + place.String()
		}
	}
	return e
}

// warnOfCall speaks once for the job of something that this call has done.
func (p *Process) warnOfCall(topic shm.Topic, problem *fault.Error) {
	p.warnIn(reporter{p}.Call()().Call, topic, problem)
}

func (p *Process) warnIn(call string, topic shm.Topic, problem *fault.Error) {
	if job := p.sharedMemory(); job == nil || job.ClaimWarning(topic) {
		host.Complain(p.named(fault.Report(fmt.Sprintf("warning%s in %s", p.onRank(), call), placed(problem))))
	}
}
