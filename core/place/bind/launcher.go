package bind

import (
	"strconv"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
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
	// jobVars are those that together name the job.
	jobVars []string
}

// Several tells whether there is any sign of another rank.
func (l Launch) Several() bool { return l.Size > 1 || l.LocalSize > 1 || l.Rank > 0 || l.LocalRank > 0 }

// IsSlurm tells whether the variables are Slurm's, which a batch script has too.
func (l Launch) IsSlurm() bool { return l.Launcher == slurm }

// JobName is the same for all the ranks of a job, and differs between jobs. It is empty if the launcher gives none.
func (l Launch) JobName(env config.Env) string {
	var name string
	for _, variable := range l.jobVars {
		if value := env[variable]; value != "" {
			name += variable + "=" + value + " "
		}
	}
	return name
}

// Values of Launch.Launcher.
const (
	OwnLauncher = "rankyoke run"
	Hydra       = "Hydra"
	openMPI     = "Open MPI"
	crayPALS    = "Cray PALS"
	slurm       = "Slurm"
)

// A family is the names of one launcher's variables. They count only if onlyIf, where there is one, is set.
type family struct {
	name, onlyIf         string
	localRank, localSize string
	rank, size           string
	job                  []string
}

// prefixed is a family whose four variables differ only in their endings.
func prefixed(name, prefix string, job ...string) family {
	return family{
		name: name, job: job,
		localRank: prefix + "LOCAL_RANK", localSize: prefix + "LOCAL_SIZE", rank: prefix + "RANK",
		size: prefix + "SIZE",
	}
}

