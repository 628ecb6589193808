package bindings_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func guest(t *testing.T) string { return program(t, "guest.c", "-lm", "-frounding-math") }

func TestHostIsLeftAsItWas(t *testing.T) {
	for _, scenario := range []string{"state", "early-handler", "late-handler", "early-fault-handler", "late-fault-handler", "floats", "threads"} {
		assert.Equal(t, "undisturbed\nundisturbed\n", ranks(2, guest(t), scenario).succeeds(t), scenario)
	}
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
	backtrace, log := program(t, "backtrace.f90"), t.TempDir()+"/log"
	assert.Regexp(t, `(?s)SIGSEGV.*backtrace\.f90:10`, command{backtrace, "crash"}.run(t).stderr)

	// gfortran buffers output to a file.
	command{"sh", "-c", `"$0" error >"$1"`, backtrace, log}.fails(t, "comm is RYK_COMM_NULL")
	written, _ := os.ReadFile(log)
	assert.Equal(t, "written before\n", string(written))
	command{backtrace, "in-print"}.fails(t, "dev_type is 77")
}
