// Package bindings_test installs Rankyoke, moves the tree, and tests it from real C and Fortran programs.
package bindings_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	scratch  string
	prefix   string
	rankyoke string
	strict   = []string{"-Wall", "-Wextra", "-Werror"}
)

func TestMain(m *testing.M) {
	if err := setUp(); err != nil {
		fmt.Println(err)
		_ = os.RemoveAll(scratch)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

// setUp installs a fresh tree, unless RANKYOKE_TEST_PREFIX names one that is installed already.
func setUp() (err error) {
	scratch, err = os.MkdirTemp("", "rankyoke-test")
	if err != nil {
		return err
	}
	prefix = os.Getenv("RANKYOKE_TEST_PREFIX")
	if prefix == "" {
		prefix = filepath.Join(scratch, "moved")
		err = install()
	}
	rankyoke = filepath.Join(prefix, "bin", "rankyoke")
	return err
}

// install moves the tree and removes the build, so that no test can lean on where either was.
func install() error {
	build := filepath.Join(scratch, "build")
	first := filepath.Join(scratch, "first")
	steps := [][]string{
		{"-S", "..", "-B", build},
		{"--build", build, "--parallel", strconv.Itoa(runtime.NumCPU())},
		{"--install", build, "--prefix", first},
	}
	for _, args := range steps {
		output, err := exec.Command("cmake", args...).CombinedOutput()
		if err != nil {
			return fmt.Errorf("cmake %v: %w\n%s\nmake test installs the tools that these tests need", args, err, output)
		}
	}
	if err := os.RemoveAll(build); err != nil {
		return err
	}
	return os.Rename(first, prefix)
}

// command is a program to run. Leading NAME=value words are its environment, as in a shell.
type command []string

type result struct {
	stdout, stderr string
	status         int
}

// prepare hides the tester's own job and GPUs. The time limit only stops a hang; no test depends on speed.
func (c command) prepare(t *testing.T) *exec.Cmd {
	limit, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	first := slices.IndexFunc(c, func(word string) bool { return !strings.Contains(word, "=") })
	cmd := exec.CommandContext(limit, c[first], c[first+1:]...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + scratch,
		"OMPI_ALLOW_RUN_AS_ROOT=1",
		"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		// A test must not be placed around the jobs of other tests, or of other people.
		"RYK_CLAIMS=off",
	}
	if !slices.ContainsFunc(c, func(word string) bool { return strings.HasPrefix(word, "FAKE_GPUS=") }) {
		cmd.Env = append(cmd.Env, "CUDA_VISIBLE_DEVICES=")
	}
	cmd.Env = append(cmd.Env, c[:first]...)
	// A launcher that is killed outright leaves its ranks spinning.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func (c command) with(words ...string) command { return slices.Concat(c, words) }

func (c command) run(t *testing.T) result { return c.feed(t, "") }

func (c command) feed(t *testing.T, input string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := c.prepare(t)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	_ = cmd.Wait()
	require.NotContains(t, stderr.String(), "goroutine ", "a Go stack dump from %v", c)
	return result{stdout: stdout.String(), stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
}

// succeeds returns the standard output.
func (c command) succeeds(t *testing.T) string {
	t.Helper()
	r := c.run(t)
	require.Zero(t, r.status, "%v\n%s%s", c, r.stdout, r.stderr)
	return r.stdout
}

// fails checks that there is one report, with a remedy and these words.
func (c command) fails(t *testing.T, words ...string) result {
	t.Helper()
	r := c.run(t)
	require.Positive(t, r.status, "%v\n%s%s", c, r.stdout, r.stderr)
	require.Equal(t, 1, strings.Count(r.stderr, "rankyoke: error"), r.stderr)
	for _, word := range append(words, "remedy: ") {
		require.Contains(t, r.stderr, word)
	}
	return r
}

func ranks(n int, words ...string) command {
	return command{rankyoke, "run", "-n", strconv.Itoa(n)}.with(words...)
}

func sortedLines(text string) []string {
	return slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(text), "\n")))
}

var built = map[string]string{}

// once builds something the first time that it is asked for.
func once(t *testing.T, name string, build func(path string) command) string {
	t.Helper()
	if built[name] == "" {
		path := filepath.Join(scratch, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		build(path).succeeds(t)
		built[name] = path
	}
	return built[name]
}

// program compiles a file of programs/ as a user would, with the flags from pkg-config.
func program(t *testing.T, source string, flags ...string) string {
	t.Helper()
	return once(t, strings.ReplaceAll(source, ".", "-"), func(path string) command {
		compiler := command{"gcc"}
		if filepath.Ext(source) == ".f90" {
			compiler = command{"gfortran", "-std=f2018", "-fcheck=bounds"}
		}
		compiler = compiler.with("-O1", "-g", "programs/"+source, "-o", path)
		return compiler.with(strict...).with(pkgConfig(t)...).with(flags...)
	})
}

func pkgConfig(t *testing.T) []string {
	query := command{"PKG_CONFIG_PATH=" + prefix + "/lib/pkgconfig", "pkg-config", "--cflags", "--libs", "rankyoke"}
	return strings.Fields(query.succeeds(t))
}
