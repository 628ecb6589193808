package site

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/abi"
	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/enginetest"
	"rankyoke/core/engine/local"
)

const (
	openMPI = "libmpi.so.40"
	mpich   = "libmpich.so.12"
)

var launchers = map[string][]string{
	openMPI: {"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"},
	mpich:   {"mpirun.mpich", "-genv", "UCX_TLS", "sm,self"},
}

// job is a way to run a test's ranks.
type job struct {
	library   string
	ranks     int
	twoLevels bool
}

// onRanks starts this binary again under a launcher, for each job. There it runs the test's body as one rank.
func onRanks(t *testing.T, jobs []job, body func(*testing.T, *Engine)) {
	if index, err := strconv.Atoi(os.Getenv("SITE_TEST_JOB")); err == nil {
		asRank(t, jobs[index], body)
		return
	}
	for index, j := range jobs {
		words := slices.Concat(launchers[j.library],
			[]string{"-n", strconv.Itoa(j.ranks), os.Args[0], "-test.run=^" + t.Name() + "$", "-test.timeout=5m"})
		run := exec.CommandContext(t.Context(), words[0], words[1:]...)
		run.Env = append(os.Environ(), "SITE_TEST_JOB="+strconv.Itoa(index))
		output, err := run.CombinedOutput()
		require.NoError(t, err, "%+v\n%s", j, output)
	}
}

func asRank(t *testing.T, j job, body func(*testing.T, *Engine)) {
	library, err := Load([]string{j.library}, "a test asks for it")
	require.NoError(t, err)
	options := Options{Near: local.Options{Lock: new(engine.Lock)}, TwoLevels: j.twoLevels}
	e, err := Start(library, abi.ThreadSerialized, options)
	require.NoError(t, err)
	require.NoError(t, e.OpenWorld())
	require.Equal(t, j.ranks, e.World().Size())
	require.Equal(t, j.twoLevels, e.NodeJob() != nil)
	body(t, e)
	require.NoError(t, e.Finalize(func(_ []deadlock.Message, count int) { require.Zero(t, count) }))
}

// part is the first ranks of the job, as if they were all of it.
type part struct {
	engine.Engine
	world engine.Comm
}

func (p part) World() engine.Comm { return p.world }

func (p part) Finalize(engine.Leftovers) error {
	p.world.Free()
	return nil
}

// MPICH gets three ranks, because it spins without yielding when they outnumber the cores.
func TestContract(t *testing.T) {
	jobs := []job{
		{library: openMPI, ranks: 40},
		{library: openMPI, ranks: 7, twoLevels: true},
		{library: mpich, ranks: 3},
		{library: mpich, ranks: 3, twoLevels: true},
	}
	onRanks(t, jobs, func(t *testing.T, e *Engine) {
		world := e.World()
		enginetest.Run(t, func(t *testing.T, ranks int, run func(engine.Engine)) {
			if ranks > world.Size() {
				t.Skipf("the cases of %d ranks and more run in a larger job", ranks)
			}
			color := 0
			if world.Rank() >= ranks {
				color = abi.Undefined
			}
			some, err := world.Split(color, 0)
			require.NoError(t, err)
			if some != nil {
				run(part{Engine: e, world: some})
			}
		})
	})
}
