package bindings_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// limited takes the arguments of ulimit.
func limited(limit string, words ...string) command {
	return command{"sh", "-c", "ulimit " + limit + `; exec "$@"`, "sh"}.with(words...)
}

func TestLimitsThatLeaveRoomAreNoTrouble(t *testing.T) {
	for _, limit := range []string{"-s 100000000", "-v 3000000", "-f 100000"} {
		limited(limit, ranks(2, guest(t), "none")...).succeeds(t)
	}
}

func TestLimitThatStopsTheStartIsNamedOnce(t *testing.T) {
	for _, limit := range []string{"-v 500000", "-d 60000", "-f 100"} {
		remedy := "ulimit " + strings.Fields(limit)[0]
		limited(limit, guest(t), "none").fails(t, remedy)
		limited(limit, ranks(3, guest(t), "none")...).fails(t, remedy)
	}
	ranks(3, limited("-v 1000000", guest(t), "none")...).fails(t, "ulimit -v")
	limited("-n 20", ranks(16, "true")...).fails(t, "ulimit -n")
}

func TestRunningOutOfThreadsIsNamed(t *testing.T) {
	limits := program(t, "limits.c")
	command{limits, "threads"}.fails(t, "no more threads", "ulimit -u")
	command{limits, "threads"}.with(ranks(2, "true")...).fails(t, "no more threads", "ulimit -u")
}

func TestRunningOutOfMemoryIsNamedOnce(t *testing.T) {
	limits := program(t, "limits.c")
	ranks(2, limits, "data").fails(t, "ulimit -d")
	ranks(2, limits, "address-space").fails(t, "ulimit -v")
}

func TestRunningOutOfMappingsIsNamedOnce(t *testing.T) {
	setting, err := os.ReadFile("/proc/sys/vm/max_map_count")
	require.NoError(t, err)
	if most, _ := strconv.Atoi(strings.TrimSpace(string(setting))); most > 2<<20 {
		t.Skip("this machine allows more mappings than its memory holds, and lowering that needs privilege")
	}
	for _, scenario := range []string{"mappings-at-start", "mappings"} {
		ranks(2, program(t, "limits.c"), scenario).fails(t, "vm.max_map_count")
	}
}

func TestBuildRefusesAnUntestedGo(t *testing.T) {
	newer := filepath.Join(t.TempDir(), "go")
	require.NoError(t, os.WriteFile(newer, []byte("#!/bin/sh\necho go1.99.0\n"), 0o755))
	r := command{"cmake", "-DGO_EXECUTABLE=" + newer, "-DSOURCE_DIR=..", "-P", "../capi/cmake/check_go.cmake"}.run(t)
	assert.NotZero(t, r.status)
	assert.Regexp(t, `(?s)"go1\.99\.0".*GOTOOLCHAIN=go1\.\d+`, r.stderr)
}

// The runtime's table of signals is found by this text, so a library without it is like one from another Go.
func TestPatchThatCannotBeAppliedFailsLoudly(t *testing.T) {
	const firstSignal = "SIGNONE: no trap"
	library, err := os.ReadFile(filepath.Join(prefix, "lib", "librankyoke.so.0"))
	require.NoError(t, err)
	require.Contains(t, string(library), firstSignal)
	changed := filepath.Join(t.TempDir(), "librankyoke.so.0")
	other := strings.ReplaceAll(string(library), firstSignal, strings.ToUpper(firstSignal))
	require.NoError(t, os.WriteFile(changed, []byte(other), 0o755))
	command{"LD_PRELOAD=" + changed, guest(t), "none"}.fails(t, "was built wrongly", "the version of Go")
}
