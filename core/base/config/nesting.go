package config

import (
	"slices"
	"strings"
)

// A rank may start a job of its own with another launcher, whose ranks then inherit the variables of ours.
// So our launcher removes every other launcher's marks from its ranks. A process that has both our variables and such
// a mark belongs to the inner job. capi/audit/audit.c follows the same rule.

// PMIVar is the descriptor through which an MPI of MPICH's family reaches its launcher.
const PMIVar = "PMI_FD"

// OwnPMIPrefix starts the value of PMIVar when our launcher has set it. No other launcher writes leading zeros.
const OwnPMIPrefix = "00"

const (
	pmiPortVar = "PMI_PORT"
	// Slurm sets pmiJobVar beside PMIVar, and Hydra does not.
	pmiJobVar = "PMI_JOBID"
	// Open MPI's launcher sets openMPIVar, and our mpiexec does not.
	openMPIVar = "OMPI_COMM_WORLD_NODE_RANK"
)

// launcherMarks are variables of which every launcher that can start an MPI job sets at least one.
var launcherMarks = []string{PMIVar, pmiPortVar, pmiJobVar, openMPIVar, "PMIX_RANK", "PMI_CONTROL_PORT", "PALS_APID"}

// WithoutLauncherMarks is the environment for a rank of ours.
func (e Env) WithoutLauncherMarks() Env {
	cleared := e.With(nil)
	for _, name := range launcherMarks {
		delete(cleared, name)
	}
	return cleared
}

// HasOwnPMI tells whether our launcher has set PMIVar.
func (e Env) HasOwnPMI() bool { return strings.HasPrefix(e[PMIVar], OwnPMIPrefix) }

func (e Env) hasMark(name string) bool { return e[name] != "" && (name != PMIVar || !e.HasOwnPMI()) }

// HasLauncherMarks tells whether another launcher than ours has started the process.
func (e Env) HasLauncherMarks() bool { return slices.ContainsFunc(launcherMarks, e.hasMark) }

// LeftByOuterJob lists the variables that describe a rank of our launcher, if this process belongs to a job that such
// a rank has started with another launcher.
func (e Env) LeftByOuterJob() []string {
	if e[LocalRankVar] == "" || !e.HasLauncherMarks() {
		return nil
	}
	left := []string{JobVar, RankVar, SizeVar, LocalRankVar, LocalSizeVar, ProgramVar}
	if e.HasOwnPMI() {
		left = append(left, PMIVar)
	}

	// Our mpiexec also sets the variables of Open MPI's launcher and of Hydra. The inner launcher has replaced its own.
	if !e.hasMark(openMPIVar) {
		left = append(left, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
			"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE")
	}
	usesPMI := e.hasMark(PMIVar) || e.hasMark(pmiPortVar)
	isHydra := usesPMI && !e.hasMark(pmiJobVar) && e["FLUX_TASK_RANK"] == ""
	if !isHydra {
		left = append(left, "MPI_LOCALRANKID", "MPI_LOCALNRANKS")
	}
	return left
}

// AuditVar lists the modules that the loader consults, and AuditModule is the file name of ours.
const (
	AuditVar    = "LD_AUDIT"
	AuditModule = "librankyoke_audit.so"
)

// WatchLayer is the library that watches a program on the site's MPI, below the top of the installation.
const WatchLayer = "lib/rankyoke/librankyoke_watch.so"

// OtherAuditModules gives the value of AuditVar without our module, and tells whether that was there.
func (e Env) OtherAuditModules() (others string, hadOurs bool) {
	all := strings.FieldsFunc(e[AuditVar], func(c rune) bool { return c == ':' })
	count := len(all)
	kept := slices.DeleteFunc(all, func(path string) bool { return strings.HasSuffix(path, "/"+AuditModule) })
	return strings.Join(kept, ":"), len(kept) < count
}
