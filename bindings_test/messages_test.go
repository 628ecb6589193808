package bindings_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRandomTrafficGivesTheSameResultsAsMPICH(t *testing.T) {
	oracle := once(t, "traffic-mpich", func(path string) command {
		return command{"mpicc.mpich", "-O1", "-Ioracle", "programs/traffic.c", "-o", path}
	})
	// MPICH spins, so it gets fewer rounds where the ranks outnumber the cores.
	for n, rounds := range map[int]string{1: "100", 2: "300", 3: "60", 5: "40"} {
		seed := strconv.Itoa(n)
		wanted := sortedLines(command{"UCX_TLS=sm,self", "mpirun.mpich", "-n", seed, oracle, seed, rounds}.succeeds(t))
		require.Greater(t, len(wanted), 100)
		for _, singleCopy := range []string{"auto", "off"} {
			got := ranks(n, "--single-copy", singleCopy, program(t, "traffic.c"), seed, rounds).succeeds(t)
			assert.Equal(t, wanted, sortedLines(got), "%d ranks, single copy %s", n, singleCopy)
		}
	}
}

func TestEveryTypeAndOperationCombinesInRankOrder(t *testing.T) {
	for _, n := range []int{2, 5} {
		assert.Equal(t, "789 reductions agree\n", ranks(n, program(t, "types.c")).succeeds(t))
	}
}

func TestFortranModule(t *testing.T) {
	for _, n := range []int{1, 3} {
		assert.Equal(t, "correct\n", ranks(n, program(t, "module.f90")).succeeds(t))
	}
}

func TestEngineAtItsLimits(t *testing.T) {
	for _, c := range []struct {
		scenario string
		ranks    int
		flag     string
	}{
		{"huge", 2, "--single-copy=auto"}, {"huge", 2, "--single-copy=off"}, {"forbidden-copy", 2, ""},
		{"sleeping-root", 4, ""}, {"flood", 3, ""}, {"progress", 2, ""}, {"many-requests", 2, ""},
		{"communicators", 3, ""}, {"sleep", 2, ""}, {"sleep", 6, ""}, {"wide", 1024, ""},
	} {
		t.Run(c.scenario+c.flag, func(t *testing.T) {
			run := ranks(c.ranks)
			if c.flag != "" {
				run = run.with(c.flag)
			}
			run = run.with("sh", "-c", `JOB_ADDRESS=$RYK_JOB exec "$0" "$1"`, program(t, "engine.c"), c.scenario)
			assert.Equal(t, fmt.Sprintf("%s held on %d\n", c.scenario, c.ranks), run.succeeds(t))
		})
	}
}
