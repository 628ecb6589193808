package bindings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFortranBindings(t *testing.T) {
	gfortran := command{wrapper("mpifort")}
	other := command{"RYK_FC=" + flang, wrapper("mpifort")}
	programs := []string{
		compiled(t, gfortran.with(strict...), "bindings.F90"),
		compiled(t, gfortran.with(strict...), "bindings.F90", "-DF08"),
		compiled(t, gfortran, "legacy.f"),
		compiled(t, gfortran, "legacy.f", "-ffree-form", "-fdefault-real-8", "-fdefault-double-8"),
		compiled(t, other, "bindings.F90"),
		compiled(t, other, "bindings.F90", "-DF08"),
		compiled(t, other, "legacy.f"),
		compiled(t, other, "../../../examples/fortran/pi.f90"),
	}
	for _, n := range []int{1, 2, 3, 5} {
		for _, path := range programs {
			assert.Contains(t, ranks(n, path, t.TempDir()+"/file").succeeds(t), "correct\n", path)
		}
	}
	oracle := command{"mpifort.mpich"}
	for _, path := range []string{compiled(t, oracle, "bindings.F90", "-DMPICH"), compiled(t, oracle, "legacy.f")} {
		output := mpich(3).with(path, t.TempDir()+"/file").succeeds(t)
		assert.Equal(t, "correct\n", output, "the tests themselves are right")
	}
}

func TestBlockingCallsTakeEveryArray(t *testing.T) {
	for _, compiler := range []string{"gfortran", flang} {
		for _, binding := range []string{"MPIF_H", "F90", "F08", "OWN"} {
			t.Run(compiler+" "+binding, func(t *testing.T) {
				path := compiled(t, command{"RYK_FC=" + compiler, wrapper("mpifort")}, "arrays.F90", "-D"+binding)
				assert.Equal(t, "correct\n", ranks(2, path).succeeds(t))
			})
		}
	}
}

func TestWideIntegersAreServedOrRefused(t *testing.T) {
	const source, flag = "programs/mpi/wide.F90", "-fdefault-integer-8"
	mpifort := command{wrapper("mpifort"), flag}
	mpifort.with("-fsyntax-only", "programs/mpi/legacy.f").fails(t, "legacy.f uses mpif.h", flag)
	for _, binding := range []string{"-DF90", "-DF08"} {
		mpifort.with("-fsyntax-only", "-DDATATYPE=MPI_INTEGER", binding, source).fails(t, "uses MPI_INTEGER", flag)
		ranks(2, compiled(t, mpifort, "wide.F90", "-DDATATYPE=MPI_INTEGER8", binding)).succeeds(t)
	}
	unchecked := compiled(t, mpifort, "wide.F90", "-DDATATYPE=MPI_INTEGER", "-DF08", "-DRYK_NO_TYPE_CHECKS")
	ranks(2, unchecked).fails(t, "holds integers of 8 bytes")

	// CMake and Meson run the compiler itself.
	bare := command{"gfortran", flag, "-fallow-argument-mismatch", "-I" + mpiHome() + "/include"}
	for binding, words := range map[string]string{
		"-DMPIF_H": "ryk_needs_4_byte_integers",
		"-DF90":    "passed INTEGER(8) to INTEGER(4)",
		"-DF08":    "no specific subroutine",
	} {
		r := bare.with("-fsyntax-only", "-DDEFAULTS", "-DDATATYPE=MPI_INTEGER", binding, source).run(t)
		assert.Positive(t, r.status, binding)
		assert.Contains(t, r.stderr, words)
	}
}

// A CMake project compiles the module with its own flags.
func TestOwnModuleCompiledWithWideIntegers(t *testing.T) {
	module := prefix + "/share/rankyoke/rankyoke.f90"
	gfortran := command{"gfortran", "-O0", "-J" + t.TempDir()}
	r := gfortran.with("-finteger-4-integer-8", "-fsyntax-only", module).run(t)
	assert.Positive(t, r.status)
	assert.Contains(t, r.stderr, "needs_4_byte_integers")

	path := t.TempDir() + "/program"
	gfortran.with("-fdefault-integer-8", module, "programs/wide_module.f90", "-o", path).
		with("-L"+prefix+"/lib", "-Wl,-rpath,"+prefix+"/lib", "-lrankyoke").succeeds(t)
	ranks(2, path).succeeds(t)
	ranks(2, path, "narrow").fails(t, "holds integers of 8 bytes")
}
