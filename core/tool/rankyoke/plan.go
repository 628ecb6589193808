package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
	"rankyoke/core/tool/launch"
)

func planCommand() *cobra.Command {
	var early, asJSON, capture bool
	var ranks int
	cmd := &cobra.Command{
		Use:   "plan [flags] FILE | -n N | --capture",
		Short: "Show where ranks would go, and why, without starting any",
		Long: `With -n, shows where rankyoke run would put N ranks on this machine, and why.
With FILE (- is standard input), places the job that it describes, touching no hardware and
reading no RYK_ variable. --capture writes such a file.`,
		Example: `  rankyoke plan -n 4
  rankyoke plan --capture -n 4 > job.json    # on a compute node
  rankyoke plan --surplus host job.json      # anywhere`,
		ValidArgsFunction: files("json"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var job *bind.Job
			switch here := capture || cmd.Flags().Changed("ranks"); {
			case here && len(args) == 0:
				job, err = describeHere(cmd, ranks)
			case !here && len(args) == 1:
				job, err = readJob(cmd, args[0])
			default:
				err = usageError(cmd, errors.New("name either one job file, or this machine with -n or --capture"))
			}
			if err != nil {
				return err
			}
			if capture {
				text, _ := json.MarshalIndent(job, "", "  ")
				_, err = fmt.Printf("%s\n", text)
				return err
			}
			return printPlan(job, early, asJSON)
		},
	}
	cmd.Flags().BoolVar(&early, "early", false, "place each rank from its own environment, as rankyoke bind and ryk_bind_early do")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&capture, "capture", false, "print this machine as a job description")
	cmd.Flags().IntVarP(&ranks, "ranks", "n", 1, "place `N` ranks on this machine")
	return withSettings(cmd, "select", "surplus", "memory", "map")
}

func describeHere(cmd *cobra.Command, ranks int) (*bind.Job, error) {
	probe, err := newProbe(flagged(cmd))
	if err = errors.Join(err, launch.CheckSize(ranks)); err != nil {
		return nil, err
	}
	probe.Env = launch.Fresh(probe.Env)
	job, err := launch.Describe(probe, ranks)
	if err != nil {
		return nil, err
	}
	return job, probe.AddCUDAOrder(&job.Nodes[0])
}

func readJob(cmd *cobra.Command, path string) (job *bind.Job, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	if job, err = bind.ReadJob(transform.NewReader(file, unicode.BOMOverride(transform.Nop))); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	job.Override(flagged(cmd))
	return job, nil
}

func printPlan(job *bind.Job, early, asJSON bool) error {
	place := bind.Place
	if early {
		place = bind.PlaceEarly
	}
	warnings := job.Misspelt()
	plan, err := place(job)
	if err != nil {
		complain(fault.Warnings(warnings...))
		return err
	}
	warnings = slices.Concat(warnings, plan.Warnings, plan.Clashes)
	if !asJSON {
		_, err = fmt.Print(bind.Table(plan.Rows(), plan.Rejected))
		complain(fault.Warnings(warnings...))
		return err
	}
	rejected := []map[string]string{}
	for _, r := range plan.Rejected {
		rejected = append(rejected, map[string]string{"host": r.Node.Hostname, "gpu": r.Unit.UUID, "reason": r.Reason})
	}
	// A rank on each line, so that a large plan is never whole in memory, and grep can read it.
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	encoder := json.NewEncoder(out)
	put := func(before string, value any) {
		_, _ = out.WriteString(before)
		_ = encoder.Encode(value)
	}
	before := "{\"ranks\": [\n "
	var row bind.Row
	for rank := range plan.Ranks {
		row = plan.Ranks[rank].Row(rank)
		put(before, &row)
		before = ","
	}
	put(`], "rejected": `, rejected)
	put(`, "warnings": `, append([]string{}, warnings...))
	_, _ = out.WriteString("}\n")
	return out.Flush()
}
