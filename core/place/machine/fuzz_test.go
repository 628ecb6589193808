package machine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/gpu"
	"rankyoke/core/place/bind"
)

// The input is a path and its content on each line, as testdata/record.sh prints them, with | for a line break.
func FuzzSystemFiles(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(string(text))
	}
	f.Add("proc/self/cgroup 4:cpu,cpuacct:/a|0::/job/../b\nsys/fs/cgroup/b/cpu.max 250000 100000\n" +
		"sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us -1")
	f.Add("proc/2/status Name:|PPid:\t1|\nproc/2/environ RYK_LOCAL_RANK=0\x00\n" +
		"proc/3/status Name:|PPid:\t2|\nproc/3/environ RYK_LOCAL_RANK=0\x00")
	f.Fuzz(func(t *testing.T, listing string) {
		contents := map[string]string{}
		for line := range strings.SplitSeq(listing, "\n") {
			path, content, _ := strings.Cut(line, " ")
			if filepath.IsLocal(path) && path == filepath.Clean(path) {
				contents[path] = strings.ReplaceAll(content, "|", "\n")
			}
		}
		files := tree(contents)
		require.Positive(t, quota(files))
		require.LessOrEqual(t, countCards(files), len(contents))
		require.True(t, siblings(files, config.Env{config.LocalRankVar: "0"}, 2)(2))
		launcherOf(files, 3, config.LocalRankVar)

		node := bind.Node{AllowedCPUs: cpuset.Set{0, 1, 2, 4}}
		node.GPUs = []gpu.Card{{UUID: "GPU-1", PCI: "0004:04:00.0"}, {UUID: "GPU-2", PCI: "0035:04:00.0"}}
		addTopology(files, &node)
		// Whatever the files say, ranks get CPUs of their own among those that they may use.
		plan, err := bind.Place(&bind.Job{Nodes: []bind.Node{node}, Ranks: make([]bind.Rank, 2)})
		require.NoError(t, err)
		first, second := plan.Ranks[0], plan.Ranks[1]
		require.True(t, len(first.CPUs) > 0 && len(second.CPUs) > 0)
		require.Empty(t, cpuset.Union(first.CPUs, second.CPUs).Without(node.AllowedCPUs))
		require.False(t, first.Pin && second.Pin && first.CPUs.Overlaps(second.CPUs), "%v and %v", first.CPUs,
			second.CPUs)
	})
}
