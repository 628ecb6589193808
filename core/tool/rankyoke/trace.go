package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/trace/analysis"
)

// besideTrace is the value of a bare --svg.
const besideTrace = "FILE.svg"

func traceCommand() *cobra.Command {
	var svg, only string
	var from, to time.Duration
	var rows int
	var acrossRanks bool
	cmd := &cobra.Command{
		Use:   "trace [flags] FILE...",
		Short: "Say what ran at the same time, and who waited, from a trace",
		Long:  "Reads the timeline that --trace or RYK_TRACE recorded. Says what ran at once, and who waited.",
		Example: `  rankyoke run -n 4 --trace run.json ./solver
  rankyoke trace run.json --svg run.svg
  rankyoke trace run.json --only 'halo|solve' --from 1.5s --to 2s`,
		ValidArgsFunction: files("json"),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A flag whose value is optional takes it only after "=".
			if i := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(filepath.Ext(arg), ".svg") }); svg == besideTrace && i >= 0 {
				svg = args[i]
				args = slices.Delete(args, i, i+1)
			}
			if !cmd.Flags().Changed("to") {
				to = math.MaxInt64
			}
			names, err := regexp.Compile(only)
			switch {
			case err != nil:
				return usageError(cmd, fmt.Errorf("--only is %q: %w", only, err))
			case len(args) == 0:
				return usageError(cmd, errors.New("no trace is named"))
			case rows < 1:
				return usageError(cmd, fmt.Errorf("--top is %d, and must be at least 1", rows))
			case to <= from:
				return usageError(cmd, fmt.Errorf("--to is %v, which is not after --from, %v", to, from))
			}
			timeline, err := analysis.Read(args...)
			if err != nil {
				return err
			}
			timeline.Keep(names, from, to)
			scope := analysis.InRank
			if acrossRanks {
				scope = analysis.InNode
			}
			if _, err := fmt.Print(timeline.Report(scope, rows)); err != nil || svg == "" {
				return err
			}
			return draw(timeline, svg, args)
		},
	}
	cmd.Flags().StringVar(&svg, "svg", "", "draw the timeline, in this `file` or else beside the trace")
	cmd.Flags().Lookup("svg").NoOptDefVal = besideTrace
	cmd.Flags().StringVar(&only, "only", "", "keep the names that match a regular `expression`")
	cmd.Flags().DurationVar(&from, "from", 0, "leave out what comes before a `time`, such as 1.5s")
	cmd.Flags().DurationVar(&to, "to", 0, "leave out what comes after a `time`")
	cmd.Flags().IntVar(&rows, "top", 20, "print at most `N` lines in a list")
	cmd.Flags().BoolVar(&acrossRanks, "across-ranks", false, "count overlap between the ranks of a node too")
	_ = cmd.RegisterFlagCompletionFunc("svg", files("svg"))
	return cmd
}

func draw(timeline *analysis.Timeline, path string, traces []string) error {
	if path == besideTrace {
		path = strings.TrimSuffix(traces[0], filepath.Ext(traces[0])) + ".svg"
	}
	old, _ := os.Stat(path)
	for _, name := range traces {
		if trace, _ := os.Stat(name); os.SameFile(old, trace) {
			return fault.New(abi.ErrArg, "the picture %q would replace the trace", path).Fix("give --svg another name")
		}
	}
	if err := os.WriteFile(path, []byte(timeline.SVG()), 0o666); err != nil {
		return fault.New(abi.ErrIo, "cannot write the picture to %q: %v", path, errors.Unwrap(err)).Fix("name a file in a folder that you may write")
	}
	_, err := fmt.Printf("\nThe timeline is in %s\n", path)
	return err
}
