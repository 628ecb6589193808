package watch

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/place/bind"
)

// jobVariables have one value throughout a job, and another in the next. The first group that is set counts.
// Slurm's come last, because every other launcher may run inside it.
var jobVariables = [][]string{
	{"I_MPI_HYDRA_UUID"},
	{"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
	{"PALS_APID"},
	{"FLUX_JOB_ID"},
	{"SLURM_JOB_ID", "SLURM_STEP_ID"},
}

// jobKey is the same for every rank of a job. Asking the other ranks would hang a job in which some are not watched.
// If two jobs get one key, each rank appears twice, and nothing is proved of either.
func jobKey(env config.Env, launch bind.Launch) string {
	digest := sha256.Sum256([]byte(jobIdentity(env, launch)))
	return fmt.Sprintf("%x", digest[:6])
}

func jobIdentity(env config.Env, launch bind.Launch) string {
	if launch.Launcher == "Hydra" {
		if port := hydraControlPort(); port != "" {
			return port
		}
	}
	for _, group := range jobVariables {
		if env[group[0]] == "" {
			continue
		}
		var values []string
		for _, name := range group {
			values = append(values, env[name])
		}
		return strings.Join(values, " ")
	}
	if launch.Several() {
		return fmt.Sprint(launch.Launcher, launch.Size)
	}
	return fmt.Sprint(nodeName(), os.Getppid())
}

// hydraControlPort is the address of MPICH's mpiexec, which its proxy on each node has as an argument.
func hydraControlPort() string {
	for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
		words := procList(pid, "cmdline")
		if i := slices.Index(words, "--control-port"); i >= 0 && i+1 < len(words) {
			return words[i+1]
		}
		// Intel's proxy has no such argument, and one further up belongs to another job.
		if strings.HasSuffix(words[0], "hydra_pmi_proxy") {
			break
		}
	}
	return ""
}

func hostName() string {
	name, _ := os.Hostname()
	return name
}

// nodeName can name a file, and tells apart two machines that have one host name.
func nodeName() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return fmt.Sprintf("%s-%.8s", strings.ReplaceAll(hostName(), "/", "_"), boot)
}
