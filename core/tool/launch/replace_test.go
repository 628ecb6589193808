package launch

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

func TestOurModuleReplacesAnOuterJobsAndKeepsOthers(t *testing.T) {
	const ours, outer = "/new/" + config.AuditModule, "/old/" + config.AuditModule
	for given, wanted := range map[string]string{
		"":                        ours,
		outer:                     ours,
		"a.so:" + outer + ":b.so": "a.so:b.so:" + ours,
	} {
		assert.Equal(t, wanted, withAuditModule(config.Env{config.AuditVar: given}, ours)[config.AuditVar])
	}
	assert.Empty(t, withAuditModule(config.Env{config.AuditVar: outer}, ""))
}

func TestOnlyOldLoadersAreToldToBindAtOnce(t *testing.T) {
	for version, slows := range map[string]bool{"2.17": true, "2.34.9000": true, "2.35": false, "3.0": false} {
		assert.Equal(t, slows, auditingSlowsLazyCalls(version), version)
	}
}

func TestOurLayersAreNotTakenForAnotherMPI(t *testing.T) {
	const start = "7f00-7f10 r-xp 00000000 fe:00 12   "
	ours := start + "/opt/r/lib/rankyoke/abi/openmpi/libmpi.so.40\n" + start + "/usr/lib/libmpi_cxx.so.40.30.1\n"
	assert.Empty(t, mappedMPI(ours))
	assert.Equal(t, "/my mpi/libmpich.so.12.2.2", mappedMPI(ours+start+"/my mpi/libmpich.so.12.2.2\n"))
}

func TestCommandThatWillWorkKeepsEachProgramsRanks(t *testing.T) {
	ocean := Rank{Args: []string{"./ocean", "two words"}}
	ice := Rank{Args: []string{"./ice"}}
	assert.Equal(t, "-n 2 rankyoke bind ./ocean 'two words' : -n 1 rankyoke bind ./ice",
		boundPrograms([]Rank{ocean, ocean, ice}))
}

func TestShellReadsQuotedWordsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	letters := []rune("ab-/= '\"$\\*~;#\né")
	words := make([]string, 300)
	for i := range words {
		for range random.IntN(6) {
			words[i] += string(letters[random.IntN(len(letters))])
		}
	}
	printed, err := exec.Command("sh", "-c", `printf '%s\0' `+shellWords(words)).Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "\x00")+"\x00", string(printed))
}
