package bindings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const proved = "rankyoke: error: deadlock: every rank is waiting, and no message can be delivered"

// watching goes between a launcher and a program.
func watching() command { return command{rankyoke, "bind", "--stall", "0.5", "--stall-end", "on"} }

// inFolder starts a job, whose first words may be its environment, in a working folder.
func inFolder(folder string, job command) command { return command{"env", "-C", folder}.with(job...) }

// A hang is what a scenario of stalls.c or stalls.F90 is reported as.
type hang struct {
	// state names lines by their comments, as in {take}.
	state, cause string
}

var hangs = map[string]hang{
	"skipped": {
		state: "ranks 0-2: in MPI_Barrier{meet} on MPI_COMM_WORLD, waiting for rank 3",
		cause: "rank 3 has skipped or not reached the MPI_Barrier that rank 0 is in",
	},
	"different": {
		state: "(of 1048576 bytes at root 0) on MPI_COMM_WORLD",
		cause: "rank 0 called MPI_Barrier, but rank 3 called MPI_Bcast of 1048576 bytes at root 0",
	},
	"tag": {
		state: "rank 3: in MPI_Recv{take}, waiting for a message from rank 0 with tag 8 on MPI_COMM_WORLD",
		cause: "rank 0 has sent tag 7, but rank 3 is waiting for tag 8",
	},
	"peer": {
		state: "ranks 0-2: in MPI_Finalize at stalls.",
		cause: "rank 3 has a message with tag 7 from rank 0, but is waiting for one from rank 1",
	},
	"cycle": {
		state: "ranks 0-3: in MPI_Recv{take}, waiting for a message from its rank+1 with tag 0",
		cause: "ranks 0 > 1 > 2 > 3 > 0 each wait for the next",
	},
	"finalized": {
		state: "rank 0: in MPI_Recv{take}",
		cause: "rank 3 has already finalized, without sending what rank 0 waits for",
	},
}

var hangsInCAlone = map[string]hang{
	"sends": {
		state: "waiting for its rank+1 to receive tag 0",
		cause: "ranks 0 > 1 > 2 > 3 > 0 each send before they receive",
	},
	"too-few": {
		state: `waiting for a message from rank 3 with tag 4 on "half"` + "\n",
		cause: "rank 3 has already finalized, without sending what rank 1 waits for",
	},
	"any": {
		state: "from rank 0 with tag 1 on MPI_COMM_WORLD and for a message from any rank with tag 2",
		cause: "rank 0 has already finalized",
	},
	"intercomm": {
		state: "rank 3: in MPI_Recv{take}, waiting for a message from rank 0 with tag 8 on communicator ",
		cause: "rank 0 has sent tag 7, but rank 3 is waiting for tag 8",
	},
	"fence": {
		state: "(ranks 0-3), waiting for rank 3",
		cause: "rank 3 has skipped or not reached the MPI_Win_fence that rank 0 is in",
	},
}

// withLines replaces each comment in braces by the place of its line.
func withLines(t *testing.T, source, text string) string {
	start := "// "
	if source == "stalls.F90" {
		start = "! "
	}
	for _, comment := range []string{"take", "meet", "poll"} {
		text = strings.ReplaceAll(text, "{"+comment+"}", marked(t, source, start+comment))
	}
	return text
}

// A build is one of the two programs, as some compiler makes it.
type build struct{ source, path string }

func builtFor(t *testing.T, peer string) build {
	return build{source: "stalls.c", path: compiled(t, command{"mpicc." + peer}, "stalls.c", "-pthread")}
}

func builtInFortran(t *testing.T, peer, binding string) build {
	compiler := command{"mpifort." + peer, "-fallow-argument-mismatch"}
	return build{source: "stalls.F90", path: compiled(t, compiler, "stalls.F90", "-D"+binding)}
}

func builtWithOurs(t *testing.T) build {
	return build{source: "stalls.c", path: standard(t, "stalls.c")}
}

// endsAs checks that a hang gets one report, and ends with a failure.
func endsAs(h hang, launch command, program build, scenario string) func(*testing.T) {
	return func(t *testing.T) {
		job := launch.with(watching()...).with(program.path, scenario)
		r := inFolder(t.TempDir(), job).fails(t, proved, withLines(t, program.source, h.state), h.cause)
		assert.Contains(t, r.stderr, "the job is ended, because RYK_STALL_END is on")
	}
}

