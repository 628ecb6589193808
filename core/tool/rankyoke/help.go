package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/config"
	"rankyoke/core/base/fault"
)

const (
	helpWidth = 100
	// rarelyNeeded marks the flags that help only names. Hidden ones would not be completed.
	rarelyNeeded = "rarely needed"
)

const usageTemplate = `Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{if .HasExample}}
Examples:
{{.Example}}
{{end}}{{if .HasAvailableSubCommands}}
Commands:{{range .Commands}}{{if not .Hidden}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}
{{end}}
Flags:
{{flags .}}`

func addHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("flags", describeFlags)
	root.SuggestionsMinimumDistance = 2
	root.SetUsageTemplate(usageTemplate)
	root.AddCommand(&cobra.Command{
		Use:   "settings",
		Short: "List every setting, with its flag and its RYK_ variable",
		Long:  describeSettings(),
	})
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Use = "help [COMMAND]"
	help.Short = "Explain a command, as its --help does"
	help.Long = ""
	help.Example = "  rankyoke help run"
	help.RunE = func(_ *cobra.Command, args []string) error {
		cmd, _, err := root.Find(args)
		if err != nil {
			return unknownCommand(root, args[0])
		}
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		return cmd.Help()
	}
}

func describeFlags(cmd *cobra.Command) string {
	var usual pflag.FlagSet
	var others []string
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, rare := flag.Annotations[rarelyNeeded]; rare {
			others = append(others, "--"+flag.Name)
			return
		}
		// A switch is shown as it is typed, alone: pflag takes the name of a value from the backquotes.
		shown := *flag
		shown.NoOptDefVal = ""
		if flag.NoOptDefVal == "on" {
			shown.DefValue = ""
			shown.Usage += "``"
		}
		usual.AddFlag(&shown)
	})
	text := usual.FlagUsagesWrapped(helpWidth)
	if len(others) > 0 {
		text += "\nMore flags, which rankyoke settings explains:\n" + wrap("  ", strings.Join(others, " "))
	}
	return text
}

func describeSettings() string {
	text := "Each setting is a flag of run, bind, plan and doctor, and a variable that works under any launcher.\n" +
		"The flag wins. For example:\n  rankyoke run -n 4 --surplus host ./app\n  RYK_SURPLUS=host srun ./app\n\n"
	for _, s := range config.Table {
		meaning := s.Meaning + ": " + s.Forms
		if s.Default != "" {
			meaning += " (default " + s.Default + ")"
		}
		text += fmt.Sprintf("--%s, %s\n%s", s.Flag(), s.Name, wrap("    ", meaning))
	}
	return text
}

func wrap(indent, text string) string {
	var lines string
	line := indent
	for _, word := range strings.Fields(text) {
		if len(line)+len(word) > helpWidth {
			lines += strings.TrimRight(line, " ") + "\n"
			line = indent
		}
		line += word + " "
	}
	return lines + strings.TrimRight(line, " ") + "\n"
}

func unknownCommand(root *cobra.Command, word string) error {
	unknown := fault.New(abi.ErrArg, "%q is not a command", word)
	if word == "version" {
		return unknown.Fix("use rankyoke --version")
	}
	if near := root.SuggestionsFor(word); len(near) > 0 {
		return unknown.Fix("the nearest is rankyoke %s", near[0])
	}
	return unknown.Fix("start a program with rankyoke run -n N PROGRAM; rankyoke --help lists the other commands")
}
