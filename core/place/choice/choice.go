// Package choice is pure: from what surrounds a process, it picks the engine and the libraries to try.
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
	"rankyoke/core/place/bind"
)

// Family is an ABI.
type Family string

// The families.
const (
	OpenMPI  Family = "Open MPI's ABI"
	MPICH    Family = "the MPICH ABI"
	Standard Family = "the standard ABI"
)

var sonames = map[Family][]string{
	OpenMPI:  {"libmpi.so.40"},
	MPICH:    {"libmpi.so.12", "libmpich.so.12", "libmpi_gnu.so.12", "libmpi_cray.so.12"},
	Standard: {"libmpi_abi.so.1", "libmpi_abi.so.0"},
}

// Sonames lists the MPI libraries that we know.
func Sonames() []string { return slices.Concat(sonames[OpenMPI], sonames[MPICH], sonames[Standard]) }

// Facts is what the choice depends on.
type Facts struct {
	Env      config.Env
	Settings config.Settings
	Launch   bind.Launch
	// Loaded is the path of an MPI that is in the process already.
	Loaded      string
	Initialized bool
	// Launcher is the path of the MPI launcher among this process's ancestors, and OnPath that of the mpiexec in PATH.
	Launcher, OnPath string
	Exists           func(path string) bool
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
	foreign := f.AmongOthers()
	started := fmt.Sprintf("%s started this process as one of several", cmp.Or(f.Launch.Launcher, "a launcher"))
	c := Choice{Libraries: f.libraries()}
	switch {
	case f.Settings.Engine == config.Embedded && foreign:
		return c, fault.New(abi.ErrOther, "RYK_ENGINE is embedded, but %s, and each would be a world of one", started).
			Fix("unset RYK_ENGINE, or start the program with rankyoke run -n N")
	case f.Settings.Engine != config.Automatic:
		c.Site, c.Reason = f.Settings.Engine == config.Site, "RYK_ENGINE is "+string(f.Settings.Engine)
	case f.Env[config.JobVar] != "":
		c.Reason = "Rankyoke's own launcher started this process"
	case f.Initialized:
		c.Site, c.Reason = true, "the program has initialized "+f.Loaded
	case foreign:
		c.Site, c.Reason = true, started
	default:
		c.Reason = "this process is the only rank"
	}
	return c, nil
}

// AmongOthers is also true if a launcher does not give the size, because every rank must choose alike.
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
func (f Facts) families() []Family {
	switch f.Launch.Launcher {
	case "Open MPI", "jsrun":
		return []Family{OpenMPI, Standard}
	case "Hydra", "MVAPICH", "Cray PALS":
		return []Family{MPICH, Standard}
	}
	if f.Env["PMI_FD"] != "" && f.Env["PMIX_RANK"] == "" {
		return []Family{MPICH, OpenMPI, Standard}
	}
	return []Family{OpenMPI, MPICH, Standard}
}

// libraries puts the launcher's own installation first, or else that of the module that the user has loaded.
func (f Facts) libraries() (paths []string) {
	if f.Settings.MPILibrary != "" {
		return []string{f.Settings.MPILibrary}
	}
	var names []string
	for _, family := range f.families() {
		names = append(names, sonames[family]...)
	}
	if launcher := cmp.Or(f.Launcher, f.OnPath); launcher != "" {
		prefix := filepath.Dir(filepath.Dir(launcher))
		for _, name := range names {
			for _, folder := range []string{"lib", "lib64", "lib/release", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"} {
				if path := filepath.Join(prefix, folder, name); f.Exists(path) {
					paths = append(paths, path)
				}
			}
		}
	}
	return append(paths, names...)
}

// IsLauncher tells whether a program is one that an MPI starts its ranks with.
func IsLauncher(path string) bool {
	return slices.ContainsFunc([]string{"hydra_", "pmi_proxy", "mpiexec", "mpirun", "mpispawn", "orte", "prte"},
		func(start string) bool { return strings.HasPrefix(filepath.Base(path), start) })
}

// CheckWorld refuses a library that has not found the job that the launcher started.
func (f Facts) CheckWorld(library string, size int) error {
	if size > 1 || !f.Launch.Several() {
		return nil
	}
	return fault.New(abi.ErrOther, "%s started several ranks, but %s does not belong to that launcher, and makes each a world of one",
		cmp.Or(f.Launch.Launcher, "a launcher"), library).
		Fix("use that MPI's own mpirun, or name the launcher's library in RYK_MPI_LIBRARY; with srun, pass the --mpi that the site recommends")
}
