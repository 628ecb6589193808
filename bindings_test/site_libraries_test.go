package bindings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sharedLibrary(t *testing.T, name, compiler, source string, flags ...string) string {
	return once(t, name, func(path string) command {
		return command{compiler, "-shared", "-fPIC", "-Wl,--no-as-needed", source, "-o", path}.
			with(strict...).with(flags...)
	})
}

func TestASecondMPIIsNoticed(t *testing.T) {
	for _, peer := range peers {
		solver := sharedLibrary(t, peer+"/libsolver.so", "mpicc."+peer, "programs/mpi/second_mpi.c", "-DLIBRARY")
		linked := compiled(t, command{wrapper("mpicc")}, "second_mpi.c", "-Wl,--no-as-needed", solver)
		const words = "libsolver.so calls another MPI, libmpi"

		requireEnds(t, under(peer, 2, linked), words)
		command{"RYK_REPLACE_MPI=off"}.with(ranks(2, linked)...).fails(t, words, "rebuild that part")
		command{"RYK_CHECK=off"}.with(under(peer, 2, linked)...).succeeds(t)

		r := command{rankyoke, "doctor", linked}.run(t)
		assert.Equal(t, 1, r.status)
		assert.Contains(t, r.stdout, words)

		r = under(peer, 2, standard(t, "second_mpi.c"), solver).run(t)
		assert.Zero(t, r.status)
		assert.Equal(t, 1, strings.Count(r.stderr, words), "a library that is opened later draws one warning")
		assert.Equal(t, result{}, under(peer, 2, standard(t, "second_mpi.c")).run(t))
	}
}

func TestDoctorSaysWhichMPIAProgramWasBuiltFor(t *testing.T) {
	for compiler, words := range map[string]string{
		"mpicc.mpich":    "built for the MPICH ABI (libmpich.so.12)",
		"mpicc.openmpi":  "built for Open MPI's ABI (libmpi.so.40)",
		wrapper("mpicc"): "built with Rankyoke's wrappers",
	} {
		path := compiled(t, command{compiler}, "second_mpi.c")
		assert.Contains(t, command{rankyoke, "doctor", path}.succeeds(t), words)
	}
}

func TestCraysGPUTransportIsLoaded(t *testing.T) {
	const source = "fakes/cray_mpich.c"
	cray := sharedLibrary(t, "cray/ofi/nvidia/23.3/lib/libmpi_nvidia.so.12", "mpicc.mpich", source)
	run := command{"RYK_MPI_LIBRARY=" + cray}.with(under("mpich", 2, standard(t, "second_mpi.c"))...)
	withGPUs := command{"MPICH_GPU_SUPPORT_ENABLED=1"}.with(run...)
	run.succeeds(t)
	requireEnds(t, withGPUs, "needs libmpi_gtl_cuda.so.0")

	transport := filepath.Join(scratch, "cray/gtl/lib/libmpi_gtl_cuda.so.0")
	require.NoError(t, os.MkdirAll(filepath.Dir(transport), 0o755))
	t.Cleanup(func() { _ = os.Remove(transport) })
	command{"gcc", "-shared", "-fPIC", "-DTRANSPORT", source, "-o", transport}.succeeds(t)
	withGPUs.succeeds(t)
}

func TestTheSitesMPIGetsGPUMemoryOnlyWithPeerAccess(t *testing.T) {
	aware := sharedLibrary(t, "libcuda_aware_mpi.so", "mpicc.openmpi", "fakes/cuda_aware_mpi.c")
	run := under("openmpi", 2, "env", "LD_PRELOAD="+aware, standard(t, "from_gpu.c"))
	assert.Equal(t, "the MPI was given GPU memory\n", fakeMachine(t, "4").with(run...).succeeds(t))
	assert.Empty(t, fakeMachine(t, "44").with(run...).succeeds(t))
	forced := fakeMachine(t, "44").with("RYK_SITE_CUDA=on").with(run...).run(t)
	assert.Contains(t, forced.stderr, "peer access is not supported")
}
