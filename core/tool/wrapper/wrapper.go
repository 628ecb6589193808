// Package wrapper is mpicc and its kin: the compiler's own command line, plus what finds our headers and libraries.
//
//   - wrapper.go builds the command, or answers a build system's question
//   - arguments.go reads the wrapper's own arguments, and quotes its answers; usage.go explains them
//   - modules.go finds or builds Fortran modules that the compiler can read
//   - sources.go reads the files that a command compiles, for macros.go (C) and default_kinds.go (Fortran)
package wrapper

import (
	"path/filepath"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

var (
	c       = &config.Compilers[0]
	cxx     = &config.Compilers[1]
	fortran = &config.Compilers[2]
)

// Names gives the compiler that each wrapper runs.
var Names = map[string]*config.Compiler{
	"mpicc":   c,
	"mpicxx":  cxx,
	"mpic++":  cxx,
	"mpiCC":   cxx,
	"mpifort": fortran,
	"mpif90":  fortran,
	"mpif77":  fortran,
}

// Outcome is a command to run, or else an answer to print.
type Outcome struct {
	Command []string
	// Warnings are for the user to see before the command runs.
	Warnings []string
	Answer   string
}

// Installation is where the wrapper's own files are.
type Installation struct {
	Prefix  string
	Version string
}

// mpi is a folder of the tree that has MPI's names.
func (i Installation) mpi(folder string) string {
	return filepath.Join(i.Prefix, "lib", "rankyoke", "mpi", folder)
}

// additions is what the wrapper adds to a command.
type additions struct {
	flags     []string
	includes  []string
	folders   []string
	libraries []string
	rpath     string
}

func (a additions) toCompile() []string { return slices.Concat(prefixed("-I", a.includes), a.flags) }

func (a additions) toLink() []string {
	return slices.Concat(prefixed("-L", a.folders), []string{"-Wl,-rpath," + a.rpath}, prefixed("-l", a.libraries))
}

// Wrap interprets a wrapper's arguments.
func (i Installation) Wrap(language *config.Compiler, args []string, env config.Env) (Outcome, error) {
	call := parse(language, args, env)
	if call.question == "showme:help" {
		return Outcome{Answer: Usage(language)}, nil
	}
	added := additions{
		includes:  []string{i.mpi("include"), filepath.Join(i.Prefix, "include")},
		folders:   []string{i.mpi("lib"), filepath.Join(i.Prefix, "lib")},
		libraries: []string{"rankyoke_mpi", "rankyoke"},
		rpath:     filepath.Join(i.Prefix, "lib"),
	}
	var warnings []string
	switch language {
	case c:
		added.flags = typeCheckFlags(call.words())
	case fortran:
		if err := checkIntegerSize(call); err != nil {
			return Outcome{}, err
		}
		if err := i.addModules(&added, call.compiler); err != nil {
			return Outcome{}, err
		}
		warnings = warnOfWideReals(call)
	}
	if call.question != "" {
		return i.answer(call, added)
	}
	return Outcome{Command: call.command(added), Warnings: warnings}, nil
}

// command is the whole command line. A question that names no file is about one that links.
func (call invocation) command(added additions) []string {
	command := slices.Concat(call.compiler, added.toCompile(), call.args)
	if links(call.args) || call.question != "" && len(call.args) == 0 {
		return append(command, added.toLink()...)
	}
	return command
}

// answer knows the questions of MPICH's wrappers and of Open MPI's.
func (i Installation) answer(call invocation, added additions) (Outcome, error) {
	answers := map[string][]string{
		"show":           call.command(added),
		"link-info":      call.command(added),
		"compile-info":   slices.Concat(call.compiler, added.toCompile(), call.args),
		"showme":         call.command(added),
		"showme:command": call.compiler,
		"showme:compile": added.toCompile(),
		"showme:link":    added.toLink(),
		"showme:incdirs": added.includes,
		"showme:libdirs": added.folders,
		"showme:libs":    added.libraries,
		"showme:version": {"Rankyoke", i.Version},
	}
	answer, known := answers[call.question]
	if !known {
		return Outcome{}, fault.New(abi.ErrArg, "-%s is not a question that the wrapper answers", call.question).
			Fix("-showme:help lists those that it does")
	}
	return Outcome{Answer: quoted(answer)}, nil
}

func prefixed(prefix string, words []string) (flags []string) {
	for _, word := range words {
		flags = append(flags, prefix+word)
	}
	return flags
}
