// Command rankyoke starts, binds and explains jobs. It holds flags and printing only.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/machine"
	"rankyoke/core/tool/launch"
	"rankyoke/core/tool/wrapper"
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
		Long: "Rankyoke gives each rank the right GPU, and runs MPI programs.\n" +
			"Its compiler wrappers and mpiexec are in " + filepath.Join(prefix(), "lib/rankyoke/mpi/bin") + "\n" +
			"The manual and examples are in " + filepath.Join(prefix(), "share/doc/rankyoke"),
		Example: `  rankyoke run -n 4 ./app            # four ranks on this machine
  mpirun -n 8 rankyoke bind ./app    # a GPU for each rank, under any MPI
  rankyoke doctor                    # when something is wrong`,
	}
	root.SetFlagErrorFunc(usageError)
	cobra.EnableCommandSorting = false
	root.AddCommand(runCommand(), bindCommand(), planCommand(), doctorCommand(), traceCommand(), probeCommand())
	addHelp(root)
	addCompletion(root)
	// Fingers that know mpirun type -np.
	args, first := slices.Clone(os.Args[1:]), 1
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		first++
	}
	if len(args) > first && args[first] == "-np" {
		args[first] = "-n"
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err != nil && cmd == root && !errors.As(err, new(*fault.Error)) {
		return unknownCommand(root, args[0])
	}
	return err
}

// prefix is the top of the installation.
func prefix() string {
	command, _ := os.Executable()
	return filepath.Dir(filepath.Dir(command))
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

// needsProgram ends the flags at the first other word.
func needsProgram(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().SetInterspersed(false)
	cmd.ValidArgsFunction = programs
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usageError(cmd, errors.New("no program is named"))
		}
		return nil
	}
	return cmd
}
