package spec

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// theirHandle is a pointer in C. CUDA Fortran and the OpenCL bindings keep it in an integer.
	theirHandle = value(element{c: "intptr_t", goValue: "uintptr", scalar: "intptr_t", fortran: aint.fortran}).
			inC("void *%s")
	spanName = Param{Name: "name", Kind: textIn}
	stream   = Param{Name: "stream", Kind: theirHandle}
)

var traceCalls = []Call{
	{Name: "trace_start", Params: args(Param{Name: "file", Kind: textIn}),
		Doc: "Starts recording into a file that the ranks share, unless RYK_TRACE has. While nothing is " +
			"recorded, the other calls here do nothing."},
	{Name: "trace_stop",
		Doc: "Waits for the spans on devices, completes the file, and ends what ryk_trace_start began. " +
			"ryk_finalize and exit also complete it."},
	{Name: "trace_begin", Params: args(spanName),
		Doc: "Begins a span on this thread. Spans nest."},
	{Name: "trace_end",
		Doc: "Ends this thread's latest span."},
	{Name: "trace_cuda_begin", Params: args(spanName, stream),
		Doc: "Begins a span on a cudaStream_t or CUstream, after the work that it has now. The default stream " +
			"is 0."},
	{Name: "trace_cuda_end", Params: args(stream),
		Doc: "Ends the stream's latest span, after the work that it has now. It does not wait."},
	{Name: "trace_acc_begin", Params: args(spanName, async),
		Doc: "Begins a span on an OpenACC async queue, after the work that it has now."},
	{Name: "trace_acc_end", Params: args(async),
		Doc: "Ends the queue's latest span, after the work that it has now. It does not wait."},
	{Name: "trace_opencl_event", Params: args(spanName, Param{Name: "event", Kind: theirHandle}),
		Doc: "Records the command of a cl_event as a span. Its queue needs CL_QUEUE_PROFILING_ENABLE. The " +
			"event may be released at once."},
	{Name: "trace_opencl_hold", Params: args(Param{Name: "queue", Kind: theirHandle}),
		Doc: "Makes a cl_command_queue's later commands wait at the closed start gate."},
	{Name: "trace_gate_close",
		Doc: "Closes the start gate: each CUDA stream and OpenACC queue waits at its next span. After 2 s with " +
			"no new span it opens, with a warning."},
	{Name: "trace_gate_open",
		Doc: "Lets all the work at the start gate go."},
	{Name: "trace_finish", Only: Internal},
}

// These name the calls that wait though they are not collective, and those that ask whether something has happened.
// A large-count form goes with its call.
var (
	waitingCalls = regexp.MustCompile(`^(` + strings.Join([]string{
		`[sr]?send|m?recv|sendrecv(_replace)?`,
		`m?probe(_cancellable)?`,
		`wait(all|any|some)?`,
		`((comm|session)_)?(buffer_(detach|flush)|(detach|flush)_buffer)`,
		`win_(fence|start|complete|wait|(un)?lock(_all)?|flush(_local)?(_all)?)`,
	}, "|") + `)$`)
	pollingCalls = regexp.MustCompile(`^(test(all|any|some)?|request_get_status(_all|_any|_some)?|im?probe|` +
		`parrived|win_(test|sync))$`)
)

// Traced names the trace.Category of the call's span, or is empty if it gets none.
//
// Any call that returns a request is a plain call, so nonblocking, persistent and partitioned operations count as
// waiting only where they are completed. So are one-sided transfers, which wait in the window's synchronization.
func (c Call) Traced() string {
	name := strings.TrimSuffix(c.Name, LargeSuffix)
	returnsRequest := slices.ContainsFunc(c.Params, func(p Param) bool { return p.Name == newreq.Name })
	// Until these return, the launcher may still be starting the other ranks.
	starts := strings.HasPrefix(name, "init") || name == "session_init"
	switch {
	case strings.HasPrefix(name, "trace_"), name == "set_option", name == "check_items":
		return ""
	case pollingCalls.MatchString(name):
		return "Poll"
	case waitingCalls.MatchString(name), c.Collective && !returnsRequest && !starts:
		return "Wait"
	}
	return "Call"
}

var traceSections = []Section{
	{Title: "Tracing", Owner: Process, Prefix: Own, Calls: traceCalls},
}