// fewAtATime runs cases whose ranks spin, so that they do not starve each other.
func fewAtATime(t *testing.T, cases map[string]func(*testing.T)) {
	turns := make(chan bool, 3)
	for name, run := range cases {
		cases[name] = func(t *testing.T) {
			turns <- true
			defer func() { <-turns }()
			run(t)
		}
	}
	sideBySide(t, cases)
}

// withWindows is two nodes between which windows work. Debian's Open MPI is set to leave out its component for TCP.
func withWindows(t *testing.T, peer string) command {
	if peer == "openmpi" {
		return onTwoNodes(t, peer, 4, false).with("--mca", "osc", "pt2pt")
	}
	return onTwoNodes(t, peer, 4, false)
}

func TestHangsOnTwoNodesAreProvedAndEnded(t *testing.T) {
	needNodes(t)
	bindings := map[string]string{
		"skipped": "F77", "different": "F90", "tag": "F08", "peer": "F77", "cycle": "F90", "finalized": "F08",
	}
	cases := map[string]func(*testing.T){}
	for _, peer := range peers {
		launch := withWindows(t, peer)
		for scenario, h := range hangs {
			fortran := builtInFortran(t, peer, bindings[scenario])
			cases[peer+" C "+scenario] = endsAs(h, launch, builtFor(t, peer), scenario)
			cases[peer+" "+bindings[scenario]+" "+scenario] = endsAs(h, launch, fortran, scenario)
		}
		for scenario, h := range hangsInCAlone {
			cases[peer+" C "+scenario] = endsAs(h, launch, builtFor(t, peer), scenario)
		}
	}
	fewAtATime(t, cases)
}

func TestTheSiteEngineHasTheSameWatcher(t *testing.T) {
	needNodes(t)
	ours := builtWithOurs(t)
	cases := map[string]func(*testing.T){}
	for scenario, peer := range map[string]string{"skipped": "mpich", "tag": "openmpi"} {
		cases[scenario] = endsAs(hangs[scenario], onTwoNodes(t, peer, 4, false), ours, scenario)
	}
	for scenario, peer := range map[string]string{"too-few": "openmpi", "intercomm": "mpich", "fence": "openmpi"} {
		cases[scenario] = endsAs(hangsInCAlone[scenario], withWindows(t, peer), ours, scenario)
	}
	ownNames := program(t, "stall.f90")
	cases["the module rankyoke"] = func(t *testing.T) {
		job := under("openmpi", 2, "env", "RYK_STALL=0.5", "RYK_STALL_END=on", ownNames)
		inFolder(t.TempDir(), job).fails(t, proved,
			"rank 1: in ryk_recv at stall.f90:9, waiting for a message from rank 0")
	}
	cases["the setting alone"] = func(t *testing.T) {
		job := under("openmpi", 4, "env", "RYK_STALL=0.5", "RYK_STALL_END=on", ours.path, "any")
		inFolder(t.TempDir(), job).fails(t, proved, hangsInCAlone["any"].state)
	}
	fewAtATime(t, cases)
}

func TestAnMPIThatIsOpenedLateIsWatched(t *testing.T) {
	host := compiled(t, command{"gcc"}, "opens_mpi.c", "-ldl")
	library := compiled(t, command{"mpicc.openmpi", "-shared", "-fPIC"}, "stalls.c", "-pthread")
	job := under("openmpi", 4).with(watching()...).with(host, library, "tag")
	inFolder(t.TempDir(), job).fails(t, proved, withLines(t, "stalls.c", hangs["tag"].state), hangs["tag"].cause)
}

// running is a job whose standard error a test reads while it runs.
type running struct {
	folder string
	// wait gives its exit status, and interrupt ends it as a user would.
	wait      func() int
	interrupt func()
}

func startIn(t *testing.T, folder string, job command) running {
	cmd := inFolder(folder, job).prepare(t)
	stderr, err := os.Create(filepath.Join(folder, "stderr"))
	require.NoError(t, err)
	cmd.Stderr = stderr
	require.NoError(t, cmd.Start())
	require.NoError(t, stderr.Close())
	wait := func() int {
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	}
	interrupt := func() {
		_ = cmd.Process.Kill()
		wait()
	}
	return running{folder: folder, wait: wait, interrupt: interrupt}
}

