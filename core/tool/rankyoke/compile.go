package main

import (
	"fmt"
	"os"

	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/tool/launch"
	"rankyoke/core/tool/wrapper"
)

// The programs in lib/rankyoke/mpi/bin are links to this command, which goes by the name that it was called by.

func compile(language *config.Compiler) error {
	env := config.EnvOf(os.Environ())
	outcome, err := wrapper.Installation{Prefix: prefix(), Version: version, Offloads: wrapper.Offloads}.Wrap(language, os.Args[1:], env)
	if outcome.Command != nil {
		complain(fault.Warnings(wrapper.Promotions(os.Args[1:])...))
		return launch.Exec(launch.Rank{Args: outcome.Command, Env: env})
	}
	fmt.Print(outcome.Answer)
	return err
}
