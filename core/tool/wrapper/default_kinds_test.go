package wrapper

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

func TestSourcesThatWouldPassWideIntegersAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("shared", 0o755))
	for name, text := range map[string]string{
		"old.F":           "      PROGRAM OLD\r\n      INCLUDE 'mpif.h'\r\n",
		"sums.f90":        "use mpi\ncall mpi_bcast(n, 1, mpi_integer, 0, comm, ierror)\n",
		"through.F90":     "#include \"outer.h\"\n",
		"shared/outer.h":  "include 'inner.h'\ninclude 'outer.h'\n",
		"shared/inner.h":  "integer(4), parameter :: flags = MPI_LOGICAL\n",
		"sized.f90":       "use mpi ! and not MPI_INTEGER\ncall MPI_Bcast(n, one, MPI_INTEGER8, root, comm, ierror)\n",
		"commented.f":     "C     include 'mpif.h'\n* MPI_INTEGER\n      END\n",
		"flags":           "-O2 \"-fdefault-integer-8\"\n",
		"without-mpi.f90": "end\n",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	for line, refusal := range map[string]string{
		"old.F":                     "",
		"-fdefault-integer-8 old.F": "old.F uses mpif.h, which needs 4-byte INTEGERs, but -fdefault-integer-8 changes",
		"@flags old.F":              "but -fdefault-integer-8 changes",
		"-i8 sums.f90":              "sums.f90 uses mpi_integer",
		"-integer-size 64 sums.f90": "but -integer-size 64 changes",
		"-s integer64 sums.f90":     "but -s integer64 changes",
		"-i8 -I shared through.F90": "inner.h uses MPI_LOGICAL",
		"-i8 sized.f90 commented.f": "",

		"-i8 -DRYK_NO_TYPE_CHECKS sums.f90":                      "",
		"-i8 -DRYK_NO_TYPE_CHECKS old.F":                         "old.F uses mpif.h",
		"-fdefault-integer-8 -fno-default-integer-8 sums.f90":    "",
		"-fdefault-integer-8 -fno-default-integer-8 -i8 old.F":   "but -i8 changes",
		"-fno-default-integer-8 -fdefault-integer-8 sums.f90":    "sums.f90 uses mpi_integer",
		"-finteger-4-integer-8 without-mpi.f90":                  "",
		"-finteger-4-integer-8 -DRYK_NO_TYPE_CHECKS ./sized.f90": "sized.f90 uses MPI_Bcast",
	} {
		err := checkIntegerSize(parse(fortran, strings.Fields(line), nil))
		if refusal == "" {
			assert.NoError(t, err, line)
		} else {
			assert.ErrorContains(t, err, refusal, line)
		}
	}
	inCompiler := parse(fortran, []string{"old.F"}, config.Env{"RYK_FC": "absent-compiler -i8"})
	assert.ErrorContains(t, checkIntegerSize(inCompiler), "but -i8 changes")
}
