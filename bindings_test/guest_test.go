package bindings_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func guest(t *testing.T) string { return program(t, "guest.c", "-lm", "-frounding-math") }

func TestHostIsLeftAsItWas(t *testing.T) {
	for _, scenario := range []string{"state", "early-fault-handler", "late-fault-handler", "floats", "threads", "nested", "old-calls", "wake-ups"} {
		assert.Equal(t, "undisturbed\nundisturbed\n", ranks(2, guest(t), scenario).succeeds(t), scenario)
	}
}

func TestHandlersWithLargeFramesSurviveSignalsInsideCalls(t *testing.T) {
	for _, installed := range []string{"early-handler", "signal", "sigaction", "bsd_signal", "sigset", "sysv_signal", "small-signal-stack"} {
		assert.Equal(t, "undisturbed\nundisturbed\n", ranks(2, guest(t), installed).succeeds(t), installed)
	}
	assert.Equal(t, "undisturbed\nundisturbed\n", ranks(2, program(t, "handler.f90", "-std=gnu", "-frecursive", "-J"+scratch)).succeeds(t))
}

func TestLibrarysThreadsStayOnTheHostsCPUs(t *testing.T) {
	command{guest(t), "affinity"}.succeeds(t)
}

func TestWarningToABrokenPipeGoesToTheHostsHandler(t *testing.T) {
	command{guest(t), "broken-pipe"}.succeeds(t)
}

func TestOnlyGosMonitorIsMadeDrowsy(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("reading another thread's timer slack needs root")
	}
	command{guest(t), "monitor"}.succeeds(t)
}

func TestHostsSetenvIsSeen(t *testing.T) {
	command{guest(t), "setenv"}.fails(t, `RYK_SURPLUS is "sideways"`)
}

func TestForkedChildIsToldWhy(t *testing.T) {
	r := command{guest(t), "fork"}.run(t)
	assert.Zero(t, r.status)
	assert.Contains(t, r.stderr, "does not survive fork")
}

func TestLimits(t *testing.T) {
	under := func(limit string) command {
		return command{"sh", "-c", "ulimit " + limit + `; exec "$0" none`, guest(t)}
	}
	under("-s 100000000").succeeds(t)
	under("-v 3000000").succeeds(t)
	under("-v 1000000").fails(t, "ulimit -v")
	under("-f 100").fails(t, "ulimit -f")
	command{"GOGC=1", "GODEBUG=gctrace=1", "GOMAXPROCS=x"}.with(under("-f 100000")...).succeeds(t)
}

func TestFortranKeepsItsBacktraceAndOutput(t *testing.T) {
	backtrace, log := program(t, "backtrace.f90", "-ffpe-trap=zero"), t.TempDir()+"/log"
	assert.Regexp(t, `(?s)SIGSEGV.*backtrace\.f90:10`, command{backtrace, "crash"}.run(t).stderr)
	assert.Regexp(t, `(?s)SIGFPE.*backtrace\.f90:13`, command{backtrace, "divide"}.run(t).stderr)

	// gfortran buffers output to a file.
	command{"sh", "-c", `"$0" error >"$1"`, backtrace, log}.fails(t, "comm is RYK_COMM_NULL")
	written, _ := os.ReadFile(log)
	assert.Equal(t, "written before\n", string(written))
	command{backtrace, "in-print"}.fails(t, "dev_type is 77")
}

func TestCrashInCIsTheProgramsOwn(t *testing.T) {
	crashes := program(t, "crashes.c")
	for _, scenario := range []string{"own-code", "callback", "query"} {
		assert.Equal(t, 139, ranks(1, crashes, scenario).fails(t, "killed by signal 11").status, scenario)
	}
	assert.Equal(t, 134, ranks(1, crashes, "abort").run(t).status)
	command{crashes, "value-as-output"}.fails(t, "ryk_comm_rank: an argument points to memory that cannot be used")
	beside := linkedWith(t, "mpicc.openmpi", "../crashes.c")
	assert.Regexp(t, `(?s)Segmentation fault.*/program\(\+0x.*__libc_start_main`, under("openmpi", 2, beside, "own-code").run(t).stderr)
}

func TestCallsStepUnderADebuggerThatStopsEveryOtherThread(t *testing.T) {
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); len(scope) > 0 && scope[0] > '1' {
		t.Skip("this machine does not let gdb trace its child")
	}
	script := t.TempDir() + "/script"
	steps := "break steps\nrun\nset scheduler-locking on\n" + strings.Repeat("next\n", 300) + "print total > 50\nset scheduler-locking off\ncontinue\nbacktrace\n"
	require.NoError(t, os.WriteFile(script, []byte(steps), 0o644))
	output := command{"gdb", "-nx", "-q", "-batch", "-x", script, "--args", program(t, "crashes.c"), "own-code"}.succeeds(t)
	assert.Regexp(t, `(?s)\$1 = 1\n.*SIGSEGV.*#0 .*crash .*#1 .*main `, output)
}

func TestHandlerThatInterruptsACallMayOnlyAbort(t *testing.T) {
	crashes := program(t, "crashes.c")
	for range 5 {
		r := ranks(2, crashes, "handler-aborts").run(t)
		assert.Equal(t, 14, r.status)
		assert.Regexp(t, `^rankyoke: ryk_abort was called on rank \d of 2 with code 14\n$`, r.stderr)
		command{crashes, "handler-calls"}.fails(t, "the call comes from a signal handler")
	}
}
