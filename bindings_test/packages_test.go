package bindings_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withGo runs a command in the tester's own environment, for Go's caches and settings.
func withGo(t *testing.T, words ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%v\n%s", words, output)
	return string(output)
}

// These packages hold this machine's build. make package builds for the old glibc, and tries them there.
func TestPackagesServeAMachineWithoutGo(t *testing.T) {
	folder := t.TempDir()
	withGo(t, "../packaging/assemble.sh", prefix, folder)
	packages, _ := filepath.Glob(folder + "/*")
	require.Len(t, packages, 2)
	tarball, deb := packages[0], packages[1]

	notices := command{"tar", "-xzOf", tarball, "--wildcards", "*/NOTICES"}.succeeds(t)
	for line := range strings.Lines(withGo(t, "go", "version", "-m", rankyoke, prefix+"/lib/librankyoke.so.0")) {
		if words := strings.Fields(line); words[0] == "dep" {
			assert.Contains(t, notices, fmt.Sprintf("== %s %s ==", words[1], words[2]))
		}
	}
	for _, words := range []string{"The Go Authors", "Apache License", "NOTICE TO USER"} {
		assert.Contains(t, notices, words)
	}

	root := t.TempDir()
	command{"dpkg-deb", "--extract", deb, root}.succeeds(t)
	assert.Equal(t, "rankyoke\n", command{"ls", root + "/usr/bin"}.succeeds(t), "a site's mpicc is left alone")
	assert.Equal(t, "rankyoke.h\n", command{"ls", root + "/usr/include"}.succeeds(t), "and its mpi.h")
	badLinks := command{"find", root, "-xtype", "l", "-o", "-lname", "/*"}.succeeds(t)
	assert.Empty(t, badLinks, "links that are broken or cannot move")
	assert.Regexp(t, `^libc6 \(>= 2\.\d+\)\n$`, command{"dpkg-deb", "--field", deb, "Depends"}.succeeds(t))

	for _, path := range packages {
		t.Run(filepath.Ext(path), func(t *testing.T) {
			t.Parallel()
			assert.Contains(t, command{"../packaging/try.sh", path}.succeeds(t), "the examples are correct")
		})
	}
}

func TestPackagingRefusesALaterGlibcAndNamesAMissingToolchain(t *testing.T) {
	check := command{"../packaging/check-glibc.sh", prefix}
	check.with(strings.TrimSpace(check.succeeds(t))).succeeds(t)
	r := check.with("2.2").run(t)
	assert.Equal(t, 1, r.status)
	assert.Regexp(t, `later than 2.2, for:\n\w+@GLIBC_2`, r.stderr)

	r = command{"TOOLCHAIN=" + t.TempDir(), "../packaging/package.sh", t.TempDir()}.run(t)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.stderr, "make package TOOLCHAIN=FOLDER")
}

// repository commits the working files somewhere else, whether or not they are in a checkout.
func repository(t *testing.T, source string) string {
	folder := t.TempDir()
	git := command{"git", "--git-dir", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"}
	git.with("init", "--bare", "--initial-branch", "main").succeeds(t)
	git = git.with("-C", source, "--work-tree", source)
	git.with("add", "--all").succeeds(t)
	git.with("commit", "--message", "The working files").succeeds(t)
	return "file://" + folder
}

// cachedGo is Go with the working files' copy of cuda.h.
// Its path is part of Go's cache key, and a new one costs minutes.
func cachedGo(t *testing.T, source string) string {
	path := t.TempDir() + "/go"
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `#!/bin/sh -e
abi='%s/core/gpu/cuda/abi'
diff -r "$abi" "$(echo "$CGO_CPPFLAGS" | sed 's/^"-I//; s/"$//')"
CGO_CPPFLAGS="\"-I$abi\"" CGO_LDFLAGS="\"-L$abi\"" exec go "$@"
`, source), 0o755))
	return path
}

func TestFetchContentGivesTheSameTargetsFromAGitURL(t *testing.T) {
	source, err := filepath.Abs("..")
	require.NoError(t, err)
	url, goCommand := repository(t, source), cachedGo(t, source)
	for language, with := range map[string]struct{ extension, library, standard string }{
		"C": {"c", "Rankyoke", "MPI"}, "Fortran": {"f90", "Fortran", "MPI_Fortran"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			project, examples := t.TempDir(), source+"/examples/"+strings.ToLower(language)
			for _, stem := range []string{examples + "/whereami.", examples + "/ring.", "programs/plain_acc."} {
				command{"cp", stem + with.extension, project}.succeeds(t)
			}
			require.NoError(t, os.WriteFile(project+"/CMakeLists.txt", fmt.Appendf(nil, `
cmake_minimum_required(VERSION 3.20)
project(Fetches LANGUAGES %s)
include(FetchContent)
FetchContent_Declare(Rankyoke GIT_REPOSITORY %s GIT_TAG main)
FetchContent_MakeAvailable(Rankyoke)
enable_testing()
function(program name target)
  add_executable(${name} ${name}.%s)
  target_link_libraries(${name} PRIVATE Rankyoke::${target})
  add_test(NAME ${name} COMMAND Rankyoke::Command run -n 3 $<TARGET_FILE:${name}>)
endfunction()
program(whereami %s)
program(ring %s)
program(plain_acc OpenACC)
`, language, url, with.extension, with.library, with.standard), 0o644))
			build := project + "/build"
			withGo(t, "cmake", "-S", project, "-B", build, "-DGO_EXECUTABLE="+goCommand)
			// Naming the programs shows that each target brings what it needs.
			withGo(t, "cmake", "--build", build, "--parallel", "2", "--target", "ring", "whereami", "plain_acc")
			output := command{"ctest", "--test-dir", build, "--verbose"}.succeeds(t)
			for _, words := range []string{"1: correct\n", "2: correct\n", "3: Rankyoke\n"} {
				assert.Contains(t, output, words)
			}
			command{"cmake", "--install", build, "--prefix", project + "/installed"}.succeeds(t)
			assert.FileExists(t, project+"/installed/lib/librankyoke.so.0")
		})
	}
}

func TestAllThatIsRecordedIsStillOffered(t *testing.T) {
	text, err := os.ReadFile("abi/offered.txt")
	require.NoError(t, err)
	recorded := sortedLines(string(text))
	offered := sortedLines(command{"abi/offered.sh", prefix}.succeeds(t))
	without := func(lines, others []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
			_, found := slices.BinarySearch(others, line)
			return found
		}), "\n")
	}
	if lost := without(recorded, offered); lost != "" {
		t.Errorf("Users rely on these, which are gone or have changed:\n%s", lost)
	}
	if added := without(offered, recorded); added != "" {
		const record = "make all && bindings_test/abi/offered.sh --record build/install"
		t.Errorf("These are new. Record them with: %s\n%s", record, added)
	}
}
