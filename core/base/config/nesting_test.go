package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAnInnerLauncherMakesOurVariablesStale(t *testing.T) {
	outer := Env{"PMIX_RANK": "0", PMIVar: "5", "PMI_JOBID": "7.0", "HOME": "/home"}
	rank := outer.WithoutLauncherMarks().With(Env{JobVar: "1:3:ab", LocalRankVar: "1", PMIVar: OwnPMIPrefix + "900"})
	assert.Equal(t, "/home", rank["HOME"])
	assert.Empty(t, rank.LeftByOuterJob())
	assert.Empty(t, outer.LeftByOuterJob())

	const ofOpenMPI, ofHydra = "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID"
	for name, c := range map[string]struct {
		inner      Env
		left, kept []string
	}{
		"Hydra": {inner: Env{PMIVar: "6"}, left: []string{ofOpenMPI}, kept: []string{ofHydra, PMIVar}},
		"Open MPI": {
			inner: Env{"PMIX_RANK": "0", "OMPI_COMM_WORLD_NODE_RANK": "0"},
			left:  []string{ofHydra, PMIVar},
			kept:  []string{ofOpenMPI},
		},
		"srun with PMI-2": {inner: Env{PMIVar: "6", "PMI_JOBID": "7.1"}, left: []string{ofOpenMPI, ofHydra}},
		"srun with PMIx":  {inner: Env{"PMIX_RANK": "2"}, left: []string{ofOpenMPI, ofHydra, PMIVar}},
	} {
		left := rank.With(c.inner).LeftByOuterJob()
		assert.Subset(t, left, append(c.left, JobVar, LocalRankVar), name)
		for _, kept := range c.kept {
			assert.NotContains(t, left, kept, name)
		}
	}
}
