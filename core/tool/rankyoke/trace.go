package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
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

// traceFlags are those of rankyoke trace.
type traceFlags struct {
	svg, only   string
	from, to    time.Duration
	rows        int
	acrossRanks bool
}

func traceCommand() *cobra.Command {
	var flags traceFlags
	cmd := &cobra.Command{
		Use:   "trace [flags] FILE...",
		Short: "Say what ran at the same time, and who waited, from a trace",
		Long:  "Reads the timeline that --trace or RYK_TRACE recorded. Says what ran at once, and who waited.",
		Example: `  rankyoke run -n 4 --trace run.json ./solver
  rankyoke trace run.json --svg run.svg
  rankyoke trace run.json --only 'halo|solve' --from 1.5s --to 2s`,
		ValidArgsFunction: files("json"),
		RunE:              flags.report,
	}
	cmd.Flags().StringVar(&flags.svg, "svg", "", "draw the timeline, in this `file` or else beside the trace")
	cmd.Flags().Lookup("svg").NoOptDefVal = besideTrace
	cmd.Flags().StringVar(&flags.only, "only", "", "keep the names that match a regular `expression`")
	cmd.Flags().DurationVar(&flags.from, "from", 0, "leave out what comes before a `time`, such as 1.5s")
	cmd.Flags().DurationVar(&flags.to, "to", 0, "leave out what comes after a `time`")
	cmd.Flags().IntVar(&flags.rows, "top", 20, "print at most `N` lines in a list")
	cmd.Flags().BoolVar(&flags.acrossRanks, "across-ranks", false, "count overlap between the ranks of a node too")
	_ = cmd.RegisterFlagCompletionFunc("svg", files("svg"))
	return cmd
}

func isSVG(path string) bool { return strings.EqualFold(filepath.Ext(path), ".svg") }

func (f *traceFlags) report(cmd *cobra.Command, traces []string) error {
	// A flag whose value is optional takes it only after "=", so "--svg run.svg" leaves the name among the traces.
	if i := slices.IndexFunc(traces, isSVG); f.svg == besideTrace && i >= 0 {
		f.svg = traces[i]
		traces = slices.Delete(traces, i, i+1)
	}
	if !cmd.Flags().Changed("to") {
		f.to = math.MaxInt64
	}
	names, err := regexp.Compile(f.only)
	switch {
	case err != nil:
		return usageError(cmd, fmt.Errorf("--only is %q: %w", f.only, err))
	case len(traces) == 0:
		return usageError(cmd, errors.New("no trace is named"))
	case f.rows < 1:
		return usageError(cmd, fmt.Errorf("--top is %d, and must be at least 1", f.rows))
	case f.to <= f.from:
		return usageError(cmd, fmt.Errorf("--to is %v, which is not after --from, %v", f.to, f.from))
	}

	// Go would let garbage double the heap. The spans hold no pointers, so collecting sooner costs little.
	debug.SetGCPercent(30)
	timeline, err := analysis.Read(traces...)
	if err != nil {
		return err
	}
	timeline.Keep(names, f.from, f.to)
	scope := analysis.InRank
	if f.acrossRanks {
		scope = analysis.InNode
	}
	_, err = fmt.Print(timeline.Report(scope, f.rows))
	if err != nil || f.svg == "" {
		return err
	}
	return drawTimeline(timeline, f.svg, traces)
}

func drawTimeline(timeline *analysis.Timeline, path string, traces []string) error {
	if path == besideTrace {
		path = strings.TrimSuffix(traces[0], filepath.Ext(traces[0])) + ".svg"
	}
	old, _ := os.Stat(path)
	for _, name := range traces {
		if trace, _ := os.Stat(name); os.SameFile(old, trace) {
			return fault.New(abi.ErrArg, "the picture %q would replace the trace", path).
				Fix("give --svg another name")
		}
	}
	if err := os.WriteFile(path, []byte(timeline.SVG()), 0o666); err != nil {
		return fault.New(abi.ErrIo, "cannot write the picture to %q: %v", path, errors.Unwrap(err)).
			Fix("name a file in a folder that you may write")
	}
	_, err := fmt.Printf("\nThe timeline is in %s\n", path)
	return err
}
