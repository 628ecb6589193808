package main

import (
	"github.com/spf13/cobra"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
	"rankyoke/core/tool/launch"
	"rankyoke/core/tool/watch"
)

func bindCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bind [flags] PROGRAM [ARGUMENTS]",
		Short: "Under any launcher, bind this rank and become the program",
		Long: `Goes between a launcher, such as mpirun or srun, and a program built with any MPI. It picks this
rank's GPU and CPUs, hides the other GPUs, and becomes PROGRAM. Flags go before PROGRAM.`,
		Example: `  mpirun -n 8 rankyoke bind --show ./app
  srun rankyoke bind --select name=K40 ./app
  srun rankyoke bind --stall 2m --stall-end on ./app    # explain a hang, and end a deadlock`,
		RunE: bindAndExec,
	}
	withSettings(cmd, "show", "select", "surplus", "memory", "map", "gpus-per-rank", "stall", "stall-end", "trace")
	return needsProgram(cmd)
}

func bindAndExec(cmd *cobra.Command, args []string) error {
	probe, err := newProbe(flagged(cmd))
	if err != nil {
		return err
	}
	placed, err := probe.PlaceSelf()
	if err != nil {
		return err
	}
	at := &placed.Ranks[0]
	started, _ := bind.Launched(probe.Env)
	if at.LocalRank <= 0 {
		complain(fault.Warnings(config.Misspelt(probe.Env)...))
	}
	complain(fault.Warnings(placed.OwnWarnings()...))
	// No report can follow a failure, because this process will be gone. So one rank of the job speaks beforehand.
	if at.LocalRank == len(at.Shown) && started.Rank <= at.LocalRank && probe.Env["RYK_BIND"] == "" {
		complain(fault.Warnings(machine.BlindChoice(at, args[0])...))
	}
	if started.Rank <= 0 {
		complain(fault.Warnings(watch.Obstacles(probe.Env, probe.Settings, args[0])...))
	}
	if probe.Settings.Show {
		complain(placed.Lines(at.Row(max(started.Rank, 0))))
	}
	rank := launch.Bound(probe, placed)[0]
	rank.Args = args
	rank.Env, err = watch.Preload(rank.Env, probe.Settings, prefix())
	if err != nil {
		return err
	}
	placed.Claims.Bequeath()
	return launch.Exec(rank)
}
