// Command rankyoke starts, binds and explains jobs. It holds flags and printing only.
// Each subcommand has the file of its name. Called by the name of a compiler wrapper or of mpiexec, it is that.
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
	// A rank of ours may have started this through another launcher.
	for _, name := range config.EnvOf(os.Environ()).LeftByOuterJob() {
		_ = os.Unsetenv(name)
	}
	name := filepath.Base(os.Args[0])
	if language := wrapper.Names[name]; language != nil {
		return compile(language)
	}
	if name == "mpiexec" || name == "mpirun" {
		return runAsMpiexec()
	}

	root := rootCommand()
	args := withRanksFlag(os.Args[1:])
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if _, explained := errors.AsType[*fault.Error](err); err != nil && cmd == root && !explained {
		return unknownCommand(root, args[0])
	}
	return err
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "rankyoke",
		Version: version,
		Long: "Rankyoke gives each rank the right GPU, and runs MPI programs.\n" +
			"Its compiler wrappers and mpiexec are in " + filepath.Join(prefix(), "lib/rankyoke/mpi/bin") + "\n" +
			"The manual and examples are in " + filepath.Join(prefix(), "share/doc/rankyoke"),
		Example: `  rankyoke run -n 4 ./app            # four ranks on this machine
  mpirun -n 8 rankyoke bind ./app    # a GPU for each rank, under any MPI
  rankyoke doctor                    # when something is wrong`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	cobra.EnableCommandSorting = false
	root.AddCommand(runCommand(), bindCommand(), planCommand(), doctorCommand(), traceCommand(), probeCommand())
	root.AddCommand(statusCommand(), watchCommand(), manualCommand())
	addHelp(root)
	addCompletion(root)
	return root
}

// withRanksFlag turns -np into -n, for fingers that know mpirun. Only the first flag is surely ours.
func withRanksFlag(args []string) []string {
	firstFlag := 1
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		firstFlag++
	}
	args = slices.Clone(args)
	if len(args) > firstFlag && args[firstFlag] == "-np" {
		args[firstFlag] = "-n"
	}
	return args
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
	return fault.New(abi.ErrArg, "%v", err).
		Fix("the usage is %s; see %s --help", cmd.UseLine(), cmd.CommandPath())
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
