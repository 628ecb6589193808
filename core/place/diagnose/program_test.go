package diagnose

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/core/base/mpiabi"
)

func TestWhichMPIAProgramWasBuiltFor(t *testing.T) {
	calling := func(path, soname string) Object {
		return Object{Path: path, Imports: []string{"MPI_Send", "malloc"}, Needs: []string{"libc.so.6", soname}}
	}
	ours := Object{Path: "app", Imports: []string{"ryk_private_use_standard_names"}, DefinesMPI: true}
	profiler := calling("libdarshan.so", "libmpi.so.12")
	profiler.DefinesMPI = true
	unused := Object{Path: "libidle.so", Needs: []string{"libmpi.so.40"}}

	for _, c := range []struct {
		objects []Object
		level   Level
		state   string
	}{
		{objects: []Object{ours, profiler, unused}, level: Fine, state: "built with Rankyoke's wrappers, and runs"},
		{
			objects: []Object{ours, calling("libhdf5.so", "libmpich.so.12")},
			level:   Problem, state: "libhdf5.so calls another MPI, libmpich.so.12",
		},
		{
			objects: []Object{{Path: "app"}, calling("libfftw.so", "libmpi_mpifh.so.40")},
			level:   Fine,
			state:   "app was built for Open MPI's ABI (libmpi_mpifh.so.40), and rankyoke run can serve it",
		},
		{objects: []Object{calling("app", "libmpi_gnu_123.so.12")}, level: Note, state: "for the MPICH ABI"},
		{objects: []Object{calling("app", "libmpi.so.20")}, level: Problem, state: "does not know"},
		{
			objects: []Object{calling("app", "libmpi.so.40"), calling("libb.so", "libmpi.so.12")},
			level:   Problem, state: "but libb.so calls libmpi.so.12",
		},
		{objects: []Object{{Path: "app", DefinesMPI: true}}, level: Problem, state: "linked statically"},
		{objects: []Object{{Path: "ls"}}, level: Note, state: "asks no shared library"},
	} {
		first := ExamineProgram(c.objects, func(a *mpiabi.ABI) bool { return a == mpiabi.OpenMPI })[0]
		assert.Equal(t, c.level, first.Level, c.state)
		assert.Contains(t, first.State, c.state)
		assert.Equal(t, c.level == Fine, first.Remedy == "", c.state)
	}
}

func TestEverySpellingOfACallCountsOnce(t *testing.T) {
	object := Object{Path: "a.o", Imports: []string{
		"MPI_Send", "PMPI_Send", "mpi_send_", "mpi_send__", "mpi_send_f08ts_",
		"mpi_fortran_in_place_", "MPI_UNWEIGHTED", "mpi_comm_dup_fn_", "mpix_comm_teleport_",
	}}
	found := ExamineProgram([]Object{object}, nil)
	if assert.Len(t, found, 1) {
		assert.Equal(t, "a.o uses 2 MPI calls, and Rankyoke lacks 1: MPIX_Comm_teleport", found[0].State)
	}
}
