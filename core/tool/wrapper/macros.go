package wrapper

import (
	"slices"
	"strings"

	"rankyoke/core/base/lazy"
)

// noTypeChecks is the flag by which a user says that the buffers agree with their datatypes.
const noTypeChecks = "-DRYK_NO_TYPE_CHECKS"

var (
	cFile     = lazy.Regexp(`\.[ch]$`)
	callMacro = lazy.Regexp(`^#\s*define\s+MPI_[A-Z][a-z]`)
)

// typeCheckFlags tells mpi.h whether it may make macros of the calls' names, to check buffers against datatypes.
// It may not if the program or a library's header, such as PETSc's, has macros of those names.
func typeCheckFlags(words []string) []string {
	sources := readSources(words, cFile(), readText)
	switch {
	case len(sources) == 0 || slices.Contains(words, noTypeChecks):
		return nil
	case slices.ContainsFunc(sources, source.definesCall):
		return []string{noTypeChecks}
	}
	return []string{"-DRYK_TYPE_CHECKS"}
}

func (s source) definesCall() bool {
	if !strings.Contains(s.text, "MPI_") {
		return false
	}
	for line := range strings.Lines(s.text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") && callMacro().MatchString(line) {
			return true
		}
	}
	return false
}
