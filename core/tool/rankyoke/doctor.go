package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"rankyoke/core/base/config"
	"rankyoke/core/base/mpiabi"
	"rankyoke/core/engine/site"
	"rankyoke/core/place/choice"
	"rankyoke/core/place/diagnose"
	"rankyoke/core/place/machine"
)

func doctorCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "doctor [PROGRAM]",
		Short: "Check this machine, or a program, and say what to do",
		Long: `Checks the driver, GPUs, mask, settings, launcher and limits, and gives a remedy for each problem.
With a PROGRAM, says which MPI it and its libraries were built for, whether rankyoke run can serve
it, and which of its MPI calls Rankyoke lacks. The exit status is 1 if there is a problem.`,
		Example: `  rankyoke doctor
  srun -n 1 rankyoke doctor    # as a job would see a compute node
  rankyoke doctor ./app        # can rankyoke run serve it?`,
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
	if len(args) == 0 {
		return examineMachine(cmd), nil
	}
	objects, err := machine.Objects(args[0])
	if err != nil {
		return nil, err
	}
	return diagnose.ExamineProgram(objects, hasLayer), nil
}

// hasLayer tells whether this installation has a library that stands in for those of an ABI.
func hasLayer(family *mpiabi.ABI) bool {
	found := false
	_ = filepath.WalkDir(filepath.Join(prefix(), "lib/rankyoke"), func(path string, _ fs.DirEntry, _ error) error {
		found = found || mpiabi.OfLibrary(path) == family
		return nil
	})
	return found
}

func examineMachine(cmd *cobra.Command) []diagnose.Finding {
	probe, err := newProbe(flagged(cmd))
	if err != nil {
		// A bad setting is one of the findings.
		probe.Settings, _ = config.Parse(nil)
	}
	facts := probe.Facts()
	surroundings, _ := probe.Surroundings()
	facts.Engine, facts.EngineFault = choice.Make(surroundings)
	library, err := site.Load(facts.Engine.Libraries, facts.Engine.Reason)
	facts.MPIFault = err
	if err == nil {
		facts.MPI = fmt.Sprintf("%s (%s)", library.Path, library.Title)
	}
	return diagnose.Examine(facts)
}
