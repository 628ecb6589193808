package spec

import (
	"slices"
	"strings"
)

var (
	// theirHandle is a pointer in C. CUDA Fortran and the OpenCL bindings keep it in an integer.
	theirHandle = value(element{c: "intptr_t", goValue: "uintptr", scalar: "intptr_t", fortran: aint.fortran}).inC("void *%s")
	spanName    = Param{"name", textIn}
	stream      = Param{"stream", theirHandle}
)

var traceCalls = []Call{
	{Name: "trace_start", Params: args(Param{"file", textIn}),
		Doc: "Starts recording into a file that the ranks share, unless RYK_TRACE has. While nothing is recorded, the other calls here do nothing."},
	{Name: "trace_stop",
		Doc: "Waits for the spans on devices, completes the file, and ends what ryk_trace_start began. ryk_finalize and exit also complete it."},
	{Name: "trace_begin", Params: args(spanName), Doc: "Begins a span on this thread. Spans nest."},
	{Name: "trace_end", Doc: "Ends this thread's latest span."},
	{Name: "trace_cuda_begin", Params: args(spanName, stream),
		Doc: "Begins a span on a cudaStream_t or CUstream, after the work that it has now. The default stream is 0."},
	{Name: "trace_cuda_end", Params: args(stream), Doc: "Ends the stream's latest span, after the work that it has now. It does not wait."},
	{Name: "trace_acc_begin", Params: args(spanName, async), Doc: "Begins a span on an OpenACC async queue, after the work that it has now."},
	{Name: "trace_acc_end", Params: args(async), Doc: "Ends the queue's latest span, after the work that it has now. It does not wait."},
	{Name: "trace_opencl_event", Params: args(spanName, Param{"event", theirHandle}),
		Doc: "Records the command of a cl_event as a span. Its queue needs CL_QUEUE_PROFILING_ENABLE. The event may be released at once."},
	{Name: "trace_opencl_hold", Params: args(Param{"queue", theirHandle}), Doc: "Makes a cl_command_queue's later commands wait at the closed start gate."},
	{Name: "trace_gate_close",
		Doc: "Closes the start gate: each CUDA stream and OpenACC queue waits at its next span. After 2 s with no new span it opens, with a warning."},
	{Name: "trace_gate_open", Doc: "Lets all the work at the start gate go."},
	{Name: "trace_finish", Only: Internal},
}

var (
	waitingCalls = strings.Fields(`send ssend rsend recv mrecv sendrecv sendrecv_replace buffer_detach
		probe mprobe probe_cancellable mprobe_cancellable wait waitall waitany waitsome`)
	pollingCalls = strings.Fields("test testall testany testsome request_get_status iprobe improbe")
)

// Traced names the trace.Category of the call's span, or is empty if it gets none.
func (c Call) Traced() string {
	returnsRequest := slices.ContainsFunc(c.Params, func(p Param) bool { return p.Name == newreq.Name })
	switch {
	case strings.HasPrefix(c.Name, "trace_"), c.Name == "set_option", c.Name == "check_items":
		return ""
	case slices.Contains(pollingCalls, c.Name):
		return "Poll"
	case slices.Contains(waitingCalls, c.Name), c.Collective && !returnsRequest && !strings.HasPrefix(c.Name, "init"):
		return "Wait"
	}
	return "Call"
}

var traceSections = []Section{
	{Title: "Tracing", Owner: Process, Prefix: Own, Calls: traceCalls},
}
