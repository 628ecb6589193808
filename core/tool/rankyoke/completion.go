package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rankyoke/core/base/config"
)

// addCompletion runs last. A flag with no completion of its own then gets none, where cobra would offer files.
func addCompletion(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.NoFileCompletions)
		})
	}
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Short = "Print the script that completes commands in bash, zsh or fish"
	cmd.Long = cmd.Short + ".\nThe Debian package needs none of this. " +
		"In bash, the script needs the bash-completion package."
	cmd.Example = `  source <(rankyoke completion bash)    # in ~/.bashrc
  source <(rankyoke completion zsh)     # in ~/.zshrc, after compinit
  rankyoke completion fish | source     # in ~/.config/fish/config.fish`
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return usageError(cmd, fmt.Errorf("%q is not bash, zsh or fish", args[0]))
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

// settingValues offers the words of a setting's description that it accepts. One that accepts anything names a file.
func settingValues(s config.Setting) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		refuses := func(value string) bool {
			_, err := config.Parse(config.Env{s.Name: value})
			return err != nil
		}
		if !refuses("any/file") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		words := slices.DeleteFunc(regexp.MustCompile(`\b[a-z]+\b`).FindAllString(s.Forms, -1), refuses)
		return slices.Compact(slices.Sorted(slices.Values(words))), cobra.ShellCompDirectiveNoFileComp
	}
}

// programs offers what is on PATH for the start of a bare name.
// Failing that, and for the program's arguments, the shell offers files.
func programs(_ *cobra.Command, args []string, start string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) == 0 && start != "" && !strings.Contains(start, "/") {
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			entries, _ := os.ReadDir(folder)
			for _, entry := range entries {
				if !strings.HasPrefix(entry.Name(), start) {
					continue
				}
				if _, err := exec.LookPath(entry.Name()); err == nil {
					names = append(names, entry.Name())
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), cobra.ShellCompDirectiveDefault
}

func files(extension string) cobra.CompletionFunc {
	return cobra.FixedCompletions([]string{extension}, cobra.ShellCompDirectiveFilterFileExt)
}