// families are in the order of trust. Slurm is last, because every other launcher may run inside it and inherit its
// variables.
var families = []family{
	prefixed(OwnLauncher, "RYK_", config.JobVar),
	{
		name: "torchrun", onlyIf: "TORCHELASTIC_RUN_ID", job: []string{"TORCHELASTIC_RUN_ID", "MASTER_PORT"},
		localRank: "LOCAL_RANK", localSize: "LOCAL_WORLD_SIZE", rank: "RANK", size: "WORLD_SIZE",
	},
	prefixed(openMPI, "OMPI_COMM_WORLD_", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"),
	prefixed("MVAPICH", "MV2_COMM_WORLD_", "MPIRUN_ID"),
	prefixed("MVAPICH", "MVP_COMM_WORLD_", "MPIRUN_ID"),
	{name: Hydra, localRank: "MPI_LOCALRANKID", localSize: "MPI_LOCALNRANKS", rank: "PMI_RANK", size: "PMI_SIZE"},
	prefixed("jsrun", "JSM_NAMESPACE_", "PMIX_NAMESPACE"),
	{
		name: crayPALS, job: []string{"PALS_APID"},
		localRank: "PALS_LOCAL_RANKID", localSize: "PALS_LOCAL_SIZE", rank: "PALS_RANKID",
	},
	{
		name: crayPALS, job: []string{"PALS_APID"},
		localRank: "PMI_LOCAL_RANK", localSize: "PMI_LOCAL_SIZE", rank: "PALS_RANKID",
	},
	{
		name: "Flux", job: []string{"FLUX_JOB_ID"},
		localRank: "FLUX_TASK_LOCAL_ID", rank: "FLUX_TASK_RANK", size: "FLUX_JOB_SIZE",
	},
	{
		name: slurm, job: []string{"SLURM_JOB_ID", "SLURM_STEP_ID"},
		localRank: "SLURM_LOCALID", rank: "SLURM_PROCID", size: "SLURM_STEP_NUM_TASKS",
	},
}

// Launched takes every value from the first family whose local rank is set.
func Launched(env config.Env) (Launch, error) { return reader{env: env}.launched() }

// reader reads a rank's variables, and then those that all ranks share. It keeps the last error.
type reader struct {
	env, shared config.Env
	err         error
}

func (r reader) launched() (Launch, error) {
	for i := range families {
		f := &families[i]
		if r.text(f.localRank) != "" && (f.onlyIf == "" || r.text(f.onlyIf) != "") {
			launch := r.read(f)
			return launch, r.err
		}
	}
	// No local rank: look for any sign that this process is one of several.
	launch := Launch{Rank: r.number("PMIX_RANK", -1), LocalRank: -1}
	for _, f := range families {
		if f.onlyIf == "" {
			launch.Rank = max(launch.Rank, r.number(f.rank, -1))
			launch.Size = max(launch.Size, r.number(f.size, 0))
		}
	}
	return launch, r.err
}

func (r *reader) read(f *family) Launch {
	launch := Launch{
		Launcher:     f.name,
		Rank:         r.number(f.rank, -1),
		Size:         r.number(f.size, 0),
		LocalRank:    r.number(f.localRank, -1),
		LocalSize:    r.number(f.localSize, 0),
		LocalRankVar: f.localRank,
		jobVars:      f.job,
	}
	switch {
	case f.name == slurm:
		launch.LocalSize = slurmLocalSize(r.text("SLURM_STEP_TASKS_PER_NODE"), r.number("SLURM_NODEID", -1))
	case f.name == crayPALS && launch.LocalSize == 0:
		launch.LocalSize = r.number("PMI_LOCAL_SIZE", r.number("PALS_LOCAL_SIZE", 0))
	}
	if r.err == nil && launch.LocalSize > 0 && launch.LocalRank >= launch.LocalSize {
		r.err = fault.New(abi.ErrOther, "%s is %d, but %s says that this node has %s",
			f.localRank, launch.LocalRank, f.name, fault.Count(launch.LocalSize, "rank")).
			Fix("unset the variables left over from another job")
	}
	return launch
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
		r.err = fault.New(abi.ErrOther, "%s is %q, which is not a number from 0 to %d", name, text, MaxRanks).
			Fix("unset it, and let the launcher set it")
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

// The variables in which Slurm counts GPUs.
const (
	slurmGPUsPerTask = "SLURM_GPUS_PER_TASK"
	slurmTRESPerTask = "SLURM_TRES_PER_TASK"
	slurmGPUsOnNode  = "SLURM_GPUS_ON_NODE"
	// Slurm 22.05's srun states its own --gpus-per-task only here.
	slurmTRESBind = "SLURMD_TRES_BIND"
)

var schedulerVariables = []string{slurmGPUsPerTask, slurmTRESPerTask, slurmGPUsOnNode, slurmTRESBind}

var (
	// A count may follow a model, as in a100:2.
	gpuCount = lazy.Regexp(`(?:^|[,:=])(\d{1,4})(?:,|$)`)
	// Among other resources, it is gres/gpu=2, gres:gpu:2 or gres/gpu:a100=2.
	tresCount = lazy.Regexp(`gres[/:]gpu(?::[^,:=]+)?[:=](\d{1,4})\b`)
	// In a binding, it is gpu:per_task:2.
	bindCount = lazy.Regexp(`gpu:(?:verbose,)?per_task:(\d{1,4})\b`)
)

// gpusPerTask is how many GPUs the scheduler says that each task has, or 0.
func gpusPerTask(env config.Env) (gpus int) {
	counts := gpuCount().FindAllStringSubmatch(strings.TrimSpace(env[slurmGPUsPerTask]), -1)
	if counts == nil {
		counts = tresCount().FindAllStringSubmatch(env[slurmTRESPerTask], -1)
	}
	if counts == nil {
		counts = bindCount().FindAllStringSubmatch(env[slurmTRESBind], -1)
	}
	for _, count := range counts {
		n, _ := strconv.Atoi(count[1])
		gpus += n
	}
	return gpus
}

// gpusOnNode is how many GPUs the scheduler says that the job has on a node, or 0.
func gpusOnNode(env config.Env) int {
	gpus, _ := strconv.Atoi(env[slurmGPUsOnNode])
	return gpus
}
