package mpiexec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

func FuzzCommandLines(f *testing.F) {
	for _, line := range []string{
		"-n 2 a : --np=3 -wdir / -env A B b", "-x A=1 -genv B=2 --mca btl self -- a -n",
		"--map-by ppr:2:node --show --surplus host a", "-n 9 --map-by numa:PE=3:oversubscribe --cpu-set 1-5 a",
		"-f hosts a", "-H localhost:2,node7 a", "a", "-H localhost:9223372036854775807,localhost a",
		"-x =1 a", "-genv  1 a",
	} {
		f.Add(line, "# ours\r\nnode7 slots=2\nlocalhost:3", "4")
	}
	f.Add("a", "", "-1")
	f.Fuzz(func(t *testing.T, line, hosts, allotted string) {
		job, err := Parse(strings.Split(line, " "), Site{
			Env: config.Env{"SLURM_NTASKS": allotted}, Hostname: "node7.example", Cores: 12, Topology: twoSockets,
			ReadFile: func(string) ([]byte, error) { return []byte(hosts), nil },
		})
		if err != nil || job.Help || job.Version {
			return
		}
		require.NotEmpty(t, job.Programs)
		assigned, _ := job.Mapping.Assign(min(job.Size(), 100))
		for _, cpus := range assigned {
			require.NotEmpty(t, cpus)
			require.Empty(t, cpus.Without(twoSockets().CPUs))
		}
		for _, program := range job.Programs {
			require.Positive(t, program.Ranks)
			require.NotEmpty(t, program.Args)
			for name := range job.Env.With(program.Env) {
				require.True(t, name != "" && !strings.Contains(name, "="), "a variable is named %q", name)
			}
		}
	})
}
