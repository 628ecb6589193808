package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/tool/watch"
)

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status [FOLDER]",
		Short: "Show where the ranks of a running job are now",
		Long: `Shows each rank's call, its line, and whom it waits for. It serves a job that was started with
--stall or RYK_STALL, from any machine that shares its folder, and any job of rankyoke run on this
machine. FOLDER is the job's RYK_STALL_DIR or else its working folder. By default it is your own.`,
		Example: `  rankyoke status
  rankyoke status /scratch/run42`,
		Args: func(cmd *cobra.Command, args []string) error {
			if err := cobra.MaximumNArgs(1)(cmd, args); err != nil {
				return usageError(cmd, err)
			}
			return nil
		},
		RunE: showStatus,
	}
}

func showStatus(cmd *cobra.Command, args []string) error {
	settings, err := config.Parse(config.EnvOf(os.Environ()))
	if err != nil {
		return err
	}
	folder := settings.StallDir
	if len(args) > 0 {
		folder = args[0]
	}
	text, err := watch.Status(folder)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}

// watchCommand holds the two steps that the watching layer starts.
func watchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "watch", Hidden: true}
	cmd.AddCommand(
		&cobra.Command{Use: "join RECORD SETTINGS", Args: cobra.ExactArgs(2), Run: joinWatcher},
		&cobra.Command{Use: "node KEY", Args: cobra.ExactArgs(1), Run: watchNode},
	)
	return cmd
}

func joinWatcher(_ *cobra.Command, args []string) {
	env := config.EnvOf(os.Environ()).With(config.EnvOf(strings.Split(args[1], "\n")))
	if err := watch.Join(args[0], env); err != nil {
		complain(fault.Warnings(fmt.Sprint("this rank runs unwatched: ", err)))
	}
}

func watchNode(_ *cobra.Command, args []string) {
	if err := watch.WatchNode(args[0], config.EnvOf(os.Environ())); err != nil {
		complain(fault.Warnings(fmt.Sprint("the ranks of this node run unwatched: ", err)))
	}
}
