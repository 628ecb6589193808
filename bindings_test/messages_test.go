package bindings_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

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
		{scenario: "huge", ranks: 2, flag: "--single-copy=auto"},
		{scenario: "huge", ranks: 2, flag: "--single-copy=off"},
		{scenario: "forbidden-copy", ranks: 2},
		{scenario: "forbidden-write", ranks: 3},
		{scenario: "large-gather", ranks: 4},
		{scenario: "sleeping-root", ranks: 4},
		{scenario: "flood", ranks: 3},
		{scenario: "progress", ranks: 2},
		{scenario: "many-receives", ranks: 2},
		{scenario: "many-messages", ranks: 2},
		{scenario: "communicators", ranks: 3},
		{scenario: "allocated", ranks: 3},
		{scenario: "sleep", ranks: 2},
		{scenario: "sleep", ranks: 6},
		{scenario: "wide", ranks: 1024},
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
