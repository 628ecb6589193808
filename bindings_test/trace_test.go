package bindings_test

import (
	"bufio"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// traceFile is where one test's trace goes.
type traceFile string

func newTrace(t *testing.T) traceFile { return traceFile(t.TempDir() + "/run.json") }

func (f traceFile) on(words ...string) command {
	return command{"RYK_TRACE=" + string(f)}.with(words...)
}

func (f traceFile) report(t *testing.T, flags ...string) string {
	t.Helper()
	return command{rankyoke, "trace", string(f)}.with(flags...).succeeds(t)
}

type traceEvent struct {
	Ph, Name, Cat string
	Pid, Tid      int
	Ts, Dur       float64
}

// spans reads the file as any JSON parser would, and gives the finished spans by name, in order of time.
func (f traceFile) spans(t *testing.T) map[string][]traceEvent {
	t.Helper()
	text, err := os.ReadFile(string(f))
	require.NoError(t, err)
	var file struct{ TraceEvents []traceEvent }
	require.NoError(t, json.Unmarshal(text, &file))
	slices.SortStableFunc(file.TraceEvents, func(a, b traceEvent) int { return int(1000 * (a.Ts - b.Ts)) })
	spans := map[string][]traceEvent{}
	for _, e := range file.TraceEvents {
		if e.Ph == "X" {
			spans[e.Name] = append(spans[e.Name], e)
		}
	}
	return spans
}

func (f traceFile) counts(t *testing.T) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for name, spans := range f.spans(t) {
		counts[name] = len(spans)
	}
	return counts
}

func tracer(t *testing.T) string { return program(t, "trace.c", "-pthread") }

func TestHostSpansNestOnEachThread(t *testing.T) {
	f := newTrace(t)
	f.on(tracer(t), "threads").succeeds(t)
	assert.Equal(t, map[string]int{"outer": 4, "inner": 4000}, f.counts(t))
	report := f.report(t)
	assert.Contains(t, report, "Peak concurrency: 4, counting threads")
	assert.Regexp(t, `inner +host +4000 .* \* \d+ too short`, report)
	assert.NotContains(t, report, "warning")
}

func TestTraceStartsAndStops(t *testing.T) {
	first, second, set := newTrace(t), newTrace(t), newTrace(t)
	for range 2 {
		command{tracer(t), "start", string(first), string(second)}.succeeds(t)
		assert.Equal(t, map[string]int{"first": 1, "again": 1}, first.counts(t))
		assert.Equal(t, map[string]int{"second": 1}, second.counts(t))
	}
	unused := newTrace(t)
	set.on(tracer(t), "start", string(unused), string(unused)).succeeds(t)
	assert.Len(t, set.counts(t), 5, "the setting records the whole run")
	assert.NoFileExists(t, string(unused))
	for _, run := range []command{{tracer(t), "option", string(set)}, set.on(tracer(t), "fork")} {
		run.succeeds(t)
		assert.Equal(t, map[string]int{"one": 1}, set.counts(t))
	}
	for _, scenario := range []string{"unbegun", "gate-open", "no-gpu"} {
		assert.Equal(t, "correct\n", command{tracer(t), scenario}.succeeds(t), "with no trace, a mistake is harmless")
	}
}

func TestSpanNamesStayText(t *testing.T) {
	f := newTrace(t)
	names := []string{`say "hi" \ </text><script>&`, "line\nbreak\x1b[2J", "Größe 温度", ""}
	f.on(tracer(t), "names", "bad \xff byte", strings.Repeat("long", 1000)).with(names...).succeeds(t)
	for _, name := range append(names, "bad \ufffd byte", strings.Repeat("long", 250)) {
		assert.Contains(t, f.spans(t), name)
	}
	folder := filepath.Dir(string(f))
	for picture, flags := range map[string][]string{
		"run.svg": {"--svg"},
		"a.svg":   {"--svg", folder + "/a.svg"},
		"b":       {"--svg=" + folder + "/b"},
	} {
		assert.Contains(t, f.report(t, flags...), "line?break?[2J")
		text, err := os.ReadFile(folder + "/" + picture)
		require.NoError(t, err)
		var svg struct {
			Text []string `xml:"text"`
		}
		require.NoError(t, xml.Unmarshal(text, &svg))
		assert.Contains(t, svg.Text, "Größe 温度")
		assert.NotContains(t, string(text), "<script")
	}
	command{rankyoke, "trace", string(f), "--svg=" + string(f)}.fails(t, "would replace the trace")
	command{rankyoke, "trace", string(f), "--only", "("}.fails(t, "--only")
	command{rankyoke, "trace", folder + "/a.svg"}.fails(t, "does not start with a JSON object")
}

