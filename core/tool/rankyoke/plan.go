package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rankyoke/core/base/fault"
	"rankyoke/core/place/bind"
	"rankyoke/core/place/jobfile"
	"rankyoke/core/place/machine"
	"rankyoke/core/tool/launch"
)

type planOptions struct {
	early, asJSON, capture bool
	ranks                  int
}

func planCommand() *cobra.Command {
	var options planOptions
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
		RunE:              options.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.early, "early", false,
		"place each rank from its own environment, as rankyoke bind and ryk_bind_early do")
	flags.BoolVar(&options.asJSON, "json", false, "print JSON")
	flags.BoolVar(&options.capture, "capture", false, "print this machine as a job description")
	flags.IntVarP(&options.ranks, "ranks", "n", 1, "place `N` ranks on this machine")
	return withSettings(cmd, "select", "surplus", "memory", "map", "gpus-per-rank")
}

func (o *planOptions) run(cmd *cobra.Command, args []string) (err error) {
	// Nearly all that a large plan allocates is needed until the end.
	debug.SetGCPercent(400)
	var job *bind.Job
	here := o.capture || cmd.Flags().Changed("ranks")
	switch {
	case here && len(args) == 0:
		job, err = o.describeHere(cmd)
	case !here && len(args) == 1:
		job, err = readJob(cmd, args[0])
	default:
		err = usageError(cmd, errors.New("name either one job file, or this machine with -n or --capture"))
	}
	if err != nil {
		return err
	}
	if o.capture {
		text, _ := json.MarshalIndent(job, "", "  ")
		_, err = fmt.Printf("%s\n", text)
		return err
	}
	return o.print(job)
}

func (o *planOptions) describeHere(cmd *cobra.Command) (*bind.Job, error) {
	if err := launch.CheckSize(o.ranks); err != nil {
		return nil, err
	}
	probe, err := newProbe(flagged(cmd))
	if err != nil {
		return nil, err
	}
	probe.Env = launch.Fresh(probe.Env)
	job, err := launch.Describe(probe, o.ranks)
	if err != nil {
		return nil, err
	}
	node := &job.Nodes[0]
	probe.MarkBusy(node)
	if o.capture {
		machine.AddNICs(node)
	}
	// A rank that places itself needs a launcher's variables.
	for rank := range job.Ranks {
		if o.early {
			job.Ranks[rank].Env = launch.OthersVariables(rank, o.ranks)
		}
	}
	err = probe.AddCUDAOrder(node)
	return job, err
}

func readJob(cmd *cobra.Command, path string) (job *bind.Job, err error) {
	file := os.Stdin
	if path != "-" {
		file, err = os.Open(path)
		if err != nil {
			return nil, err
		}
	}
	job, err = jobfile.Read(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	job.Override(flagged(cmd))
	return job, nil
}

func (o *planOptions) print(job *bind.Job) error {
	place := bind.Place
	if o.early {
		place = bind.PlaceEarly
	}
	warnings := job.Misspelt()
	plan, err := place(job)
	if err != nil {
		complain(fault.Warnings(warnings...))
		return err
	}
	warnings = slices.Concat(warnings, plan.Warnings, plan.Clashes)
	if o.asJSON {
		return plan.WriteJSON(os.Stdout, warnings)
	}
	_, err = fmt.Print(bind.Table(plan.Rows(), plan.UnusedRows()))
	complain(fault.Warnings(warnings...))
	return err
}
