package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/choice"
)

// Surroundings gathers what the choice of an engine depends on, except for the MPI that the process holds.
func (p Probe) Surroundings() (choice.Facts, error) {
	launch, err := bind.Launched(p.Env)
	facts := choice.Facts{Env: p.Env, Settings: p.Settings, Launch: launch, Exists: exists}
	if launch.Launcher != bind.OwnLauncher || p.Settings.Engine == config.Site {
		facts.Launcher = launcherAmongAncestors()
		facts.OnPath = p.othersMpiexec()
	}
	return facts, err
}

// othersMpiexec finds the first mpiexec in PATH that is not ours.
func (p Probe) othersMpiexec() string {
	for _, folder := range filepath.SplitList(p.Env["PATH"]) {
		path, err := filepath.EvalSymlinks(filepath.Join(folder, "mpiexec"))
		if err == nil && filepath.Base(path) != "rankyoke" {
			return path
		}
	}
	return ""
}

func launcherAmongAncestors() string {
	for pid := os.Getppid(); pid > 1; pid = parentOf(root, pid) {
		if path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); choice.IsLauncher(path) {
			return path
		}
	}
	return ""
}

// AbortOthers tells a launcher that speaks PMI to end the job. Hydra ignores a rank that fails before MPI_Init,
// and would leave the others waiting there for ever.
func AbortOthers(env config.Env, status int) {
	var stat unix.Stat_t
	fd, err := strconv.Atoi(env["PMI_FD"])
	if err != nil || unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return
	}
	lines := []string{"cmd=init pmi_version=1 pmi_subversion=1\n", fmt.Sprintf("cmd=abort exitcode=%d\n", status)}
	for _, line := range lines {
		_ = unix.Sendto(fd, []byte(line), unix.MSG_NOSIGNAL, nil)
		// It reads a line at a time, and must also have read our report.
		time.Sleep(50 * time.Millisecond)
	}
}
