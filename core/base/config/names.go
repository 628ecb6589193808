package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

const prefix = "RYK_"

// The variables that Rankyoke sets for a rank.
const (
	RankVar      = "RYK_RANK"
	SizeVar      = "RYK_SIZE"
	LocalRankVar = "RYK_LOCAL_RANK"
	LocalSizeVar = "RYK_LOCAL_SIZE"
	GPUVar       = "RYK_GPU"
	GPUsVar      = "RYK_GPUS"
	BoundVar     = "RYK_BOUND"
	ProgramVar   = "RYK_PROGRAM"
	JobVar       = "RYK_JOB"
)

// Exported describes the variables that Rankyoke sets.
var Exported = []struct{ Name, Meaning string }{
	{Name: RankVar, Meaning: "the rank, under rankyoke run"},
	{Name: SizeVar, Meaning: "the number of ranks, under rankyoke run"},
	{Name: LocalRankVar, Meaning: "the rank on its node, under rankyoke run"},
	{Name: LocalSizeVar, Meaning: "the number of ranks on the node, under rankyoke run"},
	{Name: ProgramVar, Meaning: "which of the programs of mpiexec's colon form this rank runs, from 0"},
	{Name: GPUVar, Meaning: "the UUID of a bound rank's GPU, or none"},
	{Name: GPUsVar, Meaning: "the UUIDs of all its GPUs, with commas between them"},
	{Name: BoundVar, Meaning: "private: the settings and the mask from which the rank was bound"},
	{Name: JobVar, Meaning: "private: where the job's shared memory is"},
}

// Compiler is what one of the wrappers runs. The first of its variables that is set names it.
type Compiler struct {
	Language  string
	Variables []string
	Default   string
}

// Compilers are for mpicc, mpicxx and mpifort.
var Compilers = [...]Compiler{
	{Language: "C", Variables: []string{"RYK_CC", "OMPI_CC", "MPICH_CC"}, Default: "cc"},
	{Language: "C++", Variables: []string{"RYK_CXX", "OMPI_CXX", "MPICH_CXX"}, Default: "c++"},
	{Language: "Fortran", Variables: []string{"RYK_FC", "OMPI_FC", "MPICH_FC"}, Default: "gfortran"},
}

// Find returns the variable for a setting's name in any case, with or without RYK_.
func Find(name string) (string, error) {
	spelt := strings.ReplaceAll(strings.ToUpper(strings.TrimSpace(name)), "-", "_")
	wanted := prefix + strings.TrimPrefix(spelt, prefix)
	if nearest := nearestSetting(wanted); nearest != wanted {
		return "", fault.New(abi.ErrArg, "%q is not a setting", name).Fix("the nearest is %s", nearest)
	}
	return wanted, nil
}

// Misspelt has a warning for each RYK_ variable that means nothing.
func Misspelt(env Env) []string {
	var warnings []string
	for name := range env {
		upper := strings.ToUpper(name)
		if strings.HasPrefix(upper, prefix) && !known(name) {
			warnings = append(warnings,
				fmt.Sprintf("%s is not a setting and is ignored; the nearest is %s", name, nearestSetting(upper)))
		}
	}
	slices.Sort(warnings)
	return warnings
}

func known(name string) bool {
	for _, variable := range Exported {
		if variable.Name == name {
			return true
		}
	}
	return slices.ContainsFunc(Table, func(s Setting) bool { return s.Name == name }) ||
		slices.ContainsFunc(Compilers[:], func(c Compiler) bool { return c.Variables[0] == name })
}

func nearestSetting(name string) string {
	return slices.MinFunc(Table, func(a, b Setting) int {
		return cmp.Compare(levenshtein.ComputeDistance(name, a.Name), levenshtein.ComputeDistance(name, b.Name))
	}).Name
}
