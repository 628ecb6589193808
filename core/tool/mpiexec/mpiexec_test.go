package mpiexec

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
	"rankyoke/core/base/cpuset"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/machine"
)

// twoSockets has two NUMA nodes on each socket, two cores on each of those, and two threads on each core.
func twoSockets() machine.Topology {
	cores := func(first, count int) (cpus cpuset.Set) {
		for core := first; core < first+count; core++ {
			cpus = cpuset.Union(cpus, cpuset.Set{core, core + 8})
		}
		return cpus
	}
	divided := func(size int) (parts []cpuset.Set) {
		for first := 0; first < 8; first += size {
			parts = append(parts, cores(first, size))
		}
		return parts
	}
	return machine.Topology{CPUs: cores(0, 8), Cores: divided(1), NUMA: divided(2), Sockets: divided(4)}
}

func parse(line string, env config.Env) (Job, error) {
	const hosts = "\ufeff# ours\r\n  NODE7  Slots = 2 \r\n\r\nlocalhost:3 # more\r\nnode7.example\r\n"
	return Parse(strings.Fields(line), Site{
		Env: env, Hostname: "node7.example", Cores: 12, Topology: twoSockets,
		ReadFile: func(string) ([]byte, error) { return []byte(hosts), nil },
	})
}

// cpusOf gives the CPUs of each rank, as the launcher works them out on a machine without GPUs.
func cpusOf(line string) (string, error) {
	job, err := parse(line+" app", nil)
	if err != nil {
		return "", err
	}
	assigned, err := job.Mapping.Assign(job.Size())
	if err != nil {
		return "", err
	}
	t := twoSockets()
	node := bind.Node{Cores: t.Cores, NUMA: maps.Collect(slices.All(t.NUMA))}
	described := &bind.Job{Nodes: []bind.Node{node}, Env: job.Env, Ranks: make([]bind.Rank, job.Size())}
	job.Mapping.Constrain(described, assigned)
	plan, err := bind.Place(described)
	if err != nil {
		return "", err
	}
	job.Mapping.Widen(plan)
	var lists []string
	for _, at := range plan.Ranks {
		lists = append(lists, at.CPUs.String())
	}
	return strings.Join(lists, " "), nil
}

func TestMappingsAreObeyed(t *testing.T) {
	for line, wanted := range map[string]string{
		"-n 2 --map-by slot:PE=2":                   "0-1,8-9 2-3,10-11",
		"-n 2 --cpus-per-rank 3":                    "0-2,8-10 3-5,11-13",
		"-n 2 -bind-to core:2":                      "0-1,8-9 2-3,10-11",
		"--map-by :pe=4":                            "0-3,8-11 4-7,12-15",
		"-n 3 --map-by socket:PE=2":                 "0-1,8-9 4-5,12-13 2-3,10-11",
		"-n 3 --map-by socket":                      "0-3,8-11 4-7,12-15 0-3,8-11",
		"-n 3 --map-by package --bind-to core":      "0,8 4,12 1,9",
		"-n 2 --map-by core":                        "0,8 1,9",
		"-n 3 --map-by hwthread":                    "0 8 1",
		"--map-by ppr:2:socket:PE=2":                "0-1,8-9 2-3,10-11 4-5,12-13 6-7,14-15",
		"--map-by ppr:1:numa":                       "0-1,8-9 2-3,10-11 4-5,12-13 6-7,14-15",
		"-npersocket 2 -bind-to-core":               "0,8 1,9 4,12 5,13",
		"-n 2 --bind-to socket":                     "0-3,8-11 4-7,12-15",
		"-n 2 --bind-to numa":                       "0-1,8-9 4-5,12-13",
		"-n 2 --bind-to core":                       "0,8 4,12",
		"-n 2 --bind-to hwthread":                   "0 4",
		"-n 2 --map-by socket --bind-to none":       "0-15 0-15",
		"--cpu-set 2,5":                             "2,10 5,13",
		"-n 2 --use-hwthread-cpus -map-by :PE=2":    "0,8 1,9",
		"-n 2 --oversubscribe --map-by node:PE=6":   "0-5,8-13 0-3,6-11,14-15",
		"-n 1 --mca hwloc_base_binding_policy numa": "0-1,8-9",
	} {
		got, err := cpusOf(line)
		require.NoError(t, err, line)
		assert.Equal(t, wanted, got, line)
	}
}

func TestMappingsThatCannotBeObeyedAreRefused(t *testing.T) {
	for line, words := range map[string]string{
		"--map-by l3cache":                 `--map-by "l3cache" changes where ranks run`,
		"--map-by ppr:2":                   "cannot obey",
		"--map-by ppr:2:rack":              "cannot obey",
		"--map-by slot:PE=":                `the number of cores for a rank is ""`,
		"--bind-to user:0,2":               "cannot obey",
		"--map-by socket --rank-by core":   "--rank-by",
		"--mca rmaps seq":                  `--mca "rmaps"`,
		"--rankfile f":                     "not a flag",
		"--cpu-set 9":                      "this job has 8 cores",
		"-n 3 --map-by slot:PE=3":          "rank 2 is to have 3 cores, and its node has 2 left",
		"-n 5 --map-by ppr:2:socket":       "makes only 4",
		"-n 1 first : -n 1 --bind-to core": "after a colon",
	} {
		_, err := cpusOf(line)
		assert.ErrorContains(t, err, words, line)
	}
}

func TestTimeouts(t *testing.T) {
	inherited := config.Env{"MPIEXEC_TIMEOUT": " 90\r"}
	for line, wanted := range map[string]time.Duration{
		"app": 90 * time.Second, "--timeout 2m app": 2 * time.Minute, "--timeout 0 app": 0, "--timeout=-1 app": 0,
	} {
		job, err := parse(line, inherited)
		require.NoError(t, err, line)
		assert.Equal(t, wanted, job.Timeout, line)
	}
	_, err := parse("app", config.Env{"MPIEXEC_TIMEOUT": "soon"})
	assert.ErrorContains(t, err, `MPIEXEC_TIMEOUT is "soon"`)
}

func TestEveryWayToSayHowManyRanks(t *testing.T) {
	for line, ranks := range map[string]int{
		"-n 6 app": 6, "--np=6 app": 6, "-ppn 6 app": 6, "--map-by PPR:6:node:PE=2 app": 6,
		"-hostfile f app": 6, "-H node7:6 app": 6,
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
	job, err := parse("-x PATH -x A=1=2 -genv B 3 -env RYK_SURPLUS=host --show --select name=K40 --bind-to NONE app",
		nil)
	require.NoError(t, err)
	assert.Equal(t, config.Env{
		"A": "1=2", "B": "3", "RYK_SURPLUS": "host", "RYK_SHOW": "on", "RYK_SELECT": "name=K40", "RYK_PIN": "off",
	}, job.Env)
}

func TestMistakesAreNamed(t *testing.T) {
	for line, words := range map[string]string{
		"-n ./app": `the number of ranks is "./app"`, "-n 0 app": `"0"`, "-n": "-n needs 1 value",
		"-n 2": "no program", "app :": "no program",
		"--colour app": "--colour is not a flag", "-H node8 app": `"node8"`,
	} {
		_, err := parse(line, nil)
		assert.ErrorContains(t, err, words, line)
	}
}
