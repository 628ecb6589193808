// Package diagnose is the logic of rankyoke doctor. It is pure: facts go in, and findings with their remedies come out.
//
//	findings.go  a finding, and the report
//	doctor.go    a machine: its driver, GPUs, mask, settings, launcher and limits
//	program.go   a program: which MPI it was built for, and whether Rankyoke can serve it
package diagnose

import (
	"fmt"
	"strings"

	"rankyoke/core/base/fault"
)

// Level is how much a finding matters.
type Level string

// The levels. A problem stops a job; a note may surprise its owner.
const (
	Fine    Level = "ok"
	Note    Level = "note"
	Problem Level = "problem"
)

// Finding is one line of the report.
type Finding struct {
	Level         Level
	Topic         string
	State, Remedy string
}

type findings []Finding

func (f *findings) add(level Level, topic, remedy, format string, args ...any) {
	*f = append(*f, Finding{Level: level, Topic: topic, State: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (f *findings) fine(topic, format string, args ...any) { f.add(Fine, topic, "", format, args...) }

func (f *findings) failed(topic string, err error) {
	f.add(Problem, topic, fault.From(err).Remedy, "%v", err)
}

// Report lays findings out.
func Report(all []Finding) string {
	const indent = "\n                  "
	var text strings.Builder
	for _, f := range all {
		fmt.Fprintf(&text, "%-8s%-10s%s", f.Level, f.Topic, strings.ReplaceAll(f.State, "\n", indent))
		if f.Remedy != "" {
			text.WriteString(indent + "remedy: " + f.Remedy)
		}
		text.WriteString("\n")
	}
	return text.String()
}
