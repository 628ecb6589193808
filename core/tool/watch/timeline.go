package watch

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/tool/watch/record"
	"rankyoke/core/trace"
)

const (
	// pollGap is the longest pause within what is recorded as one run of polling.
	pollGap = 2 * time.Microsecond
	// clockTick is what reading the clock costs a rank.
	clockTick = 100 * time.Nanosecond
)

// tracer writes the spans of a node's ranks into the job's trace.
type tracer struct {
	path string
	file *trace.File
	// zero is the trace's origin on CLOCK_MONOTONIC.
	zero time.Duration
}

// timeline is one rank's part of the trace.
type timeline struct {
	// writer is made for the first span, because a program that traces itself leaves none here.
	writer  *trace.Writer
	failed  bool
	threads map[int]*thread
	names   map[int]string
}

type thread struct {
	track trace.Track
	// span is the latest, and name is that of its call if that is a poll.
	span  trace.Span
	name  int
	calls int
	until time.Duration
}

// drain writes the rank's new events. If the rank is over, it completes its timeline.
func (t *tracer) drain(r *rank) {
	// A rank's number is not known for certain until MPI_Init returns.
	if r.timeline == nil || !r.Initialized() && !r.over {
		return
	}
	r.Drain(func(e record.Event) { t.add(r, e) })
	if !r.over && r.Traced() {
		return
	}
	if w := r.timeline.writer; w != nil {
		w.Settle(finalState(r))
	}
	r.timeline = nil
}

func finalState(r *rank) trace.State {
	switch {
	case !r.Traced():
		return trace.Cut
	case r.Finalizing():
		return trace.Finished
	}
	return trace.Failed
}

// newTracer is nil if there is no trace. It opens the file before any of the node's ranks has left MPI_Init,
// because a node that came after all the others had gone would start the file afresh.
func newTracer(path string) *tracer {
	if path == "" {
		return nil
	}
	file, err := trace.Open(path, "")
	if err != nil {
		complain(fault.Report("warning", err))
		return nil
	}
	var steady unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &steady)
	zero := time.Duration(steady.Nano()) - time.Since(time.Unix(file.Origin, 0))
	return &tracer{path: path, file: file, zero: zero}
}

func (t *tracer) announce(r *rank) {
	number, size := r.Place()
	warn := func(err error) {
		complain(fault.Warnings(fmt.Sprintf("rank %d adds no more to the trace %q: %v", number, t.path, err)))
	}
	writer, err := trace.NewWriter(t.file, trace.Rank{Rank: number, Size: size, Node: hostName()}, warn)
	if err != nil {
		r.timeline.failed = true
		warn(err)
		return
	}
	*r.timeline = timeline{writer: writer, threads: map[int]*thread{}, names: map[int]string{}}
}

func (t *tracer) add(r *rank, e record.Event) {
	line := r.timeline
	if line.writer == nil && !line.failed {
		t.announce(r)
	}
	if line.writer == nil {
		return
	}
	on := line.threads[e.Thread]
	if on == nil {
		on = &thread{track: line.writer.NewTrack(fmt.Sprint("thread ", len(line.threads)), clockTick)}
		line.threads[e.Thread] = on
	}
	if _, known := line.names[e.Name]; !known {
		line.names[e.Name] = abi.InStandardNames(r.Name(e.Name))
	}
	e.Time -= t.zero
	line.add(on, e)
}

// add makes one span of a loop that polls millions of times a second.
func (line *timeline) add(on *thread, e record.Event) {
	switch {
	case e.Category == "":
		on.until = e.Time
		line.writer.End(on.span, e.Time, on.calls)
	case e.Category == trace.Poll && e.Name == on.name && e.Time-on.until <= pollGap:
		on.calls++
	default:
		on.span = line.writer.Begin(on.track, e.Category, line.names[e.Name], func() time.Duration { return e.Time })
		on.name = e.Name
		on.calls = 1
	}
}
