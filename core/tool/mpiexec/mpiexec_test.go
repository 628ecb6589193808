package mpiexec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

func parse(line string, env config.Env) (Job, error) {
	return Parse(strings.Fields(line), Site{Env: env, Hostname: "node7.example", Cores: 12, ReadFile: func(string) ([]byte, error) {
		return []byte("\ufeff# ours\r\n  NODE7  Slots = 2 \r\n\r\nlocalhost:3 # more\r\nnode7.example\r\n"), nil
	}})
}

func TestEveryWayToSayHowManyRanks(t *testing.T) {
	for line, ranks := range map[string]int{
		"-n 6 app": 6, "--np=6 app": 6, "-ppn 6 app": 6, "--map-by PPR:6:node:PE=2 app": 6, "-hostfile f app": 6, "-H node7:6 app": 6,
		"-ppn 2 -np 6 -- app -n 3": 6, "app": 12,
	} {
		job, err := parse(line, nil)
		require.NoError(t, err, line)
		assert.Equal(t, ranks, job.Programs[0].Ranks, line)
		assert.Equal(t, "app", job.Programs[0].Args[0], line)
	}
	job, _ := parse("app", config.Env{"SLURM_NTASKS": "5"})
	assert.Equal(t, 5, job.Programs[0].Ranks)
}

func TestVariablesAndSettings(t *testing.T) {
	job, err := parse("-x PATH -x A=1=2 -genv B 3 -env RYK_SURPLUS=host --show --select name=K40 --bind-to NONE app", nil)
	require.NoError(t, err)
	assert.Equal(t, config.Env{"A": "1=2", "B": "3", "RYK_SURPLUS": "host", "RYK_SHOW": "on", "RYK_SELECT": "name=K40", "RYK_PIN": "off"}, job.Env)
}

func TestMistakesAreNamed(t *testing.T) {
	for line, words := range map[string]string{
		"-n ./app": `the number of ranks is "./app"`, "-n 0 app": `"0"`, "-n": "-n needs 1 value", "-n 2": "no program", "app :": "no program",
		"--colour app": "--colour is not a flag", "-H node8 app": `"node8"`,
	} {
		_, err := parse(line, nil)
		assert.ErrorContains(t, err, words, line)
	}
}
