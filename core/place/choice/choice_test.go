package choice

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
)

func TestChoices(t *testing.T) {
	const openMPI, hydra = "OMPI_COMM_WORLD_LOCAL_RANK=0 OMPI_COMM_WORLD_SIZE=4", "MPI_LOCALRANKID=1 PMI_SIZE=4"
	const slurm = "SLURM_LOCALID=0 SLURM_STEP_NUM_TASKS=4"
	for _, c := range []struct {
		env    string
		facts  Facts
		wanted string // the first library, or empty for the embedded engine
	}{
		{env: ""},
		{env: "SLURM_LOCALID=0"},
		{env: "RYK_LOCAL_RANK=1 RYK_SIZE=2 RYK_JOB=x " + slurm, facts: Facts{Initialized: true}},
		{env: "RYK_LOCAL_RANK=1 RYK_SIZE=2"},
		{env: "RYK_ENGINE=Local", facts: Facts{Initialized: true}},
		{env: "", facts: Facts{Initialized: true}, wanted: "libmpi.so.40"},
		{env: "RYK_ENGINE=SITE RYK_MPI_LIBRARY=/a/libmpi.so", wanted: "/a/libmpi.so"},
		{
			env:    openMPI,
			facts:  Facts{Launcher: "/site/bin/prted", OnPath: "/other/bin/mpiexec"},
			wanted: "/site/lib64/libmpi.so.40",
		},
		{env: hydra, facts: Facts{Launcher: "/site/bin/hydra_pmi_proxy"}, wanted: "/site/lib64/libmpi.so.12"},
		{env: slurm, facts: Facts{OnPath: "/other/bin/mpiexec"}, wanted: "/other/lib64/libmpi.so.40"},
		{env: "PALS_LOCAL_RANKID=0 PALS_RANKID=0", wanted: "libmpi.so.12"},
		{env: "PMIX_RANK=0", wanted: "libmpi.so.40"},
		{env: "PMI_SIZE=4 PMI_FD=9", wanted: "libmpi.so.12"},
		{env: "MPI_LOCALRANKID=0 PMI_SIZE=1"},
		{env: slurm + " PMI_FD=9", wanted: "libmpi.so.12"},
	} {
		f := c.facts
		f.Env = config.EnvOf(strings.Fields(c.env))
		f.Exists = func(path string) bool { return strings.Contains(path, "/lib64/") }
		f.Settings, _ = config.Parse(f.Env)
		f.Launch, _ = bind.Launched(f.Env)
		chosen, err := Make(f)
		require.NoError(t, err)
		if assert.Equal(t, c.wanted != "", chosen.Site, c.env) && chosen.Site {
			assert.Equal(t, c.wanted, chosen.Libraries[0], c.env)
		}
	}
}
