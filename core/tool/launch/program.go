package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// findPrograms gives the path of each rank's program.
func findPrograms(ranks []Rank) ([]string, error) {
	paths := make([]string, len(ranks))
	for i, rank := range ranks {
		if i > 0 && rank.Args[0] == ranks[i-1].Args[0] && rank.Dir == ranks[i-1].Dir {
			paths[i] = paths[i-1]
			continue
		}
		path, err := findProgramFor(rank)
		if err != nil {
			return nil, err
		}
		paths[i] = path
	}
	return paths, nil
}

// findProgramFor looks first in the rank's working folder, if it has one.
func findProgramFor(rank Rank) (string, error) {
	name := rank.Args[0]
	if rank.Dir == "" {
		return findProgram(name)
	}
	if folder, err := os.Stat(rank.Dir); err != nil || !folder.IsDir() {
		return "", fault.New(abi.ErrArg, "the working folder %q is not a folder", rank.Dir).Fix("make it first")
	}
	path, err := findProgram(filepath.Join(rank.Dir, name))
	if err != nil {
		path, err = findProgram(name)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// findProgram looks in PATH and then, as mpirun does, in the current folder.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrNotFound) {
		path, err = exec.LookPath("./" + name)
	}
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return "", cannotStart(name, 0, errors.Unwrap(err))
	}
	return path, nil
}

// StartError is a program that could not be started.
type StartError struct {
	error
	// Status is the exit status that a shell would give.
	Status int
}

// Unwrap gives the fault, with its remedy.
func (e StartError) Unwrap() error { return e.error }

// cannotStart names the rank only if others have started before it.
func cannotStart(path string, rank int, cause error) error {
	const notExecutable, notFound = 126, 127
	status := notExecutable
	remedy := "check that it is an executable program, or a script whose first line starts with #!"
	switch {
	case errors.Is(cause, os.ErrNotExist):
		status = notFound
		cause = syscall.ENOENT
		remedy = "check its name and PATH, and a script's #! line"
	case errors.Is(cause, syscall.EMFILE), errors.Is(cause, syscall.ENFILE):
		remedy = "raise ulimit -n to twice the number of ranks, and 20 more"
	case errors.Is(cause, syscall.EAGAIN):
		remedy = "raise ulimit -u or the job's limit on tasks (pids.max); each rank has about seven threads"
	case errors.Is(cause, syscall.ENOMEM):
		remedy = "run fewer ranks, or raise ulimit -v and ulimit -d"
	case errors.Is(cause, syscall.E2BIG):
		remedy = "shorten the arguments or the environment"
	case errors.Is(cause, syscall.ETXTBSY):
		remedy = "wait until the program has been written"
	}
	what := strconv.Quote(path)
	if rank > 0 {
		what += fmt.Sprintf(" as rank %d", rank)
	}
	problem := fault.New(abi.ErrOther, "cannot start %s: %v", what, cause).Fix("%s", remedy)
	return StartError{error: problem, Status: status}
}