func checkRing(t *testing.T, f traceFile, nodes string) {
	t.Helper()
	counts := map[string]int{
		"ryk_init": 3, "ryk_barrier": 3, "compute": 3, "ryk_send": 600, "ryk_recv": 600,
		"ryk_finalize": 3, "after finalize": 3,
	}
	require.Equal(t, counts, f.counts(t))
	spans := f.spans(t)
	of := func(name string, rank int) []traceEvent {
		return slices.DeleteFunc(slices.Clone(spans[name]), func(e traceEvent) bool { return e.Pid != rank })
	}
	for rank := range 3 {
		received := of("ryk_recv", (rank+1)%3)
		for lap, sent := range of("ryk_send", rank) {
			require.Less(t, sent.Ts, received[lap].Ts+received[lap].Dur,
				"on one clock, a message arrives after it is sent")
		}
	}
	report := f.report(t)
	assert.Contains(t, report, "from 3 ranks on "+nodes)
	assert.Regexp(t, `(?m)^ +1  \S+ .*%  ryk_recv$`, report)
	assert.NotContains(t, report, "warning")
}

func TestEveryRanksCallsGoIntoOneFile(t *testing.T) {
	f := newTrace(t)
	ring := []string{tracer(t), "mpi", "ring"}
	// The name is relative to the launcher's folder, and each job replaces the last one's file.
	command{"env", "-C", filepath.Dir(string(f))}.
		with(ranks(3, "--trace", "run.json", "env", "-C", "/")...).with(ring...).succeeds(t)
	checkRing(t, f, "1 node")
	for _, peer := range peers {
		f.on(under(peer, 3, ring...)...).succeeds(t)
		checkRing(t, f, "1 node")
		under(peer, 3, linkedWith(t, "mpicc."+peer, "trace_beside.c"), string(f)).succeeds(t)
		assert.Equal(t, map[string]int{"barrier": 3}, f.counts(t))
	}
	unchanged := compiled(t, command{wrapper("mpifort")}, "../../../examples/fortran/ring.f90")
	f.on(ranks(2, unchanged)...).succeeds(t)
	assert.Equal(t, 2, f.counts(t)["MPI_Finalize"], "with no change to an MPI program")

	inTurn := []string{"sh", "-c", `sleep 0.$((3 * ${RYK_RANK:-$PMI_RANK})); exec "$0" one`, tracer(t)}
	for _, run := range []command{ranks(2, inTurn...), mpich(2).with(inTurn...)} {
		f.on(run...).succeeds(t)
		assert.Equal(t, map[string]int{"one": 2}, f.counts(t), "ranks that are never alive together")
	}
	f.on(ranks(3, "sh", "-c", `[ $RYK_RANK = 1 ] && unset RYK_TRACE; exec "$0" mpi ring`, tracer(t))...).succeeds(t)
	assert.Contains(t, f.report(t), "warning: the job had 3 ranks, and there is nothing from rank 1")
}

func TestTraceOfTwoNodes(t *testing.T) {
	if r := (command{"unshare", "--net", "--mount", "ip", "link", "add", "type", "veth"}).run(t); r.status != 0 {
		t.Skip("making nodes from namespaces needs the privilege to do so: " + r.stderr)
	}
	f := newTrace(t)
	onTwoNodes(t, "openmpi", 3, true).with("env").with(f.on(tracer(t), "mpi", "ring")...).succeeds(t)
	checkRing(t, f, "2 nodes")
}

func TestTraceOfAJobThatFails(t *testing.T) {
	f := newTrace(t)
	for _, run := range []command{ranks(2), under("mpich", 2)} {
		f.on(run...).with(tracer(t), "mpi", "fail", "error").fails(t, "dest is 7")
		assert.Contains(t, f.report(t), "warning: rank 1: error on rank 1 of 2 in ryk_send: dest is 7")
		assert.NotZero(t, f.on(run...).with(tracer(t), "mpi", "fail", "kill").run(t).status)
		assert.Equal(t, 2, f.counts(t)["before"])
		assert.Contains(t, f.report(t), "warning: ranks 0, 1 did not finish")
		assert.Contains(t, f.report(t), "warning: rank 0: ryk_recv never ended")
	}
	assert.Equal(t, 10, f.on(tracer(t), "mpi", "exit-in-handler").run(t).status)
	assert.Contains(t, f.report(t), "ryk_probe never ended")
}

