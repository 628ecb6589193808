package launch

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/host"
)

// A program that was built with another MPI runs on our engine because the loader, told by our module (capi/audit),
// gives it our layer for that MPI's ABI. The module is named in the environment, so it passes through scripts.

// replaceMPI sets each rank's environment for that. It returns the listener for the MPIs that cannot be replaced,
// which is nil if no rank needs one.
func replaceMPI(ranks []Rank, paths []string) (*listener, error) {
	module := auditModule()
	var unserved *listener
	programs := map[string]linkage{}
	for i := range ranks {
		rank := &ranks[i]
		rank.Env = withAuditModule(rank.Env.WithoutLauncherMarks(), "")
		program, seen := programs[paths[i]]
		if !seen {
			program = readLinkage(paths[i])
			programs[paths[i]] = program
		}

		if !replaces(rank.Env) || program.builtWithUs {
			if !seen && len(ranks) > 1 {
				warnOfSeparateWorlds(paths[i], program)
			}
			continue
		}
		rank.Env = withAuditModule(rank.Env, module)
		if module != "" && auditingSlowsLazyCalls(host.LibcVersion()) {
			// The user's own value, even an empty one, stands.
			rank.Env = config.Env{"LD_BIND_NOW": "1"}.With(rank.Env)
		}
		if len(ranks) == 1 {
			continue
		}

		if program.holdsOpenMPI || module == "" && program.otherMPI != "" {
			found := foreignMPI{program: paths[i], library: program.otherMPI, isOpenMPI: program.holdsOpenMPI}
			return nil, found.refusal(ranks)
		}
		if unserved == nil {
			var err error
			if unserved, err = listen(); err != nil {
				return nil, cannotStart(paths[i], 0, err)
			}
		}
		rank.Env[config.PMIVar] = unserved.address()
	}
	return unserved, nil
}

// replaces is false also if the rank is to load the site's MPI, which must then be the real one.
func replaces(env config.Env) bool {
	settings, err := config.Parse(env)
	return err != nil || settings.ReplaceMPI && settings.Engine != config.Site
}

func warnOfSeparateWorlds(path string, program linkage) {
	if program.builtWithUs || program.otherMPI == "" && !program.holdsOpenMPI {
		return
	}
	host.Complain(fault.Warnings(fmt.Sprintf(
		"%q keeps the MPI that it was built with, as the settings ask, so each rank is a world of one", path)))
}

// layerFolder holds the module and the layers, in an installation.
const layerFolder = "lib/rankyoke/abi"

// auditModule is empty if the installation has none that the loader would accept.
func auditModule() string {
	const longestPath = 254
	command, _ := os.Executable()
	path := filepath.Join(command, "../..", layerFolder, config.AuditModule)
	if _, err := os.Stat(path); err != nil || len(path) > longestPath || strings.Contains(path, ":") {
		return ""
	}
	return path
}

// withAuditModule puts a module, or none, in the place of any that an outer job of ours has named.
func withAuditModule(env config.Env, module string) config.Env {
	others, _ := env.OtherAuditModules()
	modules := strings.Trim(others+":"+module, ":")
	env = env.With(config.Env{config.AuditVar: modules})
	if modules == "" {
		delete(env, config.AuditVar)
	}
	return env
}

// auditingSlowsLazyCalls is true before glibc 2.35, which sends every lazily bound call of an audited program through
// the loader, every time. Binding them all at the start avoids that.
func auditingSlowsLazyCalls(libcVersion string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(libcVersion, "%d.%d", &major, &minor)
	return major == 2 && minor < 35
}

// linkage is what a program's own file says of its MPI. A script says nothing.
type linkage struct {
	// builtWithUs says that the program has our standard names, so that we are its MPI already.
	builtWithUs bool
	// otherMPI is the first library that it names whose name is that of an MPI.
	otherMPI string
	// holdsOpenMPI says that Open MPI is linked into it. MPICH's family shows itself to the listener instead.
	holdsOpenMPI bool
}

func readLinkage(path string) linkage {
	file, err := elf.Open(path)
	if err != nil {
		return linkage{}
	}
	defer func() { _ = file.Close() }()

	imports, _ := file.DynamicSymbols()
	announcesNames := func(symbol elf.Symbol) bool { return symbol.Name == "ryk_private_use_standard_names" }
	if slices.ContainsFunc(imports, announcesNames) {
		return linkage{builtWithUs: true}
	}
	libraries, _ := file.ImportedLibraries()
	if i := slices.IndexFunc(libraries, isMPILibrary); i >= 0 {
		return linkage{otherMPI: libraries[i]}
	}
	return linkage{holdsOpenMPI: holdsOpenMPI(file)}
}

func isMPILibrary(name string) bool {
	starts := []string{"libmpi.", "libmpi_", "libmpich", "libmpifort."}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// holdsOpenMPI looks for the name of the file that has the texts of Open MPI's errors, which survives stripping.
func holdsOpenMPI(file *elf.File) bool {
	section := file.Section(".rodata")
	if section == nil {
		return false
	}
	constants, _ := section.Data()
	// The name is put together here, so that our own command does not hold it.
	return bytes.Contains(constants, fmt.Appendf(nil, "help-%s-api.txt\x00", "mpi"))
}