func (r running) stderr() string {
	text, _ := os.ReadFile(filepath.Join(r.folder, "stderr"))
	return string(text)
}

// awaitReports returns what the job has said, once that holds some words so many times.
func (r running) awaitReports(t *testing.T, words string, count int) string {
	t.Helper()
	said := func() bool { return strings.Count(r.stderr(), words) >= count }
	if !assert.Eventually(t, said, 2*time.Minute, 20*time.Millisecond) {
		require.Failf(t, "no report", "%q is not in:\n%s", words, r.stderr())
	}
	return r.stderr()
}

func (r running) awaitReady(t *testing.T) {
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(r.folder, "ready"))
		return err == nil
	}, 2*time.Minute, 20*time.Millisecond)
}

func (r running) tellToGo(t *testing.T) {
	require.NoError(t, os.WriteFile(filepath.Join(r.folder, "go"), nil, 0o600))
	require.Zero(t, r.wait(), r.stderr())
}

func watchersFolders(t *testing.T, folder string) []string {
	found, err := filepath.Glob(filepath.Join(folder, ".rankyoke-*"))
	require.NoError(t, err)
	return found
}

func TestALoopThatPollsIsExplainedAndLeftRunning(t *testing.T) {
	needNodes(t)
	cases := map[string]func(*testing.T){}
	for _, peer := range peers {
		for _, program := range []build{builtFor(t, peer), builtInFortran(t, peer, "F08")} {
			cases[peer+" "+program.source] = func(t *testing.T) {
				launch := onTwoNodes(t, peer, 4, false).with(watching()...)
				job := startIn(t, t.TempDir(), launch.with(program.path, "polling"))
				defer job.interrupt()
				// A second report shows that the first has ended nothing.
				said := job.awaitReports(t, "is not proved: rank 3 polls, and a loop may end by itself", 2)
				assert.Contains(t, said, withLines(t, program.source,
					"rank 3: polling with MPI_Iprobe{poll}, waiting for a message from rank 0 with tag 5"))
				assert.NotContains(t, said, proved)
			}
		}
	}
	fewAtATime(t, cases)
}

func TestAJobThatIsOnlySlowIsNeverEnded(t *testing.T) {
	needNodes(t)
	cases := map[string]func(*testing.T){}
	slowLink := command{"NODES_LINK=tbf rate 2mbit burst 16kb latency 2s"}
	// MPICH stays on one node, because over TCP its own MPI_Finalize may hang when the ranks come to it apart.
	launches := map[string]command{
		"openmpi": slowLink.with(onTwoNodes(t, "openmpi", 4, false)...),
		"mpich":   under("mpich", 4),
	}
	scenarios := map[string][]string{
		"openmpi": {"slow", "thread", "callback", "long", "stopped", "link"},
		"mpich":   {"thread", "callback", "long"},
	}
	for peer, launch := range launches {
		program := builtFor(t, peer)
		for _, scenario := range scenarios[peer] {
			cases[peer+" "+scenario] = func(t *testing.T) {
				job := launch.with(watching()...).with(program.path, scenario)
				folder := t.TempDir()
				r := inFolder(folder, job).run(t)
				assert.Zero(t, r.status, r.stderr)
				assert.Contains(t, r.stderr, "; the job goes on")
				assert.NotContains(t, r.stderr, proved)
				assert.Empty(t, watchersFolders(t, folder))
			}
		}
	}
	fewAtATime(t, cases)
}

func TestSeededTrafficWithPausesOnASlowLinkIsNeverEnded(t *testing.T) {
	needNodes(t)
	pauses, err := filepath.Abs("programs/mpi/pauses.c")
	require.NoError(t, err)
	program := compiled(t, command{"mpicc.openmpi"}, "traffic.c", pauses)
	launch := command{"NODES_LINK=tbf rate 20mbit burst 16kb latency 5s"}.with(onTwoNodes(t, "openmpi", 4, false)...)
	cases := map[string]func(*testing.T){}
	for _, seed := range []string{"1", "2", "3"} {
		cases[seed] = func(t *testing.T) {
			job := launch.with(watching()...).with("--stall", "0.1", program, seed, "3", ".")
			r := inFolder(t.TempDir(), job).run(t)
			assert.Zero(t, r.status, r.stderr)
			assert.Contains(t, r.stderr, "rankyoke: stall")
			assert.NotContains(t, r.stderr, "deadlock")
		}
	}
	fewAtATime(t, cases)
}

