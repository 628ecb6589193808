package main

import (
	"errors"

	"github.com/spf13/cobra"

	"rankyoke/core/tool/launch"
)

func runCommand() *cobra.Command {
	var ranks int
	var label, noBind bool
	cmd := &cobra.Command{
		Use:   "run -n N [flags] PROGRAM [ARGUMENTS]",
		Short: "Start N ranks on this machine, each bound to its GPU and CPUs",
		Long: `Starts N ranks of PROGRAM on this machine, each bound to its GPU and CPUs. PROGRAM may have been
built with Rankyoke, Open MPI, MPICH or Intel MPI. No GPU is needed. Flags go before PROGRAM. Rank 0
gets standard input. If a rank fails, the job ends with its exit status.`,
		Example: `  rankyoke run -n 4 ./solver input.dat
  rankyoke run -n 4 python solve.py
  rankyoke run -n 4 --show --surplus host ./solver    # one rank to a GPU, the rest on CPUs`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("ranks") {
				return usageError(cmd, errors.New("the number of ranks is missing"))
			}
			placed, err := placeRanks(flagged(cmd), ranks, noBind)
			if err != nil {
				return err
			}
			for i := range placed {
				placed[i].Args = args
			}
			return start(launch.Job{Ranks: placed, Label: label})
		},
	}
	cmd.Flags().IntVarP(&ranks, "ranks", "n", 0, "start `N` ranks; -np also works, as the first flag")
	cmd.Flags().BoolVar(&label, "label", false, "put the rank before each line of output")
	cmd.Flags().BoolVar(&noBind, "no-bind", false,
		"leave every GPU and CPU to every rank, for a program that chooses for itself")
	return needsProgram(withSettings(cmd, "show", "select", "surplus", "trace", "check"))
}

func start(job launch.Job) error {
	status, err := launch.Run(job)
	if err != nil {
		return err
	}
	return exitStatus(status)
}
