package wrapper

import (
	"path/filepath"
	"slices"
	"strings"

	"rankyoke/core/base/config"
	"rankyoke/core/base/lazy"
)

var (
	questionFlag = lazy.Regexp(`^--?(show|showme(:.*)?|compile[-_]info|link[-_]info)$`)
	compilerFlag = lazy.Regexp(`^-(cc|cxx|fc|f90|f77)=(.+)`)
)

// invocation is how a wrapper was called.
type invocation struct {
	// compiler is a program, with any flags that were given as part of its name.
	compiler []string
	// question is a flag such as show, without its dashes. It is empty if the command is to be run.
	question string
	// args are for the compiler.
	args []string
}

// parse takes out the arguments that are for the wrapper itself.
func parse(language *config.Compiler, args []string, env config.Env) invocation {
	var call invocation
	for _, variable := range language.Variables {
		if len(call.compiler) == 0 {
			call.compiler = strings.Fields(env[variable])
		}
	}
	for _, arg := range args {
		if match := questionFlag().FindStringSubmatch(arg); match != nil {
			call.question = strings.ReplaceAll(match[1], "_", "-")
		} else if match := compilerFlag().FindStringSubmatch(arg); match != nil {
			call.compiler = strings.Fields(match[2])
		} else {
			call.args = append(call.args, arg)
		}
	}
	// A build that exports FC=mpifort and RYK_FC=$FC would have the wrapper call itself for ever.
	if len(call.compiler) == 0 || Names[filepath.Base(call.compiler[0])] != nil {
		call.compiler = []string{language.Default}
	}
	return call
}

// words are all the flags and files that the compiler gets from the user, those in an @file included.
func (call invocation) words() (words []string) {
	for _, word := range slices.Concat(call.compiler[1:], call.args) {
		path, isFile := strings.CutPrefix(word, "@")
		if !isFile {
			words = append(words, word)
			continue
		}
		for listed := range strings.FieldsSeq(readText(path)) {
			words = append(words, strings.Trim(listed, `"'`))
		}
	}
	return words
}

// links is false for a command that stops early, and for one such as mpicc -v that has no input.
func links(args []string) bool {
	stops := func(arg string) bool {
		return slices.Contains([]string{"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only"}, arg)
	}
	isInput := func(arg string) bool {
		return arg == "-" || !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "-l")
	}
	return !slices.ContainsFunc(args, stops) && slices.ContainsFunc(args, isInput)
}

var (
	plainWord  = lazy.Regexp(`^[\w@%+=:,./-]+$`)
	pathFlag   = lazy.Regexp(`^(-[IL]|-Wl,)`)
	shellQuote = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
)

// quoted uses double quotes after any flag, the one form that both a shell and CMake's FindMPI read.
func quoted(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			flag := pathFlag().FindString(word)
			words[i] = flag + `"` + shellQuote.Replace(word[len(flag):]) + `"`
		}
	}
	return strings.Join(words, " ") + "\n"
}
