package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"rankyoke/core/config"
	"rankyoke/core/diagnose"
)

func doctorCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "doctor",
		Short: "Check the driver, GPUs, mask, settings, launcher and limits",
		Long:  "Checks this machine and says what to do about each problem. The exit status is 1 if there is one.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			probe, err := newProbe(cmd)
			if err != nil {
				// A bad setting is one of the findings.
				probe.Settings, _ = config.Parse(nil)
			}
			findings := diagnose.Examine(probe.Facts())
			fmt.Print(diagnose.Report(findings))
			if slices.ContainsFunc(findings, func(f diagnose.Finding) bool { return f.Level == diagnose.Problem }) {
				return exitStatus(1)
			}
			return nil
		},
	})
}