func TestADeadlockIsLeftRunningByDefault(t *testing.T) {
	needNodes(t)
	launch := onTwoNodes(t, "openmpi", 4, false).
		with(rankyoke, "bind", "--stall", "0.5", builtFor(t, "openmpi").path, "cycle")
	job := startIn(t, t.TempDir(), launch)
	defer job.interrupt()
	job.awaitReports(t, "the job will never go on: cancel it, or set RYK_STALL_END=on", 1)
	assert.Contains(t, command{rankyoke, "status", job.folder}.succeeds(t), "each wait for the next, in a circle")
	assert.Equal(t, 1, strings.Count(job.stderr(), proved))
}

func TestStatusShowsWhereTheRanksAre(t *testing.T) {
	needNodes(t)
	waiting := withLines(t, "stalls.c", "ranks 0-2: in MPI_Barrier{meet} on MPI_COMM_WORLD, waiting for rank 3")
	ours := builtWithOurs(t).path
	prebuilt := onTwoNodes(t, "openmpi", 4, false).with(rankyoke, "bind", "--stall", "1h", builtFor(t, "openmpi").path)
	cases := map[string]func(*testing.T){}
	for name, c := range map[string]struct {
		launch  command
		heading string
		folders int
	}{
		"two nodes":     {launch: prebuilt, heading: "4 ranks on 2 nodes", folders: 1},
		"run":           {launch: ranks(4, ours), heading: "rankyoke run, process "},
		"run, from far": {launch: ranks(4, "--stall", "1h", ours), heading: "rankyoke run, process ", folders: 1},
	} {
		cases[name] = func(t *testing.T) {
			job := startIn(t, t.TempDir(), c.launch.with("until-told"))
			job.awaitReady(t)
			var shown string
			for try := 0; try < 10 && !strings.Contains(shown, waiting); try++ {
				shown = inFolder(job.folder, command{rankyoke, "status", "."}).succeeds(t)
			}
			assert.Contains(t, shown, waiting)
			assert.Contains(t, shown, c.heading)
			assert.Regexp(t, `rank 3: not (waiting )?in a call, and (asleep|running)`, shown)
			folders := watchersFolders(t, job.folder)
			assert.Len(t, folders, c.folders)
			for _, folder := range folders {
				assert.Equal(t, "700\n", command{"stat", "-c", "%a", folder}.succeeds(t))
			}
			job.tellToGo(t)
			assert.Empty(t, watchersFolders(t, job.folder))
			command{rankyoke, "status", job.folder}.fails(t, "no watched job meets in "+job.folder)
		}
	}
	fewAtATime(t, cases)
	command{rankyoke, "status", "/nowhere"}.fails(t, "cannot look for jobs")
}

func TestARankInNoCallIsDescribed(t *testing.T) {
	job := startIn(t, t.TempDir(), under("mpich", 4).with(watching()...).with(builtFor(t, "mpich").path, "until-told"))
	said := job.awaitReports(t, "likely cause: rank 0 waits for rank 3, which is asleep outside MPI", 1)
	assert.Regexp(t, `rank 3: not in a call, and asleep; its last was MPI_Allreduce at stalls.c:\d+, \S+ s ago`, said)
	assert.Regexp(t, `gdb -p \d+ on `, said)
	job.tellToGo(t)
}

