// Command rankyoke starts, binds and explains jobs. It holds flags and printing only.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"rankyoke/core/abi"
	"rankyoke/core/config"
	"rankyoke/core/fault"
	"rankyoke/core/launch"
	"rankyoke/core/machine"
	"rankyoke/core/wrapper"
)

// version is set by the build.
var version = "unknown"

// exitStatus ends the command with nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A launcher's parent-death signal and CPU mask belong to the first thread, so that one must exec.
func init() { runtime.LockOSThread() }

func run() error {
	name := filepath.Base(os.Args[0])
	if language := wrapper.Names[name]; language != nil {
		return compile(language)
	}
	if name == "mpiexec" || name == "mpirun" {
		return runAsMpiexec()
	}
	root := &cobra.Command{
		Use: "rankyoke", Version: version, SilenceErrors: true, SilenceUsage: true,
		Short: "Give each rank the right GPU, and run ranks on one machine",
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(runCommand(), bindCommand(), planCommand(), doctorCommand(), traceCommand(), probeCommand())
	// Fingers that know mpirun type -np.
	if args := slices.Clone(os.Args[1:]); len(args) > 1 && args[1] == "-np" {
		args[1] = "-n"
		root.SetArgs(args)
	}
	return root.Execute()
}

func main() {
	err := run()
	if err == nil {
		return
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	complain(fault.Report("error", err))
	status := 1
	if failed, ok := errors.AsType[launch.StartError](err); ok {
		status = failed.Status
	}
	if len(os.Args) > 1 && os.Args[1] == "bind" {
		machine.AbortOthers(config.EnvOf(os.Environ()), status)
	}
	os.Exit(status)
}

func complain(text string) { _, _ = os.Stderr.WriteString(text) }

func usageError(cmd *cobra.Command, err error) error {
	return fault.New(abi.ErrArg, "%v", err).Fix("the usage is %s; see %s --help", cmd.UseLine(), cmd.CommandPath())
}

// withSettings gives a command a flag for each setting.
func withSettings(cmd *cobra.Command) *cobra.Command {
	for _, s := range config.Table {
		cmd.Flags().String(s.Flag(), s.Default, fmt.Sprintf("%s: %s (%s)", s.Meaning, s.Forms, s.Name))
		if s.Switch {
			cmd.Flags().Lookup(s.Flag()).NoOptDefVal = "on"
		}
	}
	return cmd
}

// needsProgram ends the flags at the first other word.
func needsProgram(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().SetInterspersed(false)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usageError(cmd, errors.New("no program is named"))
		}
		return nil
	}
	return cmd
}

// flagged is the settings that were given as flags.
func flagged(cmd *cobra.Command) config.Env {
	env := config.Env{}
	for _, s := range config.Table {
		if flag := cmd.Flags().Lookup(s.Flag()); flag != nil && flag.Changed {
			env[s.Name] = flag.Value.String()
		}
	}
	return env
}

// newProbe reads the settings from the flags and the environment.
func newProbe(overrides config.Env) (machine.Probe, error) {
	probe := machine.Probe{Env: config.EnvOf(os.Environ()).With(overrides)}
	var err error
	if probe.Command, err = os.Executable(); err == nil {
		probe.Settings, err = config.Parse(probe.Env)
	}
	return probe, err
}
