package bindings_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// forwarded leaves every window of several ranks to the site's MPI, as on several nodes.
var forwarded = command{"RYK_TWO_LEVELS=off"}

// windowResults runs the seeded program for one-sided communication.
func windowResults(t *testing.T, launch command, seed, rounds int) []string {
	folder := t.TempDir()
	launch.with(strconv.Itoa(seed), strconv.Itoa(rounds), folder).succeeds(t)
	return strings.Split(command{"sh", "-c", `cat "$0"/rank*`, folder}.succeeds(t), "\n")
}

func TestRandomWindowsGiveTheSameResultsAsMPICH(t *testing.T) {
	path := standard(t, "windows.c")
	oracle := compiled(t, command{"mpicc.mpich"}, "windows.c")
	// MPICH spins when the ranks outnumber the cores, so more ranks get fewer rounds.
	for n, rounds := range map[int]int{1: 40, 2: 60, 3: 6} {
		wanted := windowResults(t, mpich(n).with(oracle), n, rounds)
		launches := map[string]command{
			"through the kernel":  ranks(n, path),
			"through agents":      ranks(n, "--single-copy", "off", path),
			"on allocated blocks": command{"ALLOC_MEM=1"}.with(ranks(n, path)...),
			"within a node":       under("openmpi", n, path),
			"on MPICH":            forwarded.with(under("mpich", n, path)...),
		}
		for name, launch := range launches {
			t.Run(strconv.Itoa(n)+" "+name, func(t *testing.T) {
				requireSameLines(t, wanted, windowResults(t, launch, n, rounds))
			})
		}
	}
}

func TestRandomWindowsGiveTheSameResultsFromGPUMemory(t *testing.T) {
	const n, seed, rounds = 2, 7, 12
	path := standard(t, "windows.c")
	wanted := windowResults(t, ranks(n, path), seed, rounds)
	launches := map[string]command{
		"one GPU":     fakeMachine(t, "4").with("MEMORY=device").with(ranks(n, path)...),
		"mixed":       fakeMachine(t, "44").with("MEMORY=mixed").with(ranks(n, path)...),
		"without IPC": fakeMachine(t, "4").with("MEMORY=device", "RYK_IPC=off").with(ranks(n, path)...),
		"site": fakeMachine(t, "4").with("MEMORY=device", "HOST_WINDOWS=1").
			with(forwarded...).with(under("mpich", n, path)...),
		"site, one node": fakeMachine(t, "4").with("MEMORY=device").with(under("mpich", n, path)...),
	}
	for name, launch := range launches {
		t.Run(name, func(t *testing.T) {
			requireSameLines(t, wanted, windowResults(t, launch, seed, rounds))
			assert.Positive(t, launch.count(t, "copy"))
		})
	}
}

func TestWindowScenarios(t *testing.T) {
	path := standard(t, "one_sided.c")
	everywhere := []string{"contention", "shared", "attributes", "refusals", "much", "threads"}
	for _, scenario := range append(everywhere, "computing", "churn", "flushes", "one-variable") {
		ranks(1, path, scenario).succeeds(t)
		ranks(5, path, scenario).succeeds(t)
		ranks(3, "--single-copy", "off", path, scenario).succeeds(t)
	}
	for _, scenario := range everywhere {
		forwarded.with(under("mpich", 2, path, scenario)...).succeeds(t)
	}
	// Open MPI 4.1 cannot finish the seeded program, without us too, so it gets simpler scenarios.
	for _, scenario := range []string{"contention", "shared", "attributes", "refusals"} {
		forwarded.with("OMPI_MCA_osc=sm,pt2pt").with(under("openmpi", 2, path, scenario)...).succeeds(t)
	}
	under("openmpi", 3, path, "computing").succeeds(t)
}

func TestWindowsOnAllocatedBlocksAreMappedUpToALimit(t *testing.T) {
	assert.Equal(t, "4096 of 4200 parts are mapped\n4096 of 4200 parts are mapped\n",
		ranks(3, standard(t, "window_views.c")).succeeds(t))
}

