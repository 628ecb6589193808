package bind

import (
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

func FuzzLauncherVariables(f *testing.F) {
	for i := range families {
		f.Add(uint8(i), "1", "2", "5", " 8", "2(x3),1", "2")
	}
	f.Fuzz(func(t *testing.T, which uint8, localRank, localSize, rank, size, tasks, node string) {
		family := families[int(which)%len(families)]
		l, err := Launched(config.Env{
			"TORCHELASTIC_RUN_ID": "1", "SLURM_STEP_TASKS_PER_NODE": tasks, "SLURM_NODEID": node,
			family.localRank: localRank, family.localSize: localSize, family.rank: rank, family.size: size,
		})
		if err == nil {
			require.True(t, min(l.Rank, l.LocalRank) >= -1 && min(l.Size, l.LocalSize) >= 0, "%+v", l)
			require.LessOrEqual(t, max(l.Rank, l.LocalRank, l.Size, l.LocalSize), MaxRanks)
			require.True(t, l.LocalSize == 0 || l.LocalRank < l.LocalSize, "%+v", l)
		}
	})
}
