package record

import (
	"runtime/debug"
	"sync"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// gatePatience is how long the gate holds work with no new span, before it takes the program to be waiting for that
// work.
const gatePatience = 2 * time.Second

// gate holds queued work. A driver may block the very thread that would open it, in a call that we never see,
// so this is the one place where the library has a timer. It runs only while something is held.
type gate struct {
	mu sync.Mutex
	// closed is as the program sees it, and forced says that the timer has let the work go.
	closed, forced bool
	closings       uint32
	releases       []func()
	timer          *time.Timer
}

// CloseGate makes each stream wait at its next span.
func (r *Recorder) CloseGate() error {
	g := &r.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return fault.New(abi.ErrOther, "the start gate is closed already").Fix("call ryk_trace_gate_open first")
	}
	g.closed = true
	g.forced = false
	g.closings++
	return nil
}

// OpenGate lets the work go.
func (r *Recorder) OpenGate() error {
	wasClosed := r.gate.open()
	if !wasClosed {
		return errGateOpen()
	}
	return nil
}

func errGateOpen() error {
	return fault.New(abi.ErrOther, "the start gate is not closed").
		Fix("call ryk_trace_gate_close first, after ryk_trace_start")
}

func (g *gate) open() (wasClosed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	wasClosed = g.closed
	g.closed = false
	g.release()
	return wasClosed
}

func (g *gate) release() {
	for _, release := range g.releases {
		release()
	}
	g.releases = nil
	if g.timer != nil {
		g.timer.Stop()
		g.timer = nil
	}
}

// progress says that the program is still submitting. It tells which closing this is.
func (g *gate) progress() (closing uint32, closed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.timer != nil {
		g.timer.Reset(gatePatience)
	}
	return g.closings, g.closed
}

func (g *gate) holding() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.releases != nil
}

// add comes before the wait that release ends is queued, since queueing may block. It is false if nothing may be held
// now.
func (g *gate) add(r *Recorder, release func()) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed || g.forced {
		return false
	}
	g.releases = append(g.releases, release)
	if g.timer == nil {
		closing := g.closings
		g.timer = time.AfterFunc(gatePatience, func() { g.force(r, closing) })
	}
	return true
}

func (g *gate) force(r *Recorder, closing uint32) {
	debug.SetPanicOnFault(true) // as on the threads that call in
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed && g.closings == closing {
		g.forced = true
		r.warn("the start gate opened by itself after %v with no new span, "+
			"so the work did not start together. "+
			"While it is closed, do not wait for the device, free its memory, "+
			"launch a kernel for the first time, or queue many hundreds", gatePatience)
		g.release()
	}
}
