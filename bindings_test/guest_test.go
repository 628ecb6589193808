package bindings_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func guest(t *testing.T) string { return program(t, "guest.c", "-lm", "-frounding-math", "-pthread") }

// undisturbed runs a program on two ranks, each of which must say so.
func undisturbed(t *testing.T, words ...string) {
	t.Helper()
	assert.Equal(t, "undisturbed\nundisturbed\n", ranks(2, words...).succeeds(t), words)
}

func TestHostIsLeftAsItWas(t *testing.T) {
	for _, scenario := range []string{"state", "floats", "threads", "nested", "wake-ups"} {
		undisturbed(t, guest(t), scenario)
	}
	assert.NotZero(t, command{guest(t), "a scenario that does not exist"}.run(t).status)
}

func TestHundredsOfThreadsComeInWithoutSpinning(t *testing.T) { undisturbed(t, guest(t), "crowd") }

func TestProcessEndsWithItsLastOwnThread(t *testing.T) {
	for _, scenario := range []string{"main-ends-last", "caller-ends-last", "stranger-ends-last"} {
		undisturbed(t, guest(t), scenario)
	}
}

func TestHandlersWithLargeFramesSurviveSignalsInsideCalls(t *testing.T) {
	handlers := program(t, "handlers.c", "programs/solver.c", "-rdynamic", "-ldl")
	for _, scenario := range []string{
		"early-handler", "signal", "sigaction", "bsd_signal", "sigset", "sysv_signal", "small-signal-stack",
		"old-calls", "early-fault-handler", "late-fault-handler",
	} {
		undisturbed(t, handlers, scenario)
	}
	undisturbed(t, program(t, "handler.f90", "-std=gnu", "-frecursive", "-J"+scratch))
}

func TestHandlersAreSafeHoweverTheLibraryIsLoaded(t *testing.T) {
	solver := once(t, "libsolver.so", func(path string) command {
		return command{"gcc", "-shared", "-fPIC", "programs/solver.c", "-o", path}.with(pkgConfig(t)...)
	})
	// The program that opens the solver has bound its own imports by then.
	opens := once(t, "handlers-open", func(path string) command {
		return command{"gcc", "programs/handlers.c", "-o", path, "-ldl", "-Wl,-z,now,-z,relro"}
	})
	links := once(t, "handlers-link", func(path string) command {
		return command{"gcc", "programs/handlers.c", "-o", path, "-ldl", "-Wl,--no-as-needed", solver}
	})
	for _, scenario := range []string{"signal", "sigaction", "dlsym", "small-signal-stack", "late-fault-handler"} {
		undisturbed(t, opens, scenario, solver)
		undisturbed(t, links, scenario, solver)
	}
}

func TestCrashIsBlamedOnAHandlerThatTheLibraryCouldNotSee(t *testing.T) {
	command{program(t, "crashes.c"), "unseen-handler"}.fails(t, "handler for signal 10", "with SA_ONSTACK")
}

func TestOnlyErrorHandlersMayLeaveByAnException(t *testing.T) {
	throws := compiled(t, command{wrapper("mpicxx")}.with(strict...), "throws.cc", "-pthread")
	for _, scenario := range []string{"handler-throws", "handler-jumps"} {
		assert.Equal(t, "50 errors\n50 errors\n", ranks(2, throws, scenario).succeeds(t), scenario)
	}
	assert.Equal(t, "0 errors\n", command{throws, "handler-forgives"}.succeeds(t))
	for scenario, words := range map[string]string{
		"operation-throws": "in MPI_Reduce_local: an exception was thrown",
		"attribute-throws": "in MPI_Comm_dup: an exception was thrown",
		"operation-exits":  "in MPI_Reduce_local: the thread has exited",
	} {
		assert.Empty(t, ranks(2, throws, scenario).fails(t, words).stdout)
	}
}

func TestNestedCallKeepsTheRoundingMode(t *testing.T) {
	flags := append(pkgConfig(t), "-lm", "-frounding-math")
	under("mpich", 1, compiled(t, command{"mpicc.mpich"}, "rounding.c", flags...)).succeeds(t)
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

// A runtime that read these would print a line for each package that it starts, or refuse to start.
func TestGosOwnVariablesAreIgnored(t *testing.T) {
	variables := command{"GODEBUG=inittrace=1,gctrace=1", "GOGC=1", "GOMEMLIMIT=nonsense"}
	assert.Equal(t, result{stdout: "undisturbed\n"}, variables.with(guest(t), "none").run(t))
}

func TestForkedChildIsToldWhy(t *testing.T) {
	r := command{guest(t), "fork"}.run(t)
	assert.Zero(t, r.status)
	assert.Contains(t, r.stderr, "does not survive fork")
}

func TestFortranKeepsItsBacktraceAndOutput(t *testing.T) {
	backtrace := program(t, "backtrace.f90", "-ffpe-trap=zero")
	assert.Regexp(t, `(?s)SIGSEGV.*backtrace\.f90:10`, command{backtrace, "crash"}.run(t).stderr)
	assert.Regexp(t, `(?s)SIGFPE.*backtrace\.f90:13`, command{backtrace, "divide"}.run(t).stderr)

	// gfortran buffers output to a file.
	log := t.TempDir() + "/log"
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

	beside := under("openmpi", 2, linkedWith(t, "mpicc.openmpi", "../crashes.c"), "own-code")
	assert.Regexp(t, `(?s)Segmentation fault.*/program\(\+0x.*__libc_start_main`, beside.run(t).stderr)
}

func TestCallsStepUnderADebuggerThatStopsEveryOtherThread(t *testing.T) {
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); len(scope) > 0 && scope[0] > '1' {
		t.Skip("this machine does not let gdb trace its child")
	}
	script := t.TempDir() + "/script"
	steps := "break steps\nrun\nset scheduler-locking on\n" + strings.Repeat("next\n", 400) +
		"print total > 50\nset scheduler-locking off\ncontinue\nbacktrace\n"
	require.NoError(t, os.WriteFile(script, []byte(steps), 0o644))
	gdb := command{"gdb", "-nx", "-q", "-batch", "-x", script, "--args", program(t, "crashes.c"), "own-code"}
	assert.Regexp(t, `(?s)\$1 = 1\n.*SIGSEGV.*#0 .*crash .*#1 .*main `, gdb.succeeds(t))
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
