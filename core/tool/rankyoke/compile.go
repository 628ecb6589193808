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

// compile is mpicc and its kin. It becomes the compiler, unless it was asked a question.
func compile(language *config.Compiler) error {
	env := config.EnvOf(os.Environ())
	installation := wrapper.Installation{Prefix: prefix(), Version: version}
	outcome, err := installation.Wrap(language, os.Args[1:], env)
	if err != nil {
		return err
	}
	if outcome.Command == nil {
		fmt.Print(outcome.Answer)
		return nil
	}
	complain(fault.Warnings(outcome.Warnings...))
	return launch.Exec(launch.Rank{Args: outcome.Command, Env: env})
}
