package main

import (
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
	"rankyoke/core/tool/launch"
	"rankyoke/core/tool/mpiexec"
)

// placeRanks binds the ranks of a job on this machine.
func placeRanks(overrides config.Env, ranks int, noBind bool) ([]launch.Rank, error) {
	return placeAsMapped(overrides, ranks, noBind, mpiexec.Mapping{})
}

// placeAsMapped is placeRanks for a command line that may say which CPUs the ranks get.
func placeAsMapped(overrides config.Env, ranks int, noBind bool, mapping mpiexec.Mapping) ([]launch.Rank, error) {
	if err := launch.CheckSize(ranks); err != nil {
		return nil, err
	}
	probe, err := newProbe(overrides)
	complain(fault.Warnings(config.Misspelt(probe.Env)...))
	if err != nil {
		return nil, err
	}
	probe.Env = launch.Fresh(probe.Env)
	mapped, err := mapping.Assign(ranks)
	if err != nil {
		return nil, err
	}

	placed := launch.Unbound(probe, ranks)
	if probe.Settings.Bind && !noBind {
		job, err := launch.Describe(probe, ranks)
		if err != nil {
			return nil, err
		}
		mapping.Constrain(job, mapped)
		plan, err := probe.Place(job, machine.OwnName())
		if err != nil {
			return nil, err
		}
		mapping.Widen(plan.Plan)
		complain(fault.Warnings(plan.Warnings...))
		if probe.Settings.Show {
			complain(bind.Table(plan.Rows(), plan.UnusedRows()))
		}
		placed = launch.Bound(probe, plan)
	} else if mapped == nil {
		mapped = mapping.Spread(ranks)
	}
	for rank, cpus := range mapped {
		placed[rank].CPUs = cpus
	}
	return placed, nil
}
