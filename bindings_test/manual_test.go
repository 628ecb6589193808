package bindings_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestManPagesSayAllThatHelpSays(t *testing.T) {
	helps := map[string]command{
		"rankyoke": {rankyoke, "--help"},
		"mpiexec":  {wrapper("mpiexec"), "--help"},
		"mpirun":   {wrapper("mpirun"), "--help"},
	}
	for _, name := range []string{"mpicc", "mpicxx", "mpifort", "mpif77"} {
		helps[name] = command{wrapper(name), "-showme:help"}
	}
	for _, name := range append(completes(t, ""), "settings") {
		if name != "help" {
			helps["rankyoke-"+name] = command{rankyoke, "help", name}
		}
	}
	man := command{"MANPATH=" + prefix + "/share/man:" + mpiHome() + "/share/man", "MANWIDTH=120", "man", "--warnings"}
	headings := strings.NewReplacer("Usage:", "", "Examples:", "", "Commands:", "", "Flags:", "", prefix, "PREFIX")
	for name, help := range helps {
		page := man.with(name).run(t)
		require.Zero(t, page.status, page.stderr)
		assert.Empty(t, page.stderr, name)
		assert.Regexp(t, `(?s)\nNAME\n +`+name+` - .*\nSEE ALSO\n`, page.stdout)
		words := strings.Join(strings.Fields(page.stdout), " ")
		for line := range strings.Lines(headings.Replace(help.succeeds(t))) {
			assert.Contains(t, words, strings.Join(strings.Fields(line), " "), name)
		}
	}
}

func TestModuleFilesSetUpAShell(t *testing.T) {
	source, err := filepath.Abs("programs/mpi/profiled.c")
	require.NoError(t, err)
	shell := func(script string) string {
		const setUp = `module() { eval "$(modulecmd bash "$@")"; }; `
		return command{"MODULEPATH=" + prefix + "/share/modulefiles", "env", "-C", t.TempDir(),
			"bash", "-ec", setUp + script, source}.succeeds(t)
	}
	beside := shell(`module load rankyoke
		command -v rankyoke mpicc; man -w rankyoke-run; pkg-config --exists rankyoke`)
	assert.Contains(t, beside, prefix+"/bin/rankyoke\n")
	assert.Contains(t, beside, prefix+"/share/man/man1/rankyoke-run.1\n")
	assert.NotContains(t, beside, mpiHome(), "the site's MPI stays in force")

	inPlace := shell(`module load rankyoke-mpi; mpicc "$0"; mpiexec -n 2 ./a.out; man -w mpicc; readelf -d a.out`)
	for _, words := range []string{"rank 1 of program 0", mpiHome() + "/share/man/man1/mpicc.1\n", "librankyoke.so"} {
		assert.Contains(t, inPlace, words)
	}
	assert.NotContains(t, shell(`module load rankyoke-mpi; module unload rankyoke-mpi; env -u MODULEPATH`), mpiHome())
}
