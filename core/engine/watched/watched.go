// Package watched reports the calls that take long in an engine that cannot, because it is blocked inside the site's MPI.
// It is used only under RYK_STALL, which is why it may have a goroutine.
package watched

import (
	"sync"
	"time"

	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
)

// Reporter is what the process knows of its calls.
type Reporter interface {
	// Call notes the one that this thread is in. The result may be asked on any thread until that call returns.
	Call() func() deadlock.Rank
	Name(identity uint64) string
	Stalled(state deadlock.Rank, waited time.Duration)
}

// Engine is another engine, watched.
type Engine struct {
	engine.Engine
	reporter Reporter
	limit    time.Duration

	mu      sync.Mutex
	blocked map[*wait]bool
	// polling is a loop of tests or probes since the last call that completed anything. Its own thread reports it.
	polling *wait
}

type wait struct {
	since time.Time
	// due doubles with each report.
	due   time.Duration
	state func() deadlock.Rank
}

// New starts to watch, for as long as the process lasts.
func New(inner engine.Engine, limit time.Duration, reporter Reporter) *Engine {
	e := &Engine{Engine: inner, reporter: reporter, limit: limit, blocked: map[*wait]bool{}}
	go func() {
		for range time.Tick(min(limit/2, time.Second)) {
			e.mu.Lock()
			for w := range e.blocked {
				e.report(w)
			}
			e.mu.Unlock()
		}
	}()
	return e
}

func (e *Engine) report(w *wait) {
	if waited := time.Since(w.since); waited >= w.due {
		w.due = 2 * waited
		e.reporter.Stalled(w.state(), waited)
	}
}

func (e *Engine) stateOf(what deadlock.Rank) func() deadlock.Rank {
	call := e.reporter.Call()
	return func() deadlock.Rank {
		own := call()
		what.Call, what.Frames = own.Call, own.Frames
		return what
	}
}

// block returns the function that ends the wait.
func (e *Engine) block(what deadlock.Rank) func() {
	w := &wait{time.Now(), e.limit, e.stateOf(what)}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.blocked[w], e.polling = true, nil
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.blocked, w)
	}
}

// poll passes on whether a look has found what it wanted.
func (e *Engine) poll(found bool, what func() deadlock.Rank) bool {
	if found {
		return true
	}
	if e.polling == nil {
		e.polling = &wait{since: time.Now(), due: e.limit}
	}
	e.polling.state = func() deadlock.Rank { return e.stateOf(what())() }
	e.report(e.polling)
	return false
}

func (e *Engine) World() engine.Comm { return e.Watch(e.Engine.World()) }
func (e *Engine) Self() engine.Comm  { return e.Watch(e.Engine.Self()) }

func (e *Engine) Finalize(leftovers engine.Leftovers) error {
	defer e.block(deadlock.Rank{})()
	return e.Engine.Finalize(leftovers)
}
