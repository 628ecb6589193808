package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"rankyoke/core/base/config"
	"rankyoke/core/engine/site"
	"rankyoke/core/place/choice"
	"rankyoke/core/place/diagnose"
	"rankyoke/core/place/machine"
)

func doctorCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "doctor [PROGRAM]",
		Short: "Check this machine, or a program's MPI calls, and say what to do",
		Long: `Checks the driver, GPUs, mask, settings, launcher and limits, and gives a remedy for each problem.
With a PROGRAM, lists the MPI calls that it and its libraries need and Rankyoke lacks.
The exit status is 1 if there is a problem or a missing call.`,
		Example: `  rankyoke doctor
  srun -n 1 rankyoke doctor    # as a job would see a compute node
  rankyoke doctor ./app        # would it build with Rankyoke's mpicc?`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd, fmt.Errorf("%d programs are named, and it examines one", len(args)))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			findings, err := examine(cmd, args)
			if err != nil {
				return err
			}
			fmt.Print(diagnose.Report(findings))
			if slices.ContainsFunc(findings, func(f diagnose.Finding) bool { return f.Level == diagnose.Problem }) {
				return exitStatus(1)
			}
			return nil
		},
	})
}

func examine(cmd *cobra.Command, args []string) ([]diagnose.Finding, error) {
	if len(args) > 0 {
		objects, err := machine.Objects(args[0])
		if err != nil {
			return nil, err
		}
		return diagnose.ExamineProgram(objects), nil
	}
	probe, err := newProbe(flagged(cmd))
	if err != nil {
		// A bad setting is one of the findings.
		probe.Settings, _ = config.Parse(nil)
	}
	facts := probe.Facts()
	surroundings, _ := probe.Surroundings()
	facts.Engine, facts.EngineFault = choice.Make(surroundings)
	library, err := site.Load(facts.Engine.Libraries, facts.Engine.Reason)
	if facts.MPIFault = err; err == nil {
		facts.MPI = fmt.Sprintf("%s (%s)", library.Path, library.Title)
	}
	return diagnose.Examine(facts), nil
}
