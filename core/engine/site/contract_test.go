package site

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/engine"
	"rankyoke/core/engine/deadlock"
	"rankyoke/core/engine/enginetest"
	"rankyoke/core/engine/local"
	"rankyoke/core/place/choice"
)

// TestContract starts this binary again under each launcher, where it is one rank.
func TestContract(t *testing.T) {
	if library := os.Getenv("CONTRACT_LIBRARY"); library != "" {
		asRank(t, library, os.Getenv("CONTRACT_LEVELS") == "true")
		return
	}
	for library, launcher := range map[string][]string{
		"libmpi.so.40":   {"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"},
		"libmpich.so.12": {"mpirun.mpich", "-genv", "UCX_TLS", "sm,self"},
	} {
		for _, twoLevels := range []bool{true, false} {
			run := exec.CommandContext(t.Context(), launcher[0], append(launcher[1:], "-n", "3", os.Args[0], "-test.run=TestContract", "-test.timeout=3m")...)
			run.Env = append(os.Environ(), "CONTRACT_LIBRARY="+library, "CONTRACT_LEVELS="+strconv.FormatBool(twoLevels))
			output, err := run.CombinedOutput()
			require.NoError(t, err, "%s, two levels %v\n%s", library, twoLevels, output)
		}
	}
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

func asRank(t *testing.T, name string, twoLevels bool) {
	library, err := Load(choice.Choice{Libraries: []string{name}})
	require.NoError(t, err)
	e, err := Start(library, threadLevels[2], Options{Near: local.Options{Lock: new(engine.Lock)}, TwoLevels: twoLevels})
	require.NoError(t, err)
	require.NoError(t, e.OpenWorld())
	require.Equal(t, 3, e.World().Size())
	require.Equal(t, twoLevels, e.NodeJob() != nil)
	enginetest.Run(t, func(t *testing.T, ranks int, run func(engine.Engine)) {
		if ranks > e.World().Size() {
			return
		}
		some, err := e.World().Split(min(ranks-1-e.World().Rank(), 0), 0)
		require.NoError(t, err)
		if some != nil {
			run(part{e, some})
		}
	})
	require.NoError(t, e.Finalize(func(_ []deadlock.Message, count int) { require.Zero(t, count) }))
}
