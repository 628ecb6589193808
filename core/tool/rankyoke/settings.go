package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"rankyoke/core/base/config"
	"rankyoke/core/place/machine"
)

// withSettings gives a command a flag for each setting. Its help explains the usual ones, and only names the rest.
func withSettings(cmd *cobra.Command, usual ...string) *cobra.Command {
	for _, s := range config.Table {
		cmd.Flags().String(s.Flag(), s.Default, fmt.Sprintf("%s: %s", s.Meaning, s.Forms))
		flag := cmd.Flags().Lookup(s.Flag())
		if s.Switch {
			flag.NoOptDefVal = "on"
		}
		if !slices.Contains(usual, flag.Name) {
			flag.Annotations = map[string][]string{rarelyNeeded: nil}
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, settingValues(s))
	}
	return cmd
}

// flagged is the settings that were given as flags.
func flagged(cmd *cobra.Command) config.Env {
	env := config.Env{}
	for _, s := range config.Table {
		if flag := cmd.Flags().Lookup(s.Flag()); flag != nil && flag.Changed {
			env[s.Name] = flag.Value.String()
		}
	}
	return env
}

// newProbe reads the settings from the flags and the environment.
func newProbe(overrides config.Env) (machine.Probe, error) {
	probe := machine.Probe{Env: config.EnvOf(os.Environ()).With(overrides)}
	var err error
	if probe.Command, err = os.Executable(); err == nil {
		probe.Settings, err = config.Parse(probe.Env)
	}
	return probe, err
}
