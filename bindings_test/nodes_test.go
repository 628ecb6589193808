package bindings_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func needNodes(t *testing.T) {
	r := command{"unshare", "--net", "--mount", "ip", "link", "add", "type", "veth"}.run(t)
	if r.status != 0 {
		t.Skip("making nodes from namespaces needs the privilege to do so: " + r.stderr)
	}
}

// onTwoNodes places ranks in blocks or in turn, with only TCP between the nodes.
func onTwoNodes(t *testing.T, peer string, n int, cyclic bool) command {
	script, err := filepath.Abs("two-nodes.sh")
	require.NoError(t, err)
	slots := ":" + strconv.Itoa((n+1)/2)
	hosts := "left" + slots + ",right" + slots
	if peer == "openmpi" {
		mapping := "slot"
		if cyclic {
			mapping = "node"
		}
		return command{
			script, "mpirun.openmpi", "--mca", "plm_rsh_agent", script, "--mca", "btl", "self,vader,tcp",
			"--mca", "mpi_yield_when_idle", "1", "--mca", "rtc", "^hwloc", "--bind-to", "none",
			"--map-by", mapping, "-H", hosts, "-n", strconv.Itoa(n),
		}
	}
	if cyclic {
		hosts = "left,right"
	}
	return command{
		"UCX_TLS=tcp,self", script, "mpirun.mpich", "-launcher", "ssh", "-launcher-exec", script,
		"-hosts", hosts, "-n", strconv.Itoa(n),
	}
}

func TestTwoNodes(t *testing.T) {
	needNodes(t)
	wanted := map[string][]string{}
	for source := range seeded {
		wanted[source] = results(t, ranks(4, standard(t, source)), source, 10)
	}
	thirdRank := map[bool]string{
		false: "2 on right: node 1 of 2, local 0 of 2",
		true:  "2 on left: node 0 of 2, local 1 of 2",
	}
	for cyclic, third := range thirdRank {
		// This one splits by node, so its oracle must have the same nodes.
		oracle := onTwoNodes(t, "openmpi", 4, cyclic).with(compiled(t, command{"mpicc.openmpi"}, "traffic.c"))
		wanted["traffic.c"] = results(t, oracle, "traffic.c", 10)
		for _, peer := range peers {
			t.Run(peer+strconv.FormatBool(cyclic), func(t *testing.T) {
				run := onTwoNodes(t, peer, 4, cyclic)
				assert.Contains(t, run.with(linkedWith(t, "mpicc."+peer, "beside.c"), "nodes").succeeds(t), third)
				for source := range seeded {
					requireSameLines(t, wanted[source], results(t, run.with(standard(t, source)), source, 10))
				}
				if peer == "openmpi" {
					onGPUs := fakeMachine(t, "4").with("MEMORY=device").with(run...).with(standard(t, "traffic.c"))
					requireSameLines(t, wanted["traffic.c"], results(t, onGPUs, "traffic.c", 10))
				}
				requireOrderedWrite(t, run)
				assert.Equal(t, 42, run.with(program(t, "misuse.c"), "abort").run(t).status)
			})
		}
	}
}

func requireOrderedWrite(t *testing.T, run command) {
	folder := t.TempDir()
	run.with("env", "-C", folder, compiled(t, command{wrapper("mpicc")}, "../../../examples/c/ordered.c")).succeeds(t)
	text, err := os.ReadFile(folder + "/ordered.txt")
	require.NoError(t, err)
	require.Equal(t, "rank 0 *\nrank 1 **\nrank 2 ***\nrank 3 ****\n", string(text))
}
