package bind

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

func FuzzMasks(f *testing.F) {
	for _, mask := range []string{"", "2,0", "1,1", " +1gpu,-1,0", "GPU-a1,GPU-B", "MIG-c2,", "GPU-c"} {
		f.Add(mask, "PCI_BUS_ID")
	}
	uuid := func(start string) string { return start + strings.Repeat("0", uuidLength-len(start)) }
	node := Node{GPUs: []GPU{
		{UUID: uuid("GPU-a1"), Name: "K40"}, {UUID: uuid("GPU-a2"), Name: "K20"}, {UUID: uuid("GPU-b"), Name: "K40"},
		{UUID: uuid("GPU-c"), Name: "A100", MIG: []Instance{{UUID: uuid("MIG-c1")}, {UUID: uuid("MIG-c2")}}},
	}}
	units := node.Units()
	f.Fuzz(func(t *testing.T, mask, order string) {
		env := config.Env{MaskVar: mask, OrderVar: order}
		seen := Visible(units, env).Units
		var uuids []string
		for _, unit := range seen {
			require.NotContains(t, uuids, unit.UUID)
			uuids = append(uuids, unit.UUID)
		}
		require.True(t, slices.Equal(seen, Visible(units, config.Env{MaskVar: strings.Join(uuids, ",")}).Units))
		require.True(t, Needs(env) != NeedsNothing || len(seen) == 0)
		before, _ := Unbound(env.With(Binding(env, config.Settings{}, units[0].UUID)), config.Settings{})
		require.Equal(t, mask, before[MaskVar])
	})
}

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
			table := Table(plan.Rows(), plan.Rejected)
			for rank, at := range plan.Ranks {
				require.Contains(t, table, fmt.Sprint(rank))
				require.True(t, at.Unit == nil || at.Unit.GPU.Mode != Prohibited || job.Ranks[rank].Env[config.BoundVar] != "")
				require.True(t, !at.Pin || len(at.CPUs) > 0)
			}
		}
	})
}
