package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/choice"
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

// AbortOthers tells a launcher that speaks PMI to end the job. Hydra ignores a rank that fails before MPI_Init,
// and would leave the others waiting there for ever.
func AbortOthers(env config.Env, status int) {
	var stat unix.Stat_t
	fd, err := strconv.Atoi(env["PMI_FD"])
	if err != nil || unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return
	}
	for _, line := range []string{"cmd=init pmi_version=1 pmi_subversion=1\n", fmt.Sprintf("cmd=abort exitcode=%d\n", status)} {
		_ = unix.Sendto(fd, []byte(line), unix.MSG_NOSIGNAL, nil)
		// It reads a line at a time, and must also have read our report.
		time.Sleep(50 * time.Millisecond)
	}
}