func TestTraceIsBoundedAndLosesNothingSilently(t *testing.T) {
	f := newTrace(t)
	f.on(tracer(t), "many").succeeds(t)
	assert.Regexp(t, `tiny +host +300000 `, f.report(t, "--svg"))
	picture, err := os.Stat(strings.TrimSuffix(string(f), "json") + "svg")
	require.NoError(t, err)
	assert.Less(t, picture.Size(), int64(1<<20))

	f.on(tracer(t), "mpi", "poll").succeeds(t)
	assert.Regexp(t, `ryk_iprobe +poll +1000000 `, f.report(t))
	assert.Less(t, f.counts(t)["ryk_iprobe"], 500000, "most polls are merged")

	r := f.on("sh", "-c", `ulimit -f 200; exec "$0" many`, tracer(t)).run(t)
	assert.Zero(t, r.status)
	assert.Contains(t, r.stderr, "adds no more to the trace")
	assert.Positive(t, f.counts(t)["tiny"])
	assert.Contains(t, f.report(t), "warning: the file took no more from rank 0")

	r = f.on(tracer(t), "emptied").run(t)
	assert.Zero(t, r.status)
	assert.Contains(t, r.stderr, "something else has emptied it")
}

func TestTraceMisuse(t *testing.T) {
	folder := traceFile(t.TempDir())
	for _, path := range []traceFile{folder + "/missing/run.json", folder, "/dev/null"} {
		for _, run := range []command{{tracer(t), "one"}, ranks(2, tracer(t), "one"), {tracer(t), "mpi", "poll"}} {
			assert.Empty(t, path.on(run...).fails(t, "cannot write the trace to", string(path)).stdout)
		}
	}
	f := newTrace(t)
	for scenario, words := range map[string]string{
		"unbegun":     "no span has begun on this thread",
		"unended":     "inside 1000 that have not ended",
		"null":        "name is NULL",
		"bad-queue":   "async_arg is -5",
		"other-queue": "no span has begun on OpenACC queue 2",
		"gate-twice":  "closed already",
		"gate-open":   "is not closed",
		"no-gpu":      "sees none",
	} {
		f.on(tracer(t), scenario).fails(t, words)
	}

	holder := f.on(tracer(t), "hold").prepare(t)
	input, _ := holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	require.NoError(t, holder.Start())
	_, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	f.on(ranks(1, tracer(t), "one")...).fails(t, "another job is writing")
	f.on(tracer(t), "one").succeeds(t)
	require.NoError(t, input.Close())
	require.NoError(t, holder.Wait())
	assert.Contains(t, f.report(t), "warning: more than one process wrote as rank 0")
}

func TestOpenACCQueuesOnTheHostRunOneAtATime(t *testing.T) {
	f := newTrace(t)
	for _, source := range []string{"../../examples/c/queues.c", "../../examples/fortran/queues.f90"} {
		path := once(t, "trace/"+filepath.Base(source)+"-host", func(path string) command {
			return command{"gfortran", "-O1", "-fopenacc", "-foffload=disable", "programs/" + source, "-o", path}.
				with(pkgConfig(t)...)
		})
		f.on(path).succeeds(t)
		assert.Equal(t, "openacc", f.spans(t)["kernel 10"][0].Cat)
		assert.Contains(t, f.report(t), "none among 11 names\n\nPeak concurrency: 1, counting streams and queues")
	}
}

// onFakeStreams gives a machine whose driver has streams and events, and a program that is linked with it.
func onFakeStreams(t *testing.T, source string) command {
	var folder string
	for _, name := range []string{"libcuda.so.1", "libnvidia-ml.so.1"} {
		folder = filepath.Dir(once(t, "timeline/"+name, func(path string) command {
			return command{"gcc", "-O1", "-shared", "-fPIC", "-Wl,-Bsymbolic",
				"-DcuDevicePrimaryCtxReset_v2=reset_context", "fakes/driver.c", "fakes/timeline.c", "-o", path}.
				with(strict...)
		}))
	}
	linked := program(t, source, "-pthread", "-L"+folder, "-l:libcuda.so.1")
	return command{"LD_LIBRARY_PATH=" + folder, "FAKE_GPUS=4", "FAKE_STATE=" + t.TempDir(), linked}
}

// checkInside is for spans that truly lie within the host's.
func checkInside(t *testing.T, f traceFile) {
	t.Helper()
	const slack = 5 // microseconds, against the 200 that the fake GPU's clock gains
	spans := f.spans(t)
	require.Len(t, spans["inside"], 8)
	for i, inside := range spans["inside"] {
		round := spans["round"][i]
		assert.Greater(t, inside.Ts+slack, round.Ts)
		assert.Less(t, inside.Ts+inside.Dur-slack, round.Ts+round.Dur)
	}
}

