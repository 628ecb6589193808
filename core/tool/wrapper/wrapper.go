// Package wrapper is mpicc and its kin: the compiler's own command line, plus what finds our headers and libraries.
package wrapper

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

var c, cxx, fortran = &config.Compilers[0], &config.Compilers[1], &config.Compilers[2]

// Names gives the compiler that each wrapper runs.
var Names = map[string]*config.Compiler{
	"mpicc": c, "mpicxx": cxx, "mpic++": cxx, "mpifort": fortran, "mpif90": fortran, "mpif77": fortran,
}

// Outcome is a command to run, or else an answer to print.
type Outcome struct {
	Command []string
	Answer  string
}

// Installation is where the wrapper's own files are.
type Installation struct {
	Prefix, Version string
	Offloads        func(compiler []string) bool
}

func (i Installation) mpi(folder string) string {
	return filepath.Join(i.Prefix, "lib", "rankyoke", "mpi", folder)
}

type parts struct{ compiler, flags, includes, folders, libraries []string }

// Wrap interprets a wrapper's arguments.
func (i Installation) Wrap(language *config.Compiler, args []string, env config.Env) (Outcome, error) {
	compiler, question, args := ownArguments(language, args, env)
	p := parts{
		compiler: compiler,
		// This is for dropUnused.
		flags:     []string{"-ffunction-sections"},
		includes:  []string{i.mpi("include"), filepath.Join(i.Prefix, "include")},
		folders:   []string{i.mpi("lib"), filepath.Join(i.Prefix, "lib")},
		libraries: []string{"rankyoke_mpi", "rankyoke"},
	}
	if language == fortran {
		if err := i.addFortran(&p); err != nil {
			return Outcome{}, err
		}
	}
	compile := slices.Concat(prefixed("-I", p.includes), p.flags)
	var link []string
	if links(args) || question != "" {
		rpath := []string{"-Wl,-rpath," + filepath.Join(i.Prefix, "lib")}
		link = slices.Concat(prefixed("-L", p.folders), rpath, i.dropUnused(p.compiler, args), prefixed("-l", p.libraries))
	}
	whole := slices.Concat(p.compiler, compile, args)
	if links(args) || question != "" && len(args) == 0 {
		whole = append(whole, link...)
	}
	if question == "" {
		return Outcome{Command: whole}, nil
	}
	answer, known := map[string][]string{
		"show": whole, "showme": whole, "link-info": whole, "compile-info": slices.Concat(p.compiler, compile, args),
		"showme:command": p.compiler, "showme:compile": compile, "showme:link": link,
		"showme:incdirs": p.includes, "showme:libdirs": p.folders, "showme:libs": p.libraries, "showme:version": {"Rankyoke", i.Version},
	}[question]
	if !known {
		return Outcome{}, fault.New(abi.ErrArg, "-%s is not a question that the wrapper answers", question).Fix("ask -show, -showme:compile or -showme:link")
	}
	return Outcome{Answer: quoted(answer)}, nil
}

var (
	questions = regexp.MustCompile(`^--?(show|showme(:.*)?|compile[-_]info|link[-_]info)$`)
	choices   = regexp.MustCompile(`^-(cc|cxx|fc|f90|f77)=(.+)`)
	plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
)

// ownArguments takes out the arguments that are for the wrapper itself.
func ownArguments(language *config.Compiler, args []string, env config.Env) (compiler []string, question string, rest []string) {
	for _, variable := range language.Variables {
		if compiler = strings.Fields(env[variable]); len(compiler) > 0 {
			break
		}
	}
	for _, arg := range args {
		if match := questions.FindStringSubmatch(arg); match != nil {
			question = strings.ReplaceAll(match[1], "_", "-")
		} else if match := choices.FindStringSubmatch(arg); match != nil {
			compiler = strings.Fields(match[2])
		} else {
			rest = append(rest, arg)
		}
	}
	// A build that exports FC=mpifort and RYK_FC=$FC would have the wrapper call itself for ever.
	if len(compiler) == 0 || Names[filepath.Base(compiler[0])] != nil {
		compiler = []string{language.Default}
	}
	return compiler, question, rest
}

// links is false for a command that stops early, and for one such as mpicc -v that has no input.
func links(args []string) bool {
	stops := []string{"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only"}
	return !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(stops, arg) }) &&
		slices.ContainsFunc(args, func(arg string) bool {
			return arg == "-" || !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "-l")
		})
}

func prefixed(prefix string, words []string) (flags []string) {
	for _, word := range words {
		flags = append(flags, prefix+word)
	}
	return flags
}

// quoted uses double quotes after any flag, the one form that both a shell and CMake's FindMPI read.
func quoted(words []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
	words = slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			flag := regexp.MustCompile(`^(-[IL]|-Wl,)?`).FindString(word)
			words[i] = flag + `"` + escape.Replace(word[len(flag):]) + `"`
		}
	}
	return strings.Join(words, " ") + "\n"
}
