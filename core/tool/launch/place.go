package launch

import (
	"slices"
	"strconv"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// Describe is a job of some ranks on this machine, as the launcher would find it.
func Describe(probe machine.Probe, ranks int) (*bind.Job, error) {
	node, err := probe.Node()
	return &bind.Job{
		Version: bind.FormatVersion,
		Nodes:   []bind.Node{node},
		Env:     bind.Relevant(probe.Env),
		Ranks:   make([]bind.Rank, ranks),
	}, err
}

// Fresh removes what a parent rank's environment says about that rank. A mask that confines it stays.
func Fresh(env config.Env) config.Env {
	fresh := env.With(nil)
	for _, variable := range config.Exported {
		delete(fresh, variable.Name)
	}
	return fresh
}

// Bound starts each rank where a plan says.
func Bound(probe machine.Probe, placed machine.Placed) []Rank {
	ranks := make([]Rank, len(placed.Ranks))
	for i := range ranks {
		at := &placed.Ranks[i]
		rank := &ranks[i]
		rank.Env = probe.Env
		if !at.Kept() {
			rank.Env = at.Assignment().Apply(probe.Env, probe.Settings, placed.Job)
		}
		if at.Pin {
			rank.CPUs = at.CPUs
		}
		rank.Advice = func() string {
			path, _ := findProgramFor(*rank)
			return machine.Advice(at, path)
		}
	}
	return ranks
}

// Unbound starts ranks that see every GPU and CPU.
func Unbound(probe machine.Probe, ranks int) []Rank {
	return slices.Repeat([]Rank{{Env: probe.Env}}, ranks)
}

// OthersVariables tells a rank's place to the scripts that were written for Open MPI's launcher or MPICH's.
func OthersVariables(rank, size int) config.Env {
	env := config.Env{}
	for _, name := range []string{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "PMI_RANK", "MPI_LOCALRANKID"} {
		env[name] = strconv.Itoa(rank)
	}
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "PMI_SIZE", "MPI_LOCALNRANKS"} {
		env[name] = strconv.Itoa(size)
	}
	return env
}
