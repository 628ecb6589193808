package wrapper

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

var (
	shellWord = regexp.MustCompile(`(?s)^([\w@%+=:,./-]*)(?:"((?:[^"\\$\x60]|\\["\\$\x60])*)")?[ \n]`)
	escaped   = regexp.MustCompile(`\\(.)`)
)

// shellWords reads a line as a shell would, and fails at anything that a shell would expand.
func shellWords(t *testing.T, line string) (words []string) {
	for line != "" {
		match := shellWord.FindStringSubmatch(line)
		require.NotEmpty(t, match, line)
		words = append(words, match[1]+escaped.ReplaceAllString(match[2], "$1"))
		line = line[len(match[0]):]
	}
	return words
}

// A bar separates the arguments of a line.
func FuzzCommandLines(f *testing.F) {
	for _, line := range []string{
		"-c|a b.c|-o|a.o",
		"-cc=clang -m64|a.c|-lm",
		`-DNAME="$x"|-I/a b|-Wl,\|`,
		"--showme:link",
		"-link_info|-cc= ",
		"@|a.c|-I",
	} {
		f.Add(line, " gcc -m64", "/opt/a b")
	}
	f.Fuzz(func(t *testing.T, line, compiler, prefix string) {
		installation := Installation{Prefix: prefix}
		args := strings.Split(line, "|")
		env := config.Env{"RYK_CC": compiler}
		outcome, err := installation.Wrap(c, args, env)
		if err != nil || outcome.Command == nil {
			return
		}
		require.Nil(t, Names[outcome.Command[0]], "it would call itself")
		passed := slices.DeleteFunc(slices.Clone(args), compilerFlag().MatchString)
		require.Contains(t, strings.Join(outcome.Command, "|"), strings.Join(passed, "|"))
		if len(passed) > 0 {
			shown, err := installation.Wrap(c, append(args, "-show"), env)
			require.NoError(t, err)
			require.Equal(t, outcome.Command, shellWords(t, shown.Answer))
		}
	})
}
