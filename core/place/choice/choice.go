// Package choice picks the engine, and the MPI libraries to try, from what surrounds a process. It is pure.
package choice

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/mpiabi"
	"rankyoke/core/place/bind"
)

// Facts is what the choice depends on.
type Facts struct {
	Env      config.Env
	Settings config.Settings
	Launch   bind.Launch
	// Loaded is the path of an MPI that is in the process already.
	Loaded      string
	Initialized bool
	// Launcher is the path of the MPI launcher among this process's ancestors.
	Launcher string
	// OnPath is the path of the mpiexec in PATH.
	OnPath string
	Exists func(path string) bool
}

// Choice is an engine and the reason for it.
type Choice struct {
	Site   bool
	Reason string
	// Libraries are to be tried in order, unless there is one in the process.
	Libraries []string
}

// Make chooses.
func Make(f Facts) (Choice, error) {
	c := Choice{Libraries: f.libraries()}
	started := fmt.Sprintf("%s started this process as one of several", f.launcherName())
	switch {
	case f.Settings.Engine == config.Embedded && f.AmongOthers():
		return c, fault.New(abi.ErrOther, "RYK_ENGINE is embedded, but %s, and each would be a world of one", started).
			Fix("unset RYK_ENGINE, or start the program with rankyoke run -n N")
	case f.Settings.Engine != config.Automatic:
		c.Site = f.Settings.Engine == config.Site
		c.Reason = "RYK_ENGINE is " + string(f.Settings.Engine)
	case f.Env[config.JobVar] != "":
		c.Reason = "Rankyoke's own launcher started this process"
	case f.Initialized:
		c.Site = true
		c.Reason = "the program has initialized " + f.Loaded
	case f.AmongOthers():
		c.Site = true
		c.Reason = started
	default:
		c.Reason = "this process is the only rank"
	}
	return c, nil
}

func (f Facts) launcherName() string { return cmp.Or(f.Launch.Launcher, "a launcher") }

// AmongOthers tells whether another launcher than ours has started several ranks.
// It is also true if a launcher does not give the size, because every rank must choose alike.
func (f Facts) AmongOthers() bool {
	switch f.Launch.Launcher {
	case bind.OwnLauncher:
		// Our own variables without a job are a parent's: a rank has started this program.
		return false
	case "", "Slurm":
		// A batch script has Slurm's variables too, without a step's size.
		return f.Launch.Several() || f.Launch.Size == 0 && f.Env["PMIX_RANK"] != ""
	}
	return f.Launch.Size != 1
}

// families lists the ABIs whose libraries can talk to this launcher, the likeliest first.
func (f Facts) families() []*mpiabi.ABI {
	switch f.Launch.Launcher {
	case "Open MPI", "jsrun":
		return []*mpiabi.ABI{mpiabi.OpenMPI, mpiabi.Standard}
	case "Hydra", "MVAPICH", "Cray PALS":
		return []*mpiabi.ABI{mpiabi.MPICH, mpiabi.Standard}
	}
	// Slurm's plug-ins for PMI-2 and for Cray's PMI set these.
	if (f.Env["PMI_FD"] != "" || f.Env["PMI_SIZE"] != "") && f.Env["PMIX_RANK"] == "" {
		return []*mpiabi.ABI{mpiabi.MPICH, mpiabi.OpenMPI, mpiabi.Standard}
	}
	return mpiabi.All()
}

// libraryFolders are where an installation may keep its libraries.
var libraryFolders = []string{"lib", "lib64", "lib/release", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}

// libraries puts the launcher's own installation first, or else that of the module that the user has loaded.
func (f Facts) libraries() []string {
	if f.Settings.MPILibrary != "" {
		return []string{f.Settings.MPILibrary}
	}
	var names []string
	for _, family := range f.families() {
		names = append(names, family.Sonames...)
	}
	launcher := cmp.Or(f.Launcher, f.OnPath)
	if launcher == "" {
		return names
	}
	prefix := filepath.Dir(filepath.Dir(launcher))
	var paths []string
	for _, name := range names {
		for _, folder := range libraryFolders {
			if path := filepath.Join(prefix, folder, name); f.Exists(path) {
				paths = append(paths, path)
			}
		}
	}
	return append(paths, names...)
}

// IsLauncher tells whether a program is one that an MPI starts its ranks with.
func IsLauncher(path string) bool {
	starts := []string{"hydra_", "pmi_proxy", "mpiexec", "mpirun", "mpispawn", "orte", "prte"}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(filepath.Base(path), start) })
}

// CheckWorld refuses a library that has not found the job that the launcher started.
func (f Facts) CheckWorld(library string, size int) error {
	if size > 1 || !f.Launch.Several() {
		return nil
	}
	return fault.New(abi.ErrOther,
		"%s started several ranks, but %s does not belong to that launcher, and makes each a world of one",
		f.launcherName(), library).
		Fix("use that MPI's own mpirun, or name the launcher's library in RYK_MPI_LIBRARY; " +
			"with srun, pass the --mpi that the site recommends")
}
