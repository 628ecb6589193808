package bindings_test

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests run programs that were built with a real MPI, which the launcher gives a layer in its place.

func layerPath(abi, soname string) string {
	return filepath.Join(prefix, "lib/rankyoke/abi", abi, soname)
}

// prebuilt compiles a file of programs/prebuilt. Every import must resolve at load, as in conda's packages.
func prebuilt(t *testing.T, compiler, source string, flags ...string) string {
	t.Helper()
	return compiled(t, command{compiler, "-Wl,-z,now"}, "../prebuilt/"+source, flags...)
}

// quietly requires that a job succeeds with no warning, and returns its output.
func quietly(t *testing.T, job command) string {
	t.Helper()
	r := job.run(t)
	require.Zero(t, r.status, "%v\n%s%s", job, r.stdout, r.stderr)
	require.Empty(t, r.stderr, job)
	return r.stdout
}

func TestPrebuiltSeededProgramsGiveTheirOwnMPIsResults(t *testing.T) {
	const n = 2
	for _, peer := range peers {
		for source := range seeded {
			if peer == "openmpi" && source == "intercomms.c" {
				// It needs MPI 4's calls, so Open MPI 4 cannot build it.
				continue
			}
			t.Run(peer+"/"+source, func(t *testing.T) {
				// MPICH is the oracle for both, since Open MPI 4.1 has faults of its own in views and datatypes.
				wanted := results(t, mpich(n).with(compiled(t, command{"mpicc.mpich"}, source)), source, n)
				program := compiled(t, command{"mpicc." + peer}, source)
				requireSameLines(t, wanted, results(t, ranks(n, program), source, n))
			})
		}
	}
}

func TestPrebuiltProgramsSeeTheirOwnConstants(t *testing.T) {
	for _, peer := range peers {
		for _, source := range []string{"constants.c", "callbacks.c"} {
			program := prebuilt(t, "mpicc."+peer, source, strict...)
			assert.Equal(t, "correct\n", under(peer, 2, program, t.TempDir()+"/file").succeeds(t), "the test is right")
			assert.Equal(t, "correct\n", quietly(t, ranks(2, program, t.TempDir()+"/file")), peer)
		}
		// An executable that is not position independent has its own copies of Open MPI's objects.
		fixed := prebuilt(t, "mpicc."+peer, "constants.c", "-fno-pie", "-no-pie")
		assert.Equal(t, "correct\n", quietly(t, ranks(4, fixed, t.TempDir()+"/file")), peer)
	}
}

// Our own mpi.h has the values of the standard ABI, which TestConstantsAreThoseOfTheStandardABI checks.
func TestProgramOfTheStandardABI(t *testing.T) {
	flags := append([]string{"-I" + mpiHome() + "/include", layerPath("standard", "libmpi_abi.so.1")}, pkgConfig(t)...)
	program := prebuilt(t, "gcc", "constants.c", flags...)
	assert.Equal(t, "correct\n", quietly(t, ranks(2, program, t.TempDir()+"/file")))
	quietly(t, ranks(2, prebuilt(t, "gcc", "../mpi/beside.c", flags...), "progress"))
}

func TestPrebuiltFortranPrograms(t *testing.T) {
	for _, peer := range peers {
		compiler := command{"mpifort." + peer, "-Wl,-z,now"}
		for _, program := range []string{
			compiled(t, compiler, "../prebuilt/bindings.F90"),
			compiled(t, compiler, "../prebuilt/bindings.F90", "-DF08", "-DFOR_"+peer),
			compiled(t, compiler, "legacy.f", "-fallow-argument-mismatch"),
		} {
			assert.Equal(t, "correct\n", quietly(t, ranks(3, program, t.TempDir()+"/file")), program)
		}
	}
}

func TestPrebuiltCXXBindings(t *testing.T) {
	for _, peer := range peers {
		assert.Equal(t, "correct\n", quietly(t, ranks(3, prebuilt(t, "mpicxx."+peer, "bindings.cpp"))), peer)
	}
}

func TestDebiansLibrariesGiveTheirOwnMPIsResults(t *testing.T) {
	hdf5 := strings.Fields(command{"pkg-config", "--cflags", "--libs", "hdf5-mpich"}.succeeds(t))
	for peer, program := range map[string]string{
		"mpich":   prebuilt(t, "mpicc.mpich", "hdf5.c", hdf5...),
		"openmpi": prebuilt(t, "mpicc.openmpi", "fftw.c", "-lfftw3_mpi", "-lfftw3", "-lm"),
	} {
		wanted := under(peer, 2, program, t.TempDir()+"/file").succeeds(t)
		require.Contains(t, wanted, "2 ranks")
		assert.Equal(t, wanted, quietly(t, ranks(2, program, t.TempDir()+"/file")))
		onFour := strings.Replace(wanted, "2 ranks", "4 ranks", 1)
		assert.Equal(t, onFour, quietly(t, ranks(4, program, t.TempDir()+"/file")))
	}
}

