package diagnose

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
)

// Object is a program, or a library that it loads, with the symbols that it leaves undefined.
type Object struct {
	Path    string
	Imports []string
}

var (
	// A call's symbol has these forms in C, in Fortran and in mpi_f08.
	mpiSymbol = regexp.MustCompile(`^p?(mpix?_[a-z0-9_]+?)(_f08|_f08ts|_f08_large|_f08ts_large)?_*$`)
	// notACall is the other MPIs' variables and module helpers, and what our Fortran layer has outside the table.
	notACall = regexp.MustCompile(`^mpi_(fortran_|f_|f08_|sizeof|unweighted|weights_empty|.*_fn(_null)?$)`)
)

// ExamineProgram finds the MPI calls that objects make and we lack.
func ExamineProgram(objects []Object) []Finding {
	have := map[string]bool{}
	for _, call := range abi.StandardCalls() {
		have[strings.ToLower(call)] = true
	}
	var f findings
	for _, object := range objects {
		calls, missing := mpiCalls(object.Imports), []string{}
		for _, call := range calls {
			if prefix, stem, _ := strings.Cut(call, "_"); !have[call] {
				missing = append(missing, strings.ToUpper(prefix+"_"+stem[:1])+stem[1:])
			}
		}
		if len(missing) > 0 {
			f.add(Problem, "calls", "build without the feature that makes them, or keep the site's MPI and start the program with rankyoke bind",
				"%s uses %s, and Rankyoke lacks %d: %s", object.Path, fault.Count(len(calls), "MPI call"), len(missing), strings.Join(missing, ", "))
		} else if len(calls) > 0 {
			f.add(Fine, "calls", "", "%s uses %s, and Rankyoke has them all", object.Path, fault.Count(len(calls), "MPI call"))
		}
	}
	if len(f) == 0 {
		f.add(Note, "calls", "if it has an MPI linked statically, name its object files one by one", "%s asks no shared library for MPI calls", objects[0].Path)
	}
	return f
}

func mpiCalls(symbols []string) []string {
	calls := map[string]bool{}
	for _, symbol := range symbols {
		if match := mpiSymbol.FindStringSubmatch(strings.ToLower(symbol)); match != nil && !notACall.MatchString(match[1]) {
			calls[match[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(calls))
}
