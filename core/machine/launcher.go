package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"rankyoke/core/bind"
	"rankyoke/core/config"
	"rankyoke/core/engine/choice"
)

// Surroundings gathers what the choice of an engine depends on, except for the MPI that the process holds.
func (p Probe) Surroundings() (choice.Facts, error) {
	launch, err := bind.Launched(p.Env)
	facts := choice.Facts{Env: p.Env, Settings: p.Settings, Launch: launch, Exists: func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}}
	if launch.Launcher == bind.OwnLauncher && p.Settings.Engine != config.Site {
		return facts, err
	}
	facts.Launcher = launcherAmongAncestors()
	for _, folder := range filepath.SplitList(p.Env["PATH"]) {
		if path, err := filepath.EvalSymlinks(filepath.Join(folder, "mpiexec")); err == nil && filepath.Base(path) != "rankyoke" {
			facts.OnPath = path
			break
		}
	}
	return facts, err
}

func launcherAmongAncestors() string {
	for pid := os.Getppid(); pid > 1; {
		if path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); choice.IsLauncher(path) {
			return path
		}
		_, after, _ := strings.Cut(readWhole(fmt.Sprintf("/proc/%d/status", pid)), "PPid:\t")
		parent, _, _ := strings.Cut(after, "\n")
		pid, _ = strconv.Atoi(parent)
	}
	return ""
}

func readWhole(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}