func TestRepeatedFlushesAreTraced(t *testing.T) {
	f := newTrace(t)
	f.on(ranks(1, standard(t, "one_sided.c"), "flushes")...).succeeds(t)
	assert.Equal(t, 101, f.counts(t)["MPI_Win_flush_all"])
}

func TestWindowsFromFortran(t *testing.T) {
	compiler := command{wrapper("mpifort")}.with(strict...)
	for _, path := range []string{compiled(t, compiler, "windows.F90"), compiled(t, compiler, "windows.F90", "-DF08")} {
		assert.Equal(t, "correct\n", ranks(3, path).succeeds(t))
	}
}

func TestDeadlocksInWindowsAreExplained(t *testing.T) {
	path := standard(t, "one_sided.c")
	at := func(comment string) string { return marked(t, "one_sided.c", "// "+comment) }
	cases := map[string]func(*testing.T){}
	for scenario, words := range map[string][]string{
		"skipped-fence": {
			"ranks 0,2: in MPI_Win_fence" + at("fence"),
			`rank 1 did not call MPI_Win_fence on window "halo"`,
		},
		"no-post":       {"rank 0: in MPI_Put", "rank 1 did not call MPI_Win_post"},
		"no-start":      {"rank 0: in MPI_Win_wait", "rank 1 did not call MPI_Win_complete"},
		"crossed-locks": {"in MPI_Win_lock" + at("second lock"), "rank 1 did not give up the lock on rank 1's part"},
	} {
		cases[scenario] = func(t *testing.T) {
			ranks(3, path, scenario, "deadlock").fails(t, append(words, "deadlock")...)
		}
	}
	sideBySide(t, cases)
}

func TestMistakesInWindowsAreReported(t *testing.T) {
	path := standard(t, "one_sided.c")
	for scenario, words := range map[string]string{
		"past-the-end":         "at target_disp 13 need bytes 52 to 68, and rank 1's part of window 1 has 64",
		"negative":             "in MPI_Get: target_disp is -1",
		"huge":                 "target_disp is 4611686018427387904",
		"target-rank":          "target_rank is 2, but window 1 has 2 ranks",
		"truncated":            "the origin has 12 bytes (3 of MPI_INT), but the target holds 8",
		"types":                "the origin has 8 bytes as MPI_DOUBLE, and the target takes them as MPI_INT",
		"operand-types":        "origin_datatype is made of MPI_FLOAT, but target_datatype of MPI_INT",
		"no-op":                "op is MPI_NO_OP",
		"real-swap":            "MPI_DOUBLE, which cannot be compared",
		"request-in-fence":     "a transfer with a request needs a lock on rank 1",
		"attach":               "was made by MPI_Win_create, and its memory cannot change",
		"assert":               "which this call does not take",
		"unlock":               "in MPI_Win_unlock: this rank holds no lock on rank 1",
		"flush":                "in MPI_Win_flush_all: this rank holds no lock",
		"complete":             "has no epoch of MPI_Win_start open",
		"lock-type":            "lock_type is 0",
		"other-lock":           "target_rank is 1, but this rank holds no lock on that rank",
		"still-locked":         "in MPI_Win_free: this rank still holds the lock on rank 1",
		"unfinished":           "the transfers since the last fence on window 1 have not been completed",
		"no-epoch":             "the access to rank 1 of window 1 is outside any epoch",
		"flavors":              "rank 0 called MPI_Win_create, but rank 1 called MPI_Win_allocate",
		"too-large":            "asks for a window of 32 TiB",
		"dynamic-past-the-end": "on rank 1, and that rank has not attached all of it",
		"put-to-read-only":     "memory that can",
		"sum-to-read-only":     "memory that can",
		"get-to-read-only":     "memory that can",
		"dynamic-twice":        "which are attached to window 2 already",
		"dynamic-detach":       "where no memory is attached",
	} {
		ranks(2, path, scenario, "misuse").fails(t, words)
	}
	ranks(2, path, "past-the-end", "misuse").fails(t, marked(t, "one_sided.c", "// past the end"))
	assert.Empty(t, ranks(2, path, "no mistake", "misuse").run(t).stderr)
	assert.Contains(t, ranks(2, path, "never-completed", "misuse").run(t).stderr,
		"transfers on window 1 were never completed")
}
