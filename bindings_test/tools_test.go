package bindings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMpiexecRunsJobScriptsAsTheyAre(t *testing.T) {
	path := compiled(t, command{wrapper("mpicc")}, "profiled.c")
	tuned := command{wrapper("mpirun"), "--allow-run-as-root", "--mca", "btl", "self", "--bind-to", "core"}
	assert.Equal(t,
		[]string{"rank 0 of program 0: 1 barrier", "rank 1 of program 1: 1 barrier", "rank 2 of program 1: 1 barrier"},
		sortedLines(tuned.with("-np", "1", path, ":", "-n", "2", path).succeeds(t)))

	folder := t.TempDir()
	show := []string{"sh", "-c", "echo $OMPI_COMM_WORLD_LOCAL_RANK $MPI_LOCALRANKID $A $B $PWD"}
	first := command{wrapper("mpiexec"), "-x", "A=1", "-env", "B", "2", "-wdir", folder}.with(show...)
	both := first.with(":", "-env", "B=3", "-wdir", "/").with(show...)
	assert.Equal(t, []string{"0 0 1 2 " + folder, "1 1 1 3 /"}, sortedLines(both.succeeds(t)))

	masks := fakeMachine(t, "44").with(wrapper("mpirun"), "-n", "2", "printenv", "CUDA_VISIBLE_DEVICES")
	assert.Regexp(t, `^GPU-\S+\nGPU-\S+\n$`, masks.succeeds(t))

	command{wrapper("mpiexec"), "-host", "localhost,elsewhere", path}.fails(t, `the hosts include "elsewhere"`)
	command{wrapper("mpiexec"), "-n", "5000", path}.fails(t, "from 1 to 4096 ranks")
	command{wrapper("mpiexec"), "-wdir", "/nowhere", path}.fails(t, `"/nowhere" is not a folder`)
}

func TestDoctorListsTheCallsThatAProgramWouldMiss(t *testing.T) {
	for _, peer := range []string{"mpich", "openmpi"} {
		library := compiled(t, command{"mpicc." + peer}, "revoking.c", "-shared", "-fPIC")
		r := command{rankyoke, "doctor", library}.run(t)
		assert.Equal(t, 1, r.status)
		assert.Contains(t, r.stdout, "Rankyoke lacks 1: MPIX_Comm_revoke\n")
		inFortran := compiled(t, command{"mpifort." + peer}, "bindings.F90")
		assert.Contains(t, command{rankyoke, "doctor", inFortran}.succeeds(t), "Rankyoke has them all")
	}
	command{rankyoke, "doctor", "abi/check.sh"}.fails(t, "name the executable itself")
}
