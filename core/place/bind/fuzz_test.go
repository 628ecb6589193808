package bind

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/gpu"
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

func FuzzJobDescriptions(f *testing.F) {
	paths, _ := filepath.Glob("testdata/cases/*.json")
	for _, path := range paths {
		var c struct{ Job json.RawMessage }
		var compact bytes.Buffer
		text, _ := os.ReadFile(path)
		require.NoError(f, json.Unmarshal(text, &c))
		require.NoError(f, json.Compact(&compact, c.Job))
		f.Add(compact.Bytes())
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, place := range []func(*Job) (*Plan, error){Place, PlaceEarly} {
			job, err := ReadJob(bytes.NewReader(text))
			if err != nil {
				return
			}
			written, err := json.Marshal(job)
			require.NoError(t, err)
			_, err = ReadJob(bytes.NewReader(written))
			require.NoError(t, err)
			job.Misspelt()
			plan, err := place(job)
			if err != nil {
				continue
			}
			require.Len(t, plan.Ranks, len(job.Ranks))
			table := Table(plan.Rows(), plan.UnusedRows())
			for rank, at := range plan.Ranks {
				require.Contains(t, table, fmt.Sprint(rank))
				for _, unit := range at.Units {
					require.True(t, unit.Card.Mode != gpu.Prohibited || at.Kept())
				}
				require.True(t, !at.Pin || len(at.CPUs) > 0)
			}
		}
	})
}