func TestPrebuiltProgramsGetOurReports(t *testing.T) {
	for _, peer := range peers {
		program := prebuilt(t, "mpicc."+peer, "mistakes.c")
		for scenario, words := range map[string][]string{
			"deadlock":   {"deadlock", "MPI_Recv", "at mistakes.c:"},
			"wrong-kind": {"in MPI_Barrier: comm is MPI_INT", "called at mistakes.c:"},
			"wrong-tag":  {"in MPI_Recv: tag is"},
			"extension":  {"in MPIX_Comm_revoke: Rankyoke does not have this extension", "rankyoke bind"},
			"two-inits":  {"in MPI_Init: the library was initialized already"},
		} {
			ranks(2, program, scenario).fails(t, words...)
		}
		quietly(t, ranks(2, program, "agree"))
		assert.Regexp(t, `a receive from .* at mistakes.c:\d+`, ranks(2, program, "forgotten").run(t).stderr, peer)
	}
}

func TestPreloadedProfilerSeesAPrebuiltProgramsCalls(t *testing.T) {
	for _, peer := range peers {
		profiler := prebuilt(t, "mpicc."+peer, "profiler.c", "-shared", "-fPIC")
		inC := prebuilt(t, "mpicc."+peer, "mistakes.c")
		inFortran := compiled(t, command{"mpifort." + peer, "-Wl,-z,now"}, "../prebuilt/bindings.F90")
		for _, program := range []string{inC, inFortran} {
			job := []string{"env", "LD_PRELOAD=" + profiler, program, t.TempDir() + "/file"}
			assert.Contains(t, quietly(t, ranks(2, job...)), "the profiler saw 1 barrier\n", peer)
		}
	}
}

func TestPrebuiltProgramsMayCallOurOwnNames(t *testing.T) {
	for _, peer := range peers {
		beside := linkedWith(t, "mpicc."+peer, "beside.c")
		quietly(t, ranks(4, beside, "subset"))
		quietly(t, ranks(2, beside, "progress"))
		assert.Contains(t, ranks(2, beside, "nodes").succeeds(t), "node 0 of 1, local 1 of 2")
		inFortran := linkedWith(t, "mpifort."+peer, "../../../examples/fortran/beside.f90")
		assert.Contains(t, ranks(2, inFortran).succeeds(t), "correct")
	}
}

// exportsOf gives the size of each variable that some libraries define, and 0 for each function.
func exportsOf(t *testing.T, paths ...string) map[string]uint64 {
	exports := map[string]uint64{}
	for _, path := range paths {
		library, err := elf.Open(path)
		require.NoError(t, err)
		symbols, err := library.DynamicSymbols()
		require.NoError(t, err)
		require.NoError(t, library.Close())
		for _, symbol := range symbols {
			if elf.ST_TYPE(symbol.Info) != elf.STT_OBJECT {
				symbol.Size = 0
			}
			if symbol.Section != elf.SHN_UNDEF {
				exports[symbol.Name] = symbol.Size
			}
		}
	}
	return exports
}

var (
	// forPrograms matches the symbols of a real MPI that a program can name.
	forPrograms = regexp.MustCompile(`^(?i:p?mpi[xr]?_)|^__mpi_|^mpi(priv|fcmb)|^OMPI_C_|^ompi_f08_`)
	// forItself matches those among them that only the MPI's own parts use.
	forItself = regexp.MustCompile(`^MPIR_(Err|C_|[a-z]|Break)|_delete_error_\w+_f08_|` +
		`^P?MPIX?_\w*[a-z]_f(08)?$|(?i:_f90_*$)|_fn(_null)?_f$|^MPI_F_ARGV|` +
		`^mpi_fortran_\w+_addr$|^__mpi_c_interface|_(c2f|f2c)$|_assign_|` +
		`^mpix?_\w+_fn_*$|^(?i:pmpi_\w+_fn|pmpi_f_sync_reg)`)
)

func TestLayersExportWhatTheRealLibrariesDo(t *testing.T) {
	for abi, sonames := range map[string][]string{
		"mpich":   {"libmpich.so.12", "libmpichfort.so.12"},
		"openmpi": {"libmpi.so.40", "libmpi_mpifh.so.40", "libmpi_usempi_ignore_tkr.so.40", "libmpi_usempif08.so.40"},
	} {
		var real, layers []string
		for _, soname := range sonames {
			real = append(real, strings.TrimSpace(command{"gcc", "-print-file-name=" + soname}.succeeds(t)))
			layers = append(layers, layerPath(abi, soname))
		}
		ours := exportsOf(t, layers...)
		var missing []string
		for name, size := range exportsOf(t, real...) {
			ourSize, found := ours[name]
			if found {
				assert.Equal(t, size, ourSize, "the size of %s", name)
			} else if forPrograms.MatchString(name) && !forItself.MatchString(name) {
				missing = append(missing, name)
			}
		}
		assert.Greater(t, len(ours), 5000)
		assert.Empty(t, missing, abi)
	}
}
