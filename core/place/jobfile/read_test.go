package jobfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
)

func twoGPUs() bind.Job {
	node := bind.Node{Hostname: "node", BootID: "boot", NUMA: map[int]cpuset.Set{}}
	node.NUMA[0], _ = cpuset.Parse("0-7")
	node.NUMA[1], _ = cpuset.Parse("8-15")
	for numa := range 2 {
		node.GPUs = append(node.GPUs, gpu.Card{
			UUID: fmt.Sprintf("GPU-e53%d0000-0000-4000-8000-00000000000a", numa), Name: "A100",
			PCI: fmt.Sprintf("000%d:01:00.0", numa), NUMA: &numa, MemoryMiB: 40960, CC: "8.0",
		})
	}
	return bind.Job{Nodes: []bind.Node{node}, Ranks: make([]bind.Rank, 1)}
}

func TestBadDescriptionsNameThePlace(t *testing.T) {
	good, err := json.MarshalIndent(twoGPUs(), "", " ")
	require.NoError(t, err)
	for _, c := range [][3]string{
		{`"memory_mib"`, `"memory_mb"`, `line 16, column 6: unknown field "memory_mb"`},
		{`40960`, `"40G"`, `line 16, column 20: "nodes[0].gpus[0].memory_mib" must be a whole number`},
		{`"8.0"`, `"8.0",`, "line 17, column 17: invalid character ','"},
		{`40960`, `-1`, `line 16, column 20: "nodes[0].gpus[0].memory_mib" must be a whole number`},
		{`"0-7"`, `[0, 7]`, `line 7, column 10: "nodes[0].numa[0]" must be a text in quotes`},
		{`"0-7"`, `"7-0"`, `line 7, column 10: "7-0" is not a list of CPUs`},
		{`"cc"`, `"mode": "shared", "cc"`, `nodes[0].gpus[0].mode is "shared"`},
		{`"A100"`, `" "`, "nodes[0].gpus[0].name is missing"},
		{`GPU-e531`, `GPU-e530`, "nodes[0].gpus[1].uuid"},
		{`0001:01:00.0`, `second`, `nodes[0].gpus[1].pci is "second"`},
		{`"node": 0`, `"node": 1`, "ranks[0].node is 1"},
		{`"nodes"`, `"fabric": 1, "version": 2, "nodes"`, "its version is 2"},
		{"\n}", "", "ends before"},
		{"\n}", "\n}{}", "more text"},
	} {
		_, err := Read(bytes.NewReader(bytes.Replace(good, []byte(c[0]), []byte(c[1]), 1)))
		assert.ErrorContains(t, err, c[2])
	}
}

func TestUntidyDescriptionsMeanTheSame(t *testing.T) {
	good, err := json.Marshal(twoGPUs())
	require.NoError(t, err)
	wanted, err := Read(bytes.NewReader(good))
	require.NoError(t, err)
	for tidy, untidy := range map[string]string{
		`"memory_mib"`: `"Memory_MiB"`,
		`"node":0`:     `"node":7, "node":0`,
		`"0":"0-7"`:    `"00":" 0 - 7 "`,
		`"ranks"`:      "\r\n\t\"env\": null, \"ranks\"",
		`"hostname"`:   "\"hostname\": \"caf\xe9\", \"hostname\"",
	} {
		require.Contains(t, string(good), tidy)
		job, err := Read(strings.NewReader(strings.Replace(string(good), tidy, untidy, 1)))
		require.NoError(t, err, untidy)
		assert.Equal(t, wanted, job, untidy)
	}
}

func FuzzJobDescriptions(f *testing.F) {
	paths, _ := filepath.Glob("../bind/testdata/cases/*.json")
	for _, path := range paths {
		var c struct{ Job json.RawMessage }
		var compact bytes.Buffer
		text, _ := os.ReadFile(path)
		require.NoError(f, json.Unmarshal(text, &c))
		require.NoError(f, json.Compact(&compact, c.Job))
		f.Add(compact.Bytes())
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, place := range []func(*bind.Job) (*bind.Plan, error){bind.Place, bind.PlaceEarly} {
			job, err := Read(bytes.NewReader(text))
			if err != nil {
				return
			}
			written, err := json.Marshal(job)
			require.NoError(t, err)
			_, err = Read(bytes.NewReader(written))
			require.NoError(t, err)
			job.Misspelt()
			plan, err := place(job)
			if err != nil {
				continue
			}
			require.Len(t, plan.Ranks, len(job.Ranks))
			table := bind.Table(plan.Rows(), plan.UnusedRows())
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
