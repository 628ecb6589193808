package bindings_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const flang = "flang-new-19"

func mpiHome() string            { return prefix + "/lib/rankyoke/mpi" }
func wrapper(name string) string { return mpiHome() + "/bin/" + name }

// compiled builds a file of programs/mpi with a wrapper, in a folder of its own for the modules that it defines.
func compiled(t *testing.T, compiler command, source string, flags ...string) string {
	t.Helper()
	absolute, err := filepath.Abs("programs/mpi/" + source)
	require.NoError(t, err)
	digest := sha256.Sum256([]byte(strings.Join(compiler.with(source).with(flags...), " ")))
	name := fmt.Sprintf("%s-%.4x/program", filepath.Base(source), digest)
	return once(t, name, func(path string) command {
		inFolder := command{"env", "-C", filepath.Dir(path)}
		return inFolder.with(compiler...).with("-O1", "-g", absolute, "-o", path).with(flags...)
	})
}

func standard(t *testing.T, source string) string {
	return compiled(t, command{wrapper("mpicc")}.with(strict...), source, "-lm")
}

func mpich(n int) command { return command{"UCX_TLS=sm,self", "mpirun.mpich", "-n", strconv.Itoa(n)} }

// seeded are the programs that write their results to a folder, with their rounds at 2 ranks.
// More ranks get fewer, because MPICH spins when they outnumber the cores.
var seeded = map[string]int{
	"traffic.c":     100,
	"exchanges.c":   150,
	"datatypes.c":   300,
	"nonblocking.c": 60,
	"views.c":       12,
	"intercomms.c":  20,
}

// results takes n for the seed, and divides the rounds by it.
func results(t *testing.T, launch command, source string, n int) []string {
	folder := t.TempDir()
	launch.with(strconv.Itoa(n), strconv.Itoa(2*seeded[source]/max(n, 2)), folder).succeeds(t)
	return strings.Split(command{"sh", "-c", `cat "$0"/rank*`, folder}.succeeds(t), "\n")
}

func requireSameLines(t *testing.T, wanted, got []string) {
	t.Helper()
	require.Greater(t, len(wanted), 20)
	for i := range min(len(wanted), len(got)) {
		require.Equal(t, wanted[i], got[i])
	}
	require.Len(t, got, len(wanted))
}

func TestSeededProgramsGiveTheSameResultsAsMPICH(t *testing.T) {
	for source := range seeded {
		for _, n := range []int{1, 2, 3, 5} {
			t.Run(source+strconv.Itoa(n), func(t *testing.T) {
				wanted := results(t, mpich(n).with(compiled(t, command{"mpicc.mpich"}, source)), source, n)
				for _, singleCopy := range []string{"auto", "off"} {
					ours := ranks(n, "--single-copy", singleCopy, standard(t, source))
					requireSameLines(t, wanted, results(t, ours, source, n))
				}
			})
		}
	}
}

func TestRandomTrafficGivesTheSameResultsAsOpenMPI(t *testing.T) {
	const source = "traffic.c"
	oracle := under("openmpi", 8, compiled(t, command{"mpicc.openmpi"}, source))
	requireSameLines(t, results(t, oracle, source, 8), results(t, ranks(8, standard(t, source)), source, 8))
}

// scenarios check themselves.
var scenarios = map[string][]string{
	"objects.c":     {"cancel", "attributes", "callbacks", "old-types", "topologies", "failing-files", "small-pieces"},
	"threads.c":     {"mixed", "race", "idle"},
	"collectives.c": {"persistent", "hardware", "errors"},
	"sessions.c":    {"alone", "again", "around-the-world", "within-the-world", "hints-and-handlers"},
}

func TestScenariosWithKnownOutcomes(t *testing.T) {
	for _, n := range []int{1, 2, 3} {
		for source, names := range scenarios {
			for _, name := range names {
				ranks(n, standard(t, source), name, t.TempDir()+"/file").succeeds(t)
			}
		}
		ranks(n, standard(t, "objects.c"), "cancel-send").succeeds(t)
	}
}

func TestReportsUseTheStandardNames(t *testing.T) {
	for scenario, words := range map[string]string{
		"uncommitted": "in MPI_Bcast: datatype has not been committed\n    called at objects.c:",
		"no-buffer":   "in MPI_Bsend: the message has 4 bytes, the attached buffer has 0",
		"no-topology": "in MPI_Cart_shift: MPI_COMM_WORLD does not have the topology",
		"unset-dims":  "in MPI_Dims_create: nnodes is 6, which cannot be laid out with dims of [4 0]",
		"subarray":    "a subsize of 2 that starts at 1 does not fit in the size of 2",
		"huge-type":   "in MPI_Type_create_hvector: the type would hold or span more than",
		"no-finalize": "without calling MPI_Finalize",
	} {
		ranks(2, standard(t, "objects.c"), scenario).fails(t, words)
	}
	r := ranks(3, standard(t, "objects.c"), "failing-files").run(t)
	const warning = `^rankyoke: warning: a file call has returned an error: cannot write "/dev/full": no space .*\n`
	assert.Regexp(t, warning+`  remedy: .*\n$`, r.stderr)
}

func TestConstantsAreThoseOfTheStandardABI(t *testing.T) {
	wanted, err := os.ReadFile("abi/mpi-abi-values.txt")
	require.NoError(t, err)
	assert.Equal(t, string(wanted), command{"abi/values.sh", mpiHome() + "/include/mpi.h"}.succeeds(t))
}
