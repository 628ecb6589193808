package bindings_test

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResidentThreadSurvivesCollectionsSignalsAndOtherThreads(t *testing.T) {
	resident := program(t, "resident.c", "-pthread")
	for _, scenario := range []string{"stress", "stress-with-threads"} {
		ranks(2, resident, scenario).succeeds(t)
	}
	for _, scenario := range []string{"collects-while-away", "threads-end", "forks"} {
		command{resident, scenario}.succeeds(t)
	}
	command{resident, "bad-buffer"}.fails(t, "in ryk_sendrecv: an argument points to memory that cannot be used")
}

// stepsOfCommonCalls gives, for each call, the function of each instruction that it runs in the library.
func stepsOfCommonCalls(t *testing.T, settings ...string) map[string][]string {
	if runtime.GOARCH != "amd64" {
		t.Skip("only an x86-64 processor lets a program step itself")
	}
	path := filepath.Join(prefix, "lib", "librankyoke.so.0")
	library, err := elf.Open(path)
	require.NoError(t, err)
	defer func() { _ = library.Close() }()
	symbols, err := library.Symbols()
	require.NoError(t, err)

	calls := map[string][]string{}
	output := command(settings).with(ranks(2, program(t, "stepped.c"))...).succeeds(t)
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		for _, field := range fields[1:] {
			address, err := strconv.ParseUint(field, 10, 64)
			require.NoError(t, err)
			function := "the procedure linkage table"
			holds := func(symbol elf.Symbol) bool { return address-symbol.Value < symbol.Size }
			if i := slices.IndexFunc(symbols, holds); i >= 0 {
				function = symbols[i].Name
			}
			calls[fields[0]] = append(calls[fields[0]], function)
		}
	}
	require.Contains(t, calls, "allreduce")
	return calls
}

// profile lists the functions in the order of their first steps, with the number of steps in each.
func profile(steps []string) string {
	var order []string
	counts := map[string]int{}
	for _, function := range steps {
		if counts[function] == 0 {
			order = append(order, function)
		}
		counts[function]++
	}
	var text strings.Builder
	for _, function := range order {
		fmt.Fprintf(&text, "%6d %s\n", counts[function], function)
	}
	return text.String()
}

// isCostly holds for what the runtime does for a crossing, a call to C, an allocation, a map or a deferred loop.
func isCostly(function string) bool {
	cheap := []string{"runtime.memmove", "runtime.memclr", "runtime.memequal", "runtime.ifaceeq"}
	isCheap := slices.ContainsFunc(cheap, func(start string) bool { return strings.HasPrefix(function, start) })
	inRuntime := strings.HasPrefix(function, "runtime.") || strings.HasPrefix(function, "internal/runtime/maps")
	return inRuntime && !isCheap
}

// Run with -v, this also shows where each call spends its instructions.
func TestCommonCallsNeedNothingOfGosRuntime(t *testing.T) {
	for call, steps := range stepsOfCommonCalls(t) {
		t.Logf("%s: %d instructions\n%s", call, len(steps), profile(steps))
		costly := slices.DeleteFunc(steps, func(function string) bool { return !isCostly(function) })
		assert.Empty(t, profile(costly), call)
	}
}

func TestCallsCrossIfAskedTo(t *testing.T) {
	for call, steps := range stepsOfCommonCalls(t, "RYK_DIRECT_CALLS=off") {
		assert.Contains(t, profile(steps), "runtime.cgocallbackg", call)
	}
}

// offsetsIn gives those of a struct's fields, from the debug information of a Go program.
func offsetsIn(t *testing.T, executable, name string) map[string]int64 {
	file, err := elf.Open(executable)
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	data, err := file.DWARF()
	require.NoError(t, err)
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		require.NoError(t, err)
		require.NotNil(t, entry, "no struct is called %s", name)
		if entry.Tag != dwarf.TagStructType || entry.Val(dwarf.AttrName) != name {
			continue
		}
		found, err := data.Type(entry.Offset)
		require.NoError(t, err)
		offsets := map[string]int64{}
		for _, field := range found.(*dwarf.StructType).Field {
			offsets[field.Name] = field.ByteOffset
		}
		return offsets
	}
}

func TestFrontKnowsTheLayoutOfAGoroutine(t *testing.T) {
	folder := t.TempDir()
	source := filepath.Join(folder, "main.go")
	executable := filepath.Join(folder, "main")
	require.NoError(t, os.WriteFile(source, []byte("package main\nfunc main() {}\n"), 0o644))
	// The tester's own environment has the cache and the toolchain that built this test.
	command(os.Environ()).with("go", "build", "-trimpath", "-o", executable, source).succeeds(t)
	g := offsetsIn(t, executable, "runtime.g")

	checks := "#include <stddef.h>\n#include \"../capi/go_runtime.h\"\n"
	for field, offset := range map[string]int64{
		"stack.low":          g["stack"] + offsetsIn(t, executable, "runtime.stack")["lo"],
		"stack.high":         g["stack"] + offsetsIn(t, executable, "runtime.stack")["hi"],
		"stack.guard":        g["stackguard0"],
		"stack.system_guard": g["stackguard1"],
		"saved_sp":           g["sched"] + offsetsIn(t, executable, "runtime.gobuf")["sp"],
		"asked_to_yield":     g["preempt"],
	} {
		checks += fmt.Sprintf("_Static_assert(offsetof(struct go_goroutine, %s) == %d, %[1]q);\n", field, offset)
	}
	r := command{"gcc", "-fsyntax-only", "-xc", "-"}.feed(t, checks)
	assert.Zero(t, r.status, r.stderr)
}
