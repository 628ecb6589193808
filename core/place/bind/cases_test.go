package bind

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/cpuset"
)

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
		Expect struct {
			Refused      []string
			GPUs         []*string
			LocalRanks   []int      `json:"local_ranks"`
			CPUsWithin   cpuset.Set `json:"cpus_within"`
			DisjointCPUs bool       `json:"disjoint_cpus"`
			Near         bool
		}
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&c))
	job, err := ReadJob(bytes.NewReader(c.Job))
	require.NoError(t, err)
	place := Place
	if c.Early {
		place = PlaceEarly
	}
	plan, err := place(job)
	if c.Expect.Refused != nil {
		require.Error(t, err, c.Story)
		for _, word := range c.Expect.Refused {
			assert.Contains(t, strings.ToLower(err.Error()), strings.ToLower(word))
		}
		return
	}
	require.NoError(t, err, c.Story)
	var used cpuset.Set
	for rank, at := range plan.Ranks {
		assert.Equal(t, or(c.Expect.GPUs[rank], ""), at.UUID(), c.Story)
		assert.NotEmpty(t, at.CPUs)
		if c.Expect.LocalRanks != nil {
			assert.Equal(t, c.Expect.LocalRanks[rank], at.LocalRank)
		}
		if c.Expect.Near {
			assert.Empty(t, at.CPUs.Without(at.Node.NUMA[at.Unit.NUMA]))
		}
		if c.Expect.CPUsWithin != nil {
			assert.Empty(t, at.CPUs.Without(c.Expect.CPUsWithin))
		}
		assert.False(t, c.Expect.DisjointCPUs && used.Overlaps(at.CPUs))
		used = cpuset.Union(used, at.CPUs)
	}
}
