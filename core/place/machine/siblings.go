package machine

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
)

// OwnName names a job whose claims this process makes. Containers may share a folder of claims, but not their pids.
func OwnName() string { return nameOfProcess(os.Getpid()) }

func nameOfProcess(pid int) string {
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprint(namespace, " ", pid)
}

// JobName is the same for all the ranks of this process's job on this machine, and differs between jobs.
func (p Probe) JobName() string {
	if record := bind.Bound(p.Env); record != nil {
		return record.Job
	}
	launch, _ := bind.Launched(p.Env)
	// The programs of one batch script have the same variables, and each is a job of its own.
	if launch.LocalSize == 1 || !launch.Several() && launch.IsSlurm() || launch.LocalRank < 0 {
		return OwnName()
	}
	if name := launch.JobName(p.Env); name != "" {
		return name
	}
	return nameOfProcess(cmp.Or(launcherOf(root, os.Getpid(), launch.LocalRankVar), os.Getppid()))
}

// siblings returns a test for whether a process is self, or another rank that the same launcher process started.
// Without it, a rank that binds late would find its siblings' exclusive GPUs taken, and count past them to the wrong
// one.
func siblings(files fs.FS, env config.Env, self int) func(pid int) bool {
	launch, _ := bind.Launched(env)
	own := sync.OnceValue(func() int { return launcherOf(files, self, launch.LocalRankVar) })
	return func(pid int) bool {
		if pid == self {
			return true
		}
		if launch.LocalRankVar == "" || own() == 0 {
			return false
		}
		if launcherOf(files, pid, launch.LocalRankVar) == own() {
			return true
		}
		// A process that is ending has lost its environment, and may still hold its GPU.
		parent := parentOf(files, pid)
		return isEnding(files, pid) && (parent == own() || launcherOf(files, parent, launch.LocalRankVar) == own())
	}
}

// isEnding tells whether a process is still listed, but has given up its memory.
func isEnding(files fs.FS, pid int) bool {
	status := readLine(files, fmt.Sprintf("proc/%d/status", pid))
	return status != "" && !strings.Contains(status, "\nVmSize:")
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
		pid = parentOf(files, pid)
	}
	return pid
}

// parentOf gives 0 for a process that is gone.
func parentOf(files fs.FS, pid int) int {
	_, after, _ := strings.Cut(readLine(files, fmt.Sprintf("proc/%d/status", pid)), "\nPPid:")
	field, _, _ := strings.Cut(after, "\n")
	parent, _ := strconv.Atoi(strings.TrimSpace(field))
	return parent
}