func TestNodesThatCannotMeetSayWhy(t *testing.T) {
	needNodes(t)
	program := builtFor(t, "openmpi").path
	launch := onTwoNodes(t, "openmpi", 4, false)
	watched := launch.with(watching()...)
	fewAtATime(t, map[string]func(*testing.T){
		"a folder of each node's own": func(t *testing.T) {
			job := startIn(t, t.TempDir(), watched.with("--stall-dir", "/dev/shm", program, "cycle"))
			defer job.interrupt()
			job.awaitReports(t, "ranks 0-1: not in this report", 1)
			said := job.awaitReports(t, "ranks 2-3: not in this report", 1)
			assert.Contains(t, said, "waiting for a message from rank 2 with tag 0")
			assert.Contains(t, said, "the other nodes do not share /dev/shm/.rankyoke-")
			assert.NotContains(t, said, proved)
		},
		"a folder that cannot be made": func(t *testing.T) {
			job := startIn(t, t.TempDir(), watched.with("--stall-dir", "/proc/none", program, "cycle"))
			defer job.interrupt()
			job.awaitReports(t, "the nodes have nowhere to meet: mkdir /proc/none", 2)
		},
		"a watcher that has died": func(t *testing.T) {
			// Rank 2's script kills its own node's watcher, whose process ID is in that node's memory.
			script := `if [ "$OMPI_COMM_WORLD_RANK" = 2 ]; then (until [ -e ready ] && [ -e .rankyoke-*/nodes/right-* ]
				do sleep 0.05; done; kill -KILL "$(cat /dev/shm/rankyoke-watch-*/watcher)") & fi; exec "$@"`
			folder := t.TempDir()
			require.NoError(t, os.WriteFile(folder+"/script", []byte(script), 0o600))
			job := startIn(t, folder, launch.with("sh", "script").with(watching()...).with(program, "until-told"))
			job.awaitReports(t, "on right, which does not answer", 1)
			job.tellToGo(t)
		},
	})
}

func TestWatchingChangesNoResult(t *testing.T) {
	for _, peer := range peers {
		for _, source := range []string{"traffic.c", "nonblocking.c", "views.c"} {
			program := compiled(t, command{"mpicc." + peer}, source)
			watched := under(peer, 2, rankyoke, "bind", "--stall", "1h", "--stall-dir", t.TempDir(), program)
			requireSameLines(t, results(t, under(peer, 2, program), source, 6), results(t, watched, source, 6))
		}
	}
}

func TestNothingIsLoadedUnlessAskedFor(t *testing.T) {
	maps := command{"cat", "/proc/self/maps"}
	assert.NotContains(t, command{rankyoke, "bind"}.with(maps...).succeeds(t), "librankyoke")
	assert.Contains(t, watching().with(maps...).succeeds(t), "librankyoke_watch")
}

func TestBindSaysWhenItCannotWatch(t *testing.T) {
	source := filepath.Join(t.TempDir(), "static.c")
	text := "int MPI_Init() { return 0; } int main() { return MPI_Init(); }"
	require.NoError(t, os.WriteFile(source, []byte(text), 0o600))
	command{"gcc", source, "-o", source + ".out"}.succeeds(t)
	assert.Contains(t, watching().with(source+".out").run(t).stderr, "has its MPI linked statically")
	assert.Contains(t, command{rankyoke, "bind", "--stall-end", "on", "true"}.run(t).stderr, "has no effect")

	healthy := command{builtFor(t, "openmpi").path, "healthy"}
	r := under("openmpi", 4, rankyoke, "bind", "--trace", "/nowhere/run.json").with(healthy...).run(t)
	assert.Zero(t, r.status)
	assert.Equal(t, 1, strings.Count(r.stderr, `cannot write the trace to "/nowhere/run.json"`), r.stderr)
}

func TestBindTracesAPrebuiltProgram(t *testing.T) {
	for _, program := range []struct{ peer, path string }{
		{peer: "openmpi", path: builtFor(t, "openmpi").path},
		{peer: "mpich", path: builtFor(t, "mpich").path},
		{peer: "openmpi", path: builtWithOurs(t).path},
	} {
		folder := t.TempDir()
		job := under(program.peer, 4, rankyoke, "bind", "--trace", "run.json", program.path, "healthy")
		inFolder(folder, job).succeeds(t)
		text, err := os.ReadFile(folder + "/run.json")
		require.NoError(t, err)
		assert.Equal(t, 4*70, strings.Count(string(text), `"MPI_Sendrecv"`))
		assert.Equal(t, 4, strings.Count(string(text), `"finished"`))
		assert.NotContains(t, string(text), `"ph":"B"`, "a call has no end")
		assert.Contains(t, command{rankyoke, "trace", folder + "/run.json"}.succeeds(t), "MPI_Sendrecv")
		assert.Empty(t, watchersFolders(t, folder))
	}
}
