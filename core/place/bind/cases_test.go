package bind_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/jobfile"
)

// expectation is what a case says of its plan. What it leaves out is not checked.
type expectation struct {
	Refused           []string
	Warns             string
	GPUs              []*string
	GPULists          [][]string `json:"gpu_lists"`
	Load              map[string]int
	NICs              []string
	Mask              string
	LocalRanks        []int      `json:"local_ranks"`
	CPUsWithin        cpuset.Set `json:"cpus_within"`
	DisjointCPUs      bool       `json:"disjoint_cpus"`
	DeviceIsLocalRank bool       `json:"device_is_local_rank"`
	Near              bool
}

// The cases are situations that users meet. They are also the stored descriptions of version 1, which must always open.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cases/*.json")
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { runCase(t, path) })
	}
}

func runCase(t *testing.T, path string) {
	var c struct {
		Story  string
		Early  bool
		Job    json.RawMessage
		Expect expectation
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&c))
	t.Log(c.Story)
	job, err := jobfile.Read(bytes.NewReader(c.Job))
	require.NoError(t, err)
	place := bind.Place
	if c.Early {
		place = bind.PlaceEarly
	}
	plan, err := place(job)
	if c.Expect.Refused != nil {
		require.Error(t, err)
		for _, word := range c.Expect.Refused {
			assert.Contains(t, strings.ToLower(err.Error()), strings.ToLower(word))
		}
		return
	}
	require.NoError(t, err)
	c.Expect.checkPlan(t, plan)
}

func (e *expectation) checkPlan(t *testing.T, plan *bind.Plan) {
	var used cpuset.Set
	load := map[string]int{}
	for rank := range plan.Ranks {
		at := &plan.Ranks[rank]
		e.checkRank(t, rank, at)
		assert.False(t, e.DisjointCPUs && used.Overlaps(at.CPUs))
		used = cpuset.Union(used, at.CPUs)
		load[at.UUID()]++
	}
	if e.Load != nil {
		assert.Equal(t, e.Load, load)
	}
	assert.Contains(t, strings.ToLower(strings.Join(plan.Warnings, " ")), strings.ToLower(e.Warns))
}

func (e *expectation) checkRank(t *testing.T, rank int, at *bind.Placement) {
	assert.NotEmpty(t, at.CPUs)
	if e.GPUs != nil {
		assert.Equal(t, *cmp.Or(e.GPUs[rank], new("")), at.UUID())
	}
	if e.GPULists != nil {
		assert.Equal(t, e.GPULists[rank], at.Assignment().UUIDs)
	}
	if e.NICs != nil {
		assert.Equal(t, e.NICs[rank], at.NIC.Name)
	}
	if e.Mask != "" {
		assert.Equal(t, at.UUID(), at.Variables()[e.Mask])
	}
	if e.LocalRanks != nil {
		assert.Equal(t, e.LocalRanks[rank], at.LocalRank)
	}
	if e.DeviceIsLocalRank {
		assert.Equal(t, at.UUID(), strings.Split(at.Variables()[gpu.CUDAMask], ",")[at.LocalRank])
	}
	if e.Near {
		assert.Empty(t, at.CPUs.Without(at.Node.NUMA[at.Units[0].NUMA]))
	}
	if e.CPUsWithin != nil {
		assert.Empty(t, at.CPUs.Without(e.CPUsWithin))
	}
}
