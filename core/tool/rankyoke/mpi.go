package main

import (
	"fmt"
	"os"
	"strconv"

	"rankyoke/core/base/config"
	"rankyoke/core/place/machine"
	"rankyoke/core/tool/launch"
	"rankyoke/core/tool/mpiexec"
)

func runAsMpiexec() error {
	hostname, _ := os.Hostname()
	job, err := mpiexec.Parse(os.Args[1:], mpiexec.Site{
		Env:      config.EnvOf(os.Environ()),
		Hostname: hostname,
		Cores:    machine.UsableCPUs(),
		Topology: machine.OwnTopology,
		ReadFile: os.ReadFile,
	})
	switch {
	case err != nil:
		return err
	case job.Help:
		fmt.Print(mpiexec.Usage())
		return nil
	case job.Version:
		fmt.Println("mpiexec (Rankyoke)", version)
		return nil
	}
	size := job.Size()
	ranks, err := placeAsMapped(job.Env, size, job.NoBind, job.Mapping)
	if err != nil {
		return err
	}
	next := 0
	for number, program := range job.Programs {
		for range program.Ranks {
			rank := &ranks[next]
			rank.Args = program.Args
			rank.Dir = program.Dir
			rank.Env = rank.Env.With(program.Env).With(launch.OthersVariables(next, size))
			rank.Env[config.ProgramVar] = strconv.Itoa(number)
			next++
		}
	}
	return start(launch.Job{Ranks: ranks, Label: job.Label, Timeout: job.Timeout})
}