func TestSpansOnCUDAStreams(t *testing.T) {
	f := newTrace(t)
	gpu := onFakeStreams(t, "trace_cuda.c")
	for _, streams := range []string{"10", "1"} {
		f.on(gpu...).with("gated", streams).succeeds(t)
		assert.Contains(t, f.report(t), "Peak concurrency: "+streams+", counting streams")
		assert.InDelta(t, 10000, f.spans(t)["k9"][1].Dur, 1)
	}
	f.on(gpu...).with("clock").succeeds(t)
	checkInside(t, f)
	for scenario, counts := range map[string]map[string]int{
		"shapes":     {"outer": 1, "legacy": 1, "per thread": 1, "other thread": 1, "destroyed": 1},
		"first-call": {"before any context": 1}, "many": {"tiny": 50000}, "openacc": {"queued": 4},
	} {
		assert.Equal(t, result{stdout: "correct\n"}, f.on(gpu...).with(scenario).run(t))
		assert.Equal(t, counts, f.counts(t))
	}
	f.on(gpu...).with("openacc").succeeds(t)
	assert.Contains(t, f.report(t), "Peak concurrency: 4,")
	f.on(gpu...).with("queue-number").fails(t, "stream is 7", "ryk_trace_acc_begin")
	f.on(gpu...).with("unbegun").fails(t, "no span has begun on stream")

	f.on(onFakeStreams(t, "trace.f90")...).succeeds(t)
	assert.Equal(t, map[string]int{"ryk_acc_init": 1, "on a stream": 1, "on the default": 1}, f.counts(t))
}

func TestTroubleOnAStreamIsToldAndNothingHangs(t *testing.T) {
	gpu := onFakeStreams(t, "trace_cuda.c")
	for _, c := range []struct {
		scenario, warning, kept string
		count                   int
	}{
		{scenario: "endless", warning: "lacks 1 span that a device had not finished", kept: "endless", count: 0},
		{scenario: "waits-behind-gate", warning: "gate opened by itself", kept: "held", count: 1},
		{scenario: "fills-queue", warning: "gate opened by itself", kept: "held", count: 5000},
		{scenario: "never-opened", warning: "gate was still closed", kept: "held", count: 1},
		{scenario: "reset", warning: "lacks 1 span whose CUDA context was destroyed", kept: "after reset", count: 1},
		{scenario: "capture", warning: "being captured", kept: "beside", count: 1},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			t.Parallel()
			f := newTrace(t)
			r := f.on(gpu...).with(c.scenario).run(t)
			require.Zero(t, r.status, r.stderr)
			assert.Contains(t, r.stderr, c.warning)
			assert.Contains(t, f.report(t), c.warning)
			assert.Equal(t, c.count, f.counts(t)[c.kept])
		})
	}
}

func TestSpansFromOpenCLEvents(t *testing.T) {
	f := newTrace(t)
	path := program(t, "trace_opencl.c", "-lOpenCL")
	run := func(scenario string, more ...string) command {
		return f.on("POCL_MAX_PTHREAD_COUNT=4", "POCL_PTHREAD_MIN_THREADS=4", path, scenario, "Portable").with(more...)
	}
	for queues, peak := range map[string]string{"10": "[2-4]", "1": "1"} {
		run("gated", queues).succeeds(t)
		assert.Regexp(t, "Peak concurrency: "+peak+", counting streams", f.report(t))
		spans := f.spans(t)
		assert.Greater(t, spans["k0"][0].Ts, spans["submit"][0].Ts+spans["submit"][0].Dur/2,
			"the gate holds the first kernel")
	}
	run("clock").succeeds(t)
	checkInside(t, f)

	run("out-of-order").succeeds(t)
	busyUntil := map[int]float64{}
	require.Len(t, f.spans(t)["any order"], 10)
	for _, span := range f.spans(t)["any order"] {
		assert.Greater(t, span.Ts+0.01, busyUntil[span.Tid], "spans on one track never cross")
		busyUntil[span.Tid] = span.Ts + span.Dur
	}
	assert.Contains(t, run("waits-behind-gate").run(t).stderr, "gate opened by itself")
	for scenario, words := range map[string]string{
		"no-profiling": "CL_QUEUE_PROFILING_ENABLE",
		"user-event":   "a user event",
		"null":         "not an OpenCL event",
		"open-gate":    "is not closed",
	} {
		run(scenario).fails(t, words)
	}
}
