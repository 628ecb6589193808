// Package record takes a process's spans, from its threads, streams and queues, and puts them on one clock in the job's
// trace.
//
//	recorder.go  the Recorder, and spans on the host
//	devices.go   collects the spans whose times a device still owes
//	cuda.go      spans on CUDA streams and OpenACC queues
//	opencl.go    spans from OpenCL events
//	gate.go      the start gate
//	process.go   the clock, the thread, and finishing at exit
package record

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/trace"
)

const (
	// maxDepth is far more nesting than a program means to have.
	maxDepth = 1000
	// pollGap is the longest pause within what is recorded as one run of polling.
	pollGap = 2 * time.Microsecond
)

// Recorder may be used by any thread. Locks are taken in the order devices, gate, mu.
type Recorder struct {
	Path string
	clock
	program Program
	devices devices
	gate    gate

	mu      sync.Mutex
	rank    trace.Rank
	writer  *trace.Writer
	threads map[uintptr]*thread
	// onHost are the OpenACC queues whose work the host does as it is submitted.
	onHost    map[hostQueue]*track
	warned    map[string]bool
	callNames map[string]string
}

type track struct {
	trace.Track
	open []trace.Span
}

type thread struct {
	track
	// polling is the thread's latest span, if that is a poll.
	polling struct {
		name  string
		span  trace.Span
		until time.Duration
		calls int
	}
}

type hostQueue struct {
	thread uintptr
	async  int
}

// Program is the process that is recorded.
type Program struct {
	Rank, Size int
	Warn       func(warning string)
	// Named gives a call the name by which the program knows it.
	Named func(call string) string
}

// Start opens the job's trace.
func Start(path string, program Program) (*Recorder, error) {
	node, _ := os.Hostname()
	launcher := ""
	if program.Size > 1 {
		launcher = parentProcess(node)
	}
	file, err := trace.Open(path, launcher)
	if err != nil {
		return nil, err
	}
	r := &Recorder{
		Path:      path,
		clock:     newClock(file.Origin),
		program:   program,
		rank:      trace.Rank{Rank: program.Rank, Size: program.Size, Node: node},
		threads:   map[uintptr]*thread{},
		onHost:    map[hostQueue]*track{},
		warned:    map[string]bool{},
		callNames: map[string]string{},
	}
	r.writer, err = trace.NewWriter(file, r.rank, func(err error) {
		program.Warn(fmt.Sprintf("rank %d adds no more to the trace %q: %v", r.rank.Rank, path, err))
	})
	if err != nil {
		file.Close()
		return nil, err
	}
	finishAtExit()
	return r, nil
}

// Identify corrects what the launcher's variables said, once the engine knows.
func (r *Recorder) Identify(rank, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if rank != r.rank.Rank {
		r.writer.Settle(trace.Finished)
		r.rank.Rank, r.rank.Size = rank, size
		r.writer.Announce(r.rank)
		for key, old := range r.threads {
			renamed := r.writer.NewTrack("thread", r.tick)
			r.threads[key] = &thread{track: track{Track: renamed, open: old.open}}
		}
	}
}

func (r *Recorder) thread() *thread {
	key := thisThread()
	t := r.threads[key]
	if t == nil {
		t = &thread{}
		t.Track = r.writer.NewTrack(fmt.Sprintf("thread %d", len(r.threads)), r.tick)
		r.threads[key] = t
	}
	return t
}

// Call is one of the library's calls, under way.
type Call struct {
	recorder *Recorder
	poller   *thread
	span     trace.Span
}

// BeginCall starts the span of a call. A loop that polls millions of times a second gets one span in all.
func (r *Recorder) BeginCall(call string, kind trace.Category) Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	name, known := r.callNames[call]
	if !known {
		name = r.program.Named(call)
		r.callNames[call] = name
	}
	t := r.thread()
	polling := &t.polling
	if kind != trace.Poll {
		polling.name = ""
		span := r.writer.Begin(t.Track, kind, name, r.now)
		return Call{recorder: r, span: span}
	}
	if polling.name != name || r.now()-polling.until > max(pollGap, r.tick) {
		polling.name = name
		polling.calls = 0
		polling.span = r.writer.Begin(t.Track, kind, name, r.now)
	}
	polling.calls++
	return Call{recorder: r, poller: t, span: polling.span}
}

