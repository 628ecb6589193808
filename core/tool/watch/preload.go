package watch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/machine"
	"rankyoke/core/trace"
)

// isWanted is false under our own launcher, whose embedded engine watches and traces by itself.
func isWanted(env config.Env, settings config.Settings) bool {
	return (settings.Stall > 0 || settings.Trace != "") && env[config.JobVar] == ""
}

// Obstacles has a warning if the layer is wanted, and would see none of a program's calls.
func Obstacles(env config.Env, settings config.Settings, program string) []string {
	if settings.StallEnd && settings.Stall == 0 {
		return []string{"RYK_STALL_END has no effect without RYK_STALL, such as --stall 2m"}
	}
	if !isWanted(env, settings) {
		return nil
	}
	if found, err := exec.LookPath(program); err == nil {
		program = found
	}
	object, _ := machine.ReadObject(program)
	isMPI := func(soname string) bool { return strings.HasPrefix(soname, "libmpi") }
	if !object.DefinesMPI || object.UsesOurNames() || slices.ContainsFunc(object.Needs, isMPI) {
		return nil
	}
	warning := " has its MPI linked statically, and cannot be watched or traced; link it with a shared MPI"
	return []string{program + warning}
}

// Preload gives the environment in which a program is watched or traced. If it is to be neither, nothing changes.
// prefix is the top of the installation.
func Preload(env config.Env, settings config.Settings, prefix string) (config.Env, error) {
	if !isWanted(env, settings) {
		return env, nil
	}
	layer := filepath.Join(prefix, config.WatchLayer)
	if _, err := os.Stat(layer); err != nil {
		return nil, fault.New(abi.ErrOther, "the program cannot be watched: %v", err).Fix("install Rankyoke again")
	}
	if strings.ContainsAny(layer, ": ") {
		return nil, fault.New(abi.ErrOther, "the program cannot be watched: the loader cannot preload %q", layer).
			Fix("install Rankyoke in a folder whose path has no blank or colon")
	}
	// A sanitizer or a profiler that is preloaded already stays first.
	changes := config.Env{"LD_PRELOAD": strings.TrimPrefix(env["LD_PRELOAD"]+":"+layer, ":")}
	if !strings.Contains(env["ASAN_OPTIONS"], "verify_asan_link_order") {
		changes["ASAN_OPTIONS"] = strings.TrimPrefix(env["ASAN_OPTIONS"]+":verify_asan_link_order=0", ":")
	}

	// The program may change its folder before MPI_Init.
	for name, path := range map[string]string{trace.Variable: settings.Trace, folderVariable: settings.StallDir} {
		if path == "" && name == trace.Variable {
			continue
		}
		whole, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		changes[name] = whole
	}
	return env.With(changes), nil
}
