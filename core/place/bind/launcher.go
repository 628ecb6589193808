package bind

import (
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

// MaxRanks is the largest job that can be placed.
const MaxRanks = 1 << 22

// Launch is what a rank's environment says of its place in the job. Unknown ranks are -1 and unknown sizes 0.
type Launch struct {
	Launcher             string // empty if none was found
	Rank, Size           int
	LocalRank, LocalSize int
	// LocalRankVar is the variable that gave LocalRank.
	LocalRankVar string
}

// Several tells whether there is any sign of another rank.
func (l Launch) Several() bool { return l.Size > 1 || l.LocalSize > 1 || l.Rank > 0 || l.LocalRank > 0 }

// OwnLauncher is Launch.Launcher under rankyoke run.
const OwnLauncher = "rankyoke run"

type family struct{ name, onlyIf, localRank, localSize, rank, size string }

// families are in the order of trust. Slurm is last, because every other launcher may run inside it and inherit its variables.
var families = []family{
	{OwnLauncher, "", config.LocalRankVar, config.LocalSizeVar, config.RankVar, config.SizeVar},
	{"torchrun", "TORCHELASTIC_RUN_ID", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "RANK", "WORLD_SIZE"},
	{"Open MPI", "", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
	{"MVAPICH", "", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
	{"MVAPICH", "", "MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE", "MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE"},
	{"Hydra", "", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE"},
	{"jsrun", "", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
	{"Cray PALS", "", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PALS_RANKID", ""},
	{"Cray PALS", "", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE", "PALS_RANKID", ""},
	{"Flux", "", "FLUX_TASK_LOCAL_ID", "", "FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
	{"Slurm", "", "SLURM_LOCALID", "", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
}

// Launched takes every value from the first family whose local rank is set.
func Launched(env config.Env) (Launch, error) { return reader{env: env}.launched() }

func (r reader) launched() (Launch, error) {
	for _, f := range families {
		if r.text(f.localRank) == "" || f.onlyIf != "" && r.text(f.onlyIf) == "" {
			continue
		}
		l := Launch{f.name, r.number(f.rank, -1), r.number(f.size, 0), r.number(f.localRank, -1), r.number(f.localSize, 0), f.localRank}
		switch {
		case f.name == "Slurm":
			l.LocalSize = slurmLocalSize(r.text("SLURM_STEP_TASKS_PER_NODE"), r.number("SLURM_NODEID", -1))
		case f.name == "Cray PALS" && l.LocalSize == 0:
			l.LocalSize = r.number("PMI_LOCAL_SIZE", r.number("PALS_LOCAL_SIZE", 0))
		}
		if r.err == nil && l.LocalSize > 0 && l.LocalRank >= l.LocalSize {
			r.err = fault.New(abi.ErrOther, "%s is %d, but %s says that this node has %s", f.localRank, l.LocalRank, f.name, fault.Count(l.LocalSize, "rank")).
				Fix("unset the variables left over from another job")
		}
		return l, r.err
	}
	// No local rank: look for any sign that this process is one of several.
	l := Launch{Rank: r.number("PMIX_RANK", -1), LocalRank: -1}
	for _, f := range families {
		if f.onlyIf == "" {
			l.Rank, l.Size = max(l.Rank, r.number(f.rank, -1)), max(l.Size, r.number(f.size, 0))
		}
	}
	return l, r.err
}

type reader struct {
	env, shared config.Env
	err         error
}

func (r *reader) text(name string) string {
	value, set := r.env[name]
	if !set {
		value = r.shared[name]
	}
	return strings.TrimSpace(value)
}

func (r *reader) number(name string, unset int) int {
	text := r.text(name)
	if text == "" {
		return unset
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > MaxRanks {
		r.err = fault.New(abi.ErrOther, "%s is %q, which is not a number from 0 to %d", name, text, MaxRanks).Fix("unset it, and let the launcher set it")
		return unset
	}
	return n
}

// slurmLocalSize reads a list such as 2(x3),1 at a node's place in it. It gives 0 if that fails.
func slurmLocalSize(list string, node int) int {
	for item := range strings.SplitSeq(list, ",") {
		tasks, times, repeated := strings.Cut(strings.TrimSuffix(item, ")"), "(x")
		nodes := 1
		if repeated {
			nodes, _ = strconv.Atoi(times)
		}
		if node >= 0 && node < nodes {
			size, _ := strconv.Atoi(tasks)
			return min(max(size, 0), MaxRanks)
		}
		node -= nodes
	}
	return 0
}