// End ends the call's span, and does nothing for the zero Call.
func (c Call) End() {
	r := c.recorder
	if r == nil {
		return
	}
	end := r.now()
	calls := 1
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.poller != nil && c.poller.polling.span == c.span {
		c.poller.polling.until = end
		calls = c.poller.polling.calls
	}
	r.writer.End(c.span, end, calls)
}

// Begin starts a span on this thread.
func (r *Recorder) Begin(name string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.thread()
	t.polling.name = ""
	return r.begin(&t.track, trace.Host, name, r.now)
}

// End ends this thread's latest span.
func (r *Recorder) End() error {
	end := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.thread()
	t.polling.name = ""
	if len(t.open) == 0 {
		return noneOpen("this thread")
	}
	r.end(&t.track, end)
	return nil
}

// BeginOnHost starts a span on an OpenACC queue that no device serves.
func (r *Recorder) BeginOnHost(name string, async int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := hostQueue{thread: thisThread(), async: async}
	if r.onHost[key] == nil {
		runner := r.thread()
		queue := r.writer.NewTrackOn(runner.Track, queueName(async)+", on the host", r.tick)
		r.onHost[key] = &track{Track: queue}
	}
	return r.begin(r.onHost[key], trace.OpenACC, name, r.now)
}

// EndOnHost ends such a queue's latest span.
func (r *Recorder) EndOnHost(async int) error {
	end := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.onHost[hostQueue{thread: thisThread(), async: async}]
	if t == nil || len(t.open) == 0 {
		return noneOpen(queueName(async))
	}
	r.end(t, end)
	return nil
}

func queueName(async int) string {
	switch async {
	case -1:
		return "OpenACC default queue"
	case -2:
		return "OpenACC synchronous queue"
	}
	return fmt.Sprintf("OpenACC queue %d", async)
}

func (r *Recorder) begin(t *track, kind trace.Category, name string, when func() time.Duration) error {
	if len(t.open) >= maxDepth {
		return tooDeep(name)
	}
	span := r.writer.Begin(t.Track, kind, name, when)
	t.open = append(t.open, span)
	return nil
}

func (r *Recorder) end(t *track, end time.Duration) {
	last := len(t.open) - 1
	r.writer.End(t.open[last], end, 1)
	t.open = t.open[:last]
}

func (r *Recorder) newTrack(name string, tick time.Duration) trace.Track {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writer.NewTrack(name, tick)
}

func tooDeep(name string) error {
	return fault.New(abi.ErrOther, "the span %.80q begins inside %d that have not ended", name, maxDepth).
		Fix("end each span, on every path")
}

func noneOpen(where string) error {
	return fault.New(abi.ErrOther, "no span has begun on %s", where).
		Fix("end each span once, where it began, and begin it after ryk_trace_start")
}

// warn tells the user now, and whoever reads the trace later. It does so once for each kind of trouble.
func (r *Recorder) warn(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.warned[format] {
		r.warned[format] = true
		text := fmt.Sprintf(format, args...)
		r.writer.Note(text, r.now())
		r.program.Warn(fmt.Sprintf("on rank %d, %s", r.rank.Rank, text))
	}
}

// Finish waits for the spans on devices and completes the file. Recording may go on afterwards.
func (r *Recorder) Finish() {
	wasClosed := r.gate.open()
	if wasClosed {
		r.warn("the start gate was still closed when the trace ended; " +
			"call ryk_trace_gate_open once the work is submitted")
	}
	r.drain()
	r.settle(trace.Finished)
}

// Resume says that the rank is at work again.
func (r *Recorder) Resume() { r.settle(trace.Running) }

func (r *Recorder) settle(state trace.State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writer.Settle(state)
}

// Fail keeps what can be had without waiting, and the report with which the rank ends.
func (r *Recorder) Fail(report string) {
	r.gate.open()
	if r.devices.TryLock() {
		r.collect()
		r.devices.Unlock()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	first, _, _ := strings.Cut(strings.TrimPrefix(report, "rankyoke: "), "\n")
	r.writer.Note(first, r.now())
	r.writer.Settle(trace.Failed)
}

// Close gives up the file, after Finish.
func (r *Recorder) Close() {
	r.devices.Lock()
	defer r.devices.Unlock()
	for _, gpu := range r.devices.gpus {
		gpu.Close()
	}
	r.devices.gpus = nil
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writer.Close()
}
