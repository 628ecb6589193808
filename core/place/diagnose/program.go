package diagnose

import (
	"maps"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
	"rankyoke/core/base/mpiabi"
)

// Object is a program, or a library that it loads.
type Object struct {
	Path string
	// Imports are the symbols that it leaves undefined, and Needs the libraries that it names.
	Imports, Needs []string
	// DefinesMPI says that it has MPI's start or end in its own code, as an MPI or a profiler does.
	DefinesMPI bool
}

var (
	// A call's symbol has these forms in C, in Fortran and in mpi_f08.
	mpiSymbol = lazy.Regexp(`^p?(mpix?_[a-z0-9_]+?)(_f08|_f08ts|_f08_large|_f08ts_large)?_*$`)
	// notACall is the other MPIs' variables and module helpers, and what our Fortran layer has outside the table.
	notACall = lazy.Regexp(`^mpi_(fortran_|f_|f08_|sizeof|unweighted|weights_empty|.*_fn(_null)?$)`)
)

// calls lists the MPI calls that it leaves to a library, in lower case.
func (o Object) calls() []string {
	calls := map[string]bool{}
	for _, symbol := range o.Imports {
		match := mpiSymbol().FindStringSubmatch(strings.ToLower(symbol))
		if match != nil && !notACall().MatchString(match[1]) {
			calls[match[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(calls))
}

// UsesOurNames tells whether it was linked by Rankyoke's compiler wrappers.
func (o Object) UsesOurNames() bool {
	return slices.Contains(o.Imports, "ryk_private_use_standard_names")
}

// OtherMPI gives the soname of the MPI that it was linked with and calls, or is empty.
// A profiler does not count, since it calls MPI only when it is called as MPI.
func (o Object) OtherMPI() string {
	if o.DefinesMPI || len(o.calls()) == 0 {
		return ""
	}
	for _, soname := range o.Needs {
		if mpiabi.OfLibrary(soname) != nil || strings.HasPrefix(soname, "libmpi") {
			return soname
		}
	}
	return ""
}

// SecondMPI is the report for an object that calls another MPI in a program that was built with our wrappers.
func SecondMPI(o Object) *fault.Error {
	return fault.New(abi.ErrOther,
		"the program was built with Rankyoke's wrappers, but %s calls another MPI, %s, whose handles and ranks differ",
		o.Path, o.OtherMPI()).
		Fix("build the whole program with that MPI's wrappers, or rebuild that part with Rankyoke's; " +
			"if it never calls MPI in this run, set RYK_CHECK=off")
}

// ExamineProgram says which MPI a program was built for, whether rankyoke run can serve it, and which of its calls
// we lack. The program is the first object. hasLayer tells whether this installation can stand in for an ABI.
func ExamineProgram(objects []Object, hasLayer func(*mpiabi.ABI) bool) []Finding {
	var f findings
	f.builtFor(objects, hasLayer)
	f.missingCalls(objects)
	return f
}

const keepItsOwn = "start it with its own MPI's launcher, as in mpirun -n 4 rankyoke bind PROGRAM"

func (f *findings) builtFor(objects []Object, hasLayer func(*mpiabi.ABI) bool) {
	program := objects[0]
	callers := slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return o.OtherMPI() == "" })
	ours := slices.ContainsFunc(objects, Object.UsesOurNames)
	switch {
	case ours && len(callers) > 0:
		for _, o := range callers {
			f.failed("MPI", SecondMPI(o))
		}
	case ours:
		f.fine("MPI", "%s was built with Rankyoke's wrappers, and runs under any launcher", program.Path)
	case len(callers) > 0:
		f.prebuilt(program, callers, hasLayer)
	case program.DefinesMPI:
		f.add(Problem, "MPI", keepItsOwn+"; or link it with a shared MPI",
			"%s has an MPI linked statically, which rankyoke run cannot replace", program.Path)
	case len(program.calls()) == 0:
		f.add(Note, "MPI", "if it opens an MPI as it runs, as Python does, name the module that it opens",
			"%s asks no shared library for MPI calls", program.Path)
	}
}

func (f *findings) prebuilt(program Object, callers []Object, hasLayer func(*mpiabi.ABI) bool) {
	soname := callers[0].OtherMPI()
	family := mpiabi.OfLibrary(soname)
	for _, o := range callers {
		if mpiabi.OfLibrary(o.OtherMPI()) != family {
			f.add(Problem, "MPI", "rebuild one of them with the other's MPI",
				"%s calls %s, but %s calls %s, and a process can have one MPI",
				callers[0].Path, soname, o.Path, o.OtherMPI())
			return
		}
	}
	switch {
	case family == nil:
		f.add(Problem, "MPI", keepItsOwn,
			"%s was built for %s, whose ABI Rankyoke does not know, so rankyoke run cannot serve it",
			program.Path, soname)
	case hasLayer(family):
		f.fine("MPI", "%s was built for %s (%s), and rankyoke run can serve it",
			program.Path, family.Title, soname)
	default:
		f.add(Note, "MPI", keepItsOwn, "%s was built for %s (%s), and this installation has no layer for that",
			program.Path, family.Title, soname)
	}
}

func (f *findings) missingCalls(objects []Object) {
	have := map[string]bool{}
	for _, call := range abi.StandardCalls() {
		have[strings.ToLower(call)] = true
	}
	for _, o := range objects {
		calls := o.calls()
		var missing []string
		for _, call := range calls {
			if !have[call] {
				missing = append(missing, standardSpelling(call))
			}
		}
		uses := fault.Count(len(calls), "MPI call")
		if len(missing) > 0 {
			f.add(Problem, "calls", "build without the feature that makes them, or "+keepItsOwn,
				"%s uses %s, and Rankyoke lacks %d: %s", o.Path, uses, len(missing), strings.Join(missing, ", "))
		} else if len(calls) > 0 {
			f.fine("calls", "%s uses %s, and Rankyoke has them all", o.Path, uses)
		}
	}
}

// standardSpelling turns mpi_comm_rank into MPI_Comm_rank.
func standardSpelling(call string) string {
	prefix, stem, _ := strings.Cut(call, "_")
	return strings.ToUpper(prefix+"_"+stem[:1]) + stem[1:]
}
