package bindings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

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
