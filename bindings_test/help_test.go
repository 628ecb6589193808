package bindings_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"rankyoke/core/base/config"
)

// completes lists what the command offers a shell for the last word.
func completes(t *testing.T, words ...string) []string {
	offered := command{rankyoke, "__complete"}.with(words...).succeeds(t)
	return regexp.MustCompile(`(?m)^[^:\s]+`).FindAllString(offered, -1)
}

func TestEveryCommandHasShortHelpWithAnExample(t *testing.T) {
	overview := command{rankyoke, "--help"}.succeeds(t)
	assert.Equal(t, overview, command{rankyoke}.succeeds(t))
	assert.Contains(t, overview, mpiHome()+"/bin\n")
	commands := completes(t, "")
	require.Subset(t, commands, []string{"run", "bind", "plan", "doctor", "trace", "completion"})
	for _, name := range commands {
		help := command{rankyoke, name, "--help"}.succeeds(t)
		assert.Equal(t, help, command{rankyoke, "help", name}.succeeds(t))
		assert.Contains(t, overview, "\n  "+name+" ")
		assert.Regexp(t, `Examples:\n(  .*\n)*  .*rankyoke `+name, help)
		assert.NotRegexp(t, "`|.{101}", help)
		assert.Less(t, strings.Count(help, "\n"), 35, help)
		for _, flag := range completes(t, name, "--") {
			assert.Regexp(t, flag+`\s`, help)
		}
	}
	settings := command{rankyoke, "settings"}.succeeds(t)
	for _, s := range config.Table {
		assert.Contains(t, settings, "--"+s.Flag()+", "+s.Name+"\n")
	}
}

func TestEveryPartGivesOneVersion(t *testing.T) {
	path := "PKG_CONFIG_PATH=" + prefix + "/lib/pkgconfig"
	version := command{path, "pkg-config", "--modversion", "rankyoke"}.succeeds(t)
	assert.Regexp(t, `^\d+\.\d+\.\d+\n$`, version)
	assert.Equal(t, "rankyoke version "+version, command{rankyoke, "--version"}.succeeds(t))
	assert.Equal(t, "mpiexec (Rankyoke) "+version, command{wrapper("mpiexec"), "--version"}.succeeds(t))
	assert.Equal(t, "Rankyoke "+version, command{wrapper("mpicc"), "-showme:version"}.succeeds(t))
}

func TestAMistakenCommandGetsARemedy(t *testing.T) {
	for line, remedy := range map[string]string{
		"rnu -n 2 a":     "the nearest is rankyoke run",
		"help docter":    "the nearest is rankyoke doctor",
		"./app":          "rankyoke run -n N PROGRAM",
		"version":        "rankyoke --version",
		"completion csh": "not bash, zsh or fish",
		"doctor a b":     "examines one",
		"--versions":     "unknown flag",
	} {
		command{rankyoke}.with(strings.Fields(line)...).fails(t, remedy)
	}
}

func TestCompletionOffersTheValuesOfSettings(t *testing.T) {
	for flag, values := range map[string][]string{
		"--surplus": {"error", "host", "share"},
		"--check":   {"off", "on", "strict"},
		"--engine":  {"auto", "embedded", "local", "site"},
		"--pin":     {"auto", "off"},
		"--memory":  nil,
		"-n":        nil,
	} {
		assert.Equal(t, values, completes(t, "run", flag, ""), flag)
	}
}

// Each script loads the installed completion, presses Tab after its first argument, and prints the line that results.
var tabIn = map[string]command{
	"fish": {"fish", "--no-config", "-c", `set fish_complete_path $PREFIX/share/fish/vendor_completions.d
		echo (string replace -r '\S*$' '' -- $argv[1])(complete -C $argv[1] | cut -f1)`, "--"},
	"bash": onTerminal("bash --norc", `. /usr/share/bash-completion/bash_completion; `+
		`. $PREFIX/share/bash-completion/completions/rankyoke`),
	"zsh": onTerminal("zsh -f", `bindkey -e; fpath+=$PREFIX/share/zsh/site-functions; `+
		`autoload compinit; compinit -u -D`),
}

func onTerminal(shell, setup string) command {
	return command{"zsh", "-fc", `zmodload zsh/zpty
		zpty shell ` + shell + `
		zpty -w shell '` + setup + `; echo ready$((1+1))'
		zpty -r shell seen '*ready2*'
		zpty -w shell "$1"$'\t\C-aecho \C-e >line; echo done$((1+1))'
		zpty -r shell seen '*done2*'
		cat line`, "zsh"}
}

func TestTabCompletesInEachShell(t *testing.T) {
	folder := t.TempDir()
	bin := t.TempDir()
	for _, path := range []string{folder + "/solver", folder + "/run.json", folder + "/input.dat", bin + "/wavemodel"} {
		require.NoError(t, os.WriteFile(path, nil, 0o755))
	}
	path := "PATH=" + strings.Join([]string{filepath.Dir(rankyoke), bin, os.Getenv("PATH")}, ":")
	inFolder := command{path, "PREFIX=" + prefix, "TERM=vt100", "env", "-C", folder}
	for shell, tab := range tabIn {
		for typed, rest := range map[string]string{
			"doc":                       "tor",
			"run --surp":                "lus",
			"run --two":                 "-levels",
			"bind --surplus h":          "ost",
			"run -n 2 ./so":             "lver",
			"run -np 2 wavem":           "odel",
			"run -n 2 ./solver --in in": "put.dat",
			"trace r":                   "un.json",
			"run --trace r":             "un.json",
		} {
			line := inFolder.with(tab...).with("rankyoke " + typed).succeeds(t)
			assert.Equal(t, "rankyoke "+typed+rest, strings.TrimSpace(line), shell)
		}
	}
}
