package main

import (
	"github.com/spf13/cobra"

	"rankyoke/core/bind"
	"rankyoke/core/config"
	"rankyoke/core/fault"
	"rankyoke/core/launch"
)

func bindCommand() *cobra.Command {
	return needsProgram(withSettings(&cobra.Command{
		Use:     "bind [flags] PROGRAM [ARGUMENTS]",
		Short:   "Under any launcher, bind this rank and become the program",
		Example: "  mpirun -n 8 rankyoke bind --select name=K40 ./app",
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
	}))
}
