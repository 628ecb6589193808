package machine

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
)

// siblings returns a test for whether a process is self or another rank of its job: one started by the same launcher process.
// Without it, a rank that binds late would find its siblings' exclusive GPUs taken, and count past them to the wrong one.
func siblings(files fs.FS, env config.Env, self int) func(pid int) bool {
	launch, _ := bind.Launched(env)
	own := sync.OnceValue(func() int { return launcherOf(files, self, launch.LocalRankVar) })
	return func(pid int) bool {
		return pid == self || launch.LocalRankVar != "" && own() != 0 && launcherOf(files, pid, launch.LocalRankVar) == own()
	}
}

// launcherOf finds the nearest ancestor that did not start with a process's local rank, or 0 if the process has none.
func launcherOf(files fs.FS, pid int, variable string) int {
	localRank := func(pid int) string {
		return config.EnvOf(strings.Split(readLine(files, fmt.Sprintf("proc/%d/environ", pid)), "\x00"))[variable]
	}
	own := localRank(pid)
	if own == "" {
		return 0
	}
	for pid != 0 && localRank(pid) == own {
		_, after, _ := strings.Cut(readLine(files, fmt.Sprintf("proc/%d/status", pid)), "\nPPid:")
		parent, _, _ := strings.Cut(after, "\n")
		pid, _ = strconv.Atoi(strings.TrimSpace(parent))
	}
	return pid
}
