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
	job, err := mpiexec.Parse(os.Args[1:], mpiexec.Site{Env: config.EnvOf(os.Environ()), Hostname: hostname, Cores: machine.UsableCPUs(), ReadFile: os.ReadFile})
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
	size := 0
	for _, program := range job.Programs {
		size += min(program.Ranks, 1<<30)
	}
	ranks, err := placeRanks(job.Env, size, job.NoBind)
	if err != nil {
		return err
	}
	next := 0
	for number, program := range job.Programs {
		for range program.Ranks {
			r := &ranks[next]
			r.Args, r.Dir = program.Args, program.Dir
			r.Env = r.Env.With(program.Env).With(launch.OthersVariables(next, size)).With(config.Env{config.ProgramVar: strconv.Itoa(number)})
			next++
		}
	}
	return start(launch.Job{Ranks: ranks, Label: job.Label})
}
