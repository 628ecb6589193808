package main

import (
	"github.com/spf13/cobra"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
	"rankyoke/core/tool/launch"
)

func bindCommand() *cobra.Command {
	return needsProgram(withSettings(&cobra.Command{
		Use:   "bind [flags] PROGRAM [ARGUMENTS]",
		Short: "Under any launcher, bind this rank and become the program",
		Long: `Goes between a launcher, such as mpirun or srun, and a program built with any MPI. It picks this
rank's GPU and CPUs, hides the other GPUs, and becomes PROGRAM. Flags go before PROGRAM.`,
		Example: `  mpirun -n 8 rankyoke bind --show ./app
  srun rankyoke bind --select name=K40 ./app`,
		RunE: func(cmd *cobra.Command, args []string) error {
			probe, err := newProbe(flagged(cmd))
			if err != nil {
				return err
			}
			plan, err := probe.PlaceSelf()
			if err != nil {
				return err
			}
			at := &plan.Ranks[0]
			if at.LocalRank <= 0 {
				complain(fault.Warnings(append(config.Misspelt(probe.Env), plan.Warnings...)...))
			}
			if probe.Settings.Show {
				started, _ := bind.Launched(probe.Env)
				complain(at.Row(max(started.Rank, 0)).Line())
			}
			rank := launch.Bound(probe, plan)[0]
			rank.Args = args
			return launch.Exec(rank)
		},
	}, "show", "select", "surplus", "memory", "map", "stall", "stall-end", "trace"))
}
