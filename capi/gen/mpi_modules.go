package main

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// Every line of mpif.h starts in column 7, ends by column 72 and is not continued, so that it is valid in both source forms.
const fixedMargin = "      "

func emitIncludeFile(t *text) {
	t.line("! %s", notice)
	emitStandardConstants(t, fixedMargin, false)
	t.template("mpi_common.f")
	for name, call := range standardCalls(func(c spec.Call) bool { return c.FromFortran() && c.Result != nil }) {
		result := map[string]string{"double": "real(8)", "intptr_t": "integer(8)", "int": "integer"}[call.Result.Scalar]
		t.line("%s%s, external :: %s\n%[1]s%[2]s, external :: P%[3]s", fixedMargin, result, name)
	}
}

func emitStandardConstants(t *text, margin string, typed bool) {
	integer := func(kind, name string, value int) {
		t.line("%sinteger%s, parameter :: MPI_%s = %d", margin, kind, name, value)
	}
	for _, constant := range []spec.Constant{
		{Name: "VERSION", Value: spec.Version}, {Name: "SUBVERSION", Value: spec.Subversion}, {Name: "STATUS_SIZE", Value: 8},
		{Name: "SOURCE", Value: 1}, {Name: "TAG", Value: 2}, {Name: "ERROR", Value: 3},
		{Name: "ADDRESS_KIND", Value: 8}, {Name: "OFFSET_KIND", Value: 8}, {Name: "COUNT_KIND", Value: 8}, {Name: "INTEGER_KIND", Value: 4},
	} {
		integer("", constant.Name, constant.Value)
	}
	t.line("%slogical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false.", margin)
	t.line("%slogical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .%v.", margin, typed)
	for _, group := range slices.Concat(spec.Groups, spec.Unserved) {
		for _, constant := range group.List {
			switch {
			case group.Handle != "" && typed:
				t.line("%stype(%s), parameter :: MPI_%s = %[2]s(%[4]d)", margin, spec.StandardName("ryk_"+group.Handle), constant.Name, constant.Value)
			case group.Wide:
				integer("(8)", constant.Name, constant.Value)
			default:
				integer("", constant.Name, constant.Value)
			}
		}
	}
	for _, name := range predefinedCallbacks() {
		t.line("%sexternal :: MPI_%s", margin, name)
	}
}

func hasInterface(call spec.Call) bool { return call.FromFortran() && !call.Legacy }

func emitModuleHead(t *text, name string) {
	const kinds = "c_double, c_int, c_int64_t, c_intptr_t, c_ptr"
	t.line("! %s\n\nmodule %s\n  use, intrinsic :: iso_c_binding, only: %s\n  implicit none\n  public\n  private :: %[3]s\n", notice, name, kinds)
}

func emitMPIModule(t *text) {
	emitModuleHead(t, "mpi")
	emitStandardConstants(t, "  ", false)
	t.template("mpi_common.f")
	t.template("mpi_helpers.f90")
	for name, call := range standardCalls(hasInterface) {
		if call.IsLargeForm() {
			continue
		}
		t.line("\n  interface")
		emitInterface(t, name, "", call, "integer(c_int) :: ierror", func(k *spec.Kind) string { return k.F90 })
		t.line("  end interface\n  procedure(%s) :: P%[1]s", name)
	}
	t.line("end module mpi")
}

func emitF08Module(t *text) {
	types := handleTypes{spec.Handles, standard, "MPI_VAL"}
	emitModuleHead(t, "mpi_f08")
	for _, handle := range types.handles {
		t.line("  type, bind(c) :: %s\n    integer(c_int) :: MPI_VAL\n  end type %[1]s\n", standard("ryk_"+handle))
	}
	emitFortranOperators(t, types)
	emitStandardConstants(t, "  ", true)
	t.template("mpi_f08_types.f90")
	t.template("mpi_helpers.f90")
	for name, call := range standardCalls(hasInterface) {
		const ierror = "integer(c_int), optional, intent(out) :: ierror"
		specific, binding, attribute := name+"_f08", "", ""
		generic, distinct := genericName(name, call)
		if !distinct {
			continue
		}
		if takesDescriptors(call) && !holdsBuffer(call) {
			// The generic name leads to the form below, but a program may name this one.
			t.line("\n  interface")
			emitInterface(t, specific, "", call, ierror, func(k *spec.Kind) string { return k.F08 })
			t.line("  end interface\n  procedure(%s) :: P%[1]s", specific)
		}
		if takesDescriptors(call) {
			specific, binding, attribute = name+"_f08ts", " bind(c)", ", bind(c)"
		}
		t.line("\n  interface %s", generic)
		emitInterface(t, specific, binding, call, ierror, func(k *spec.Kind) string {
			if k.Passing == spec.AsBuffer && takesDescriptors(call) {
				return strings.Replace(k.Fortran, "target, ", "", 1)
			}
			return k.F08
		})
		t.line("  end interface\n  procedure(%s)%s :: P%[1]s", specific, attribute)
		t.line("  interface P%s\n    procedure P%s\n  end interface", generic, specific)
	}
	t.line("\ncontains")
	emitFortranComparisons(t, types)
	t.line("end module mpi_f08")
}

// genericName is the name by which mpi_f08 knows a call. A large-count form shares that of the ordinary one, unless
// they differ only in a callback. It reports false for a form that Fortran cannot tell from the ordinary one.
func genericName(name string, call spec.Call) (generic string, distinct bool) {
	if call.Small == nil {
		return strings.TrimSuffix(name, spec.LargeSuffix), true
	}
	for i, param := range call.Params {
		small := call.Small.Params[i].Kind
		switch {
		case small == param.Kind:
			continue
		case small.Passing == spec.AsFunction:
			return name, true
		case strings.Contains(small.F08, "(c_int)"):
			return strings.TrimSuffix(name, spec.LargeSuffix), true
		}
	}
	return "", false
}

func emitInterface(t *text, name, binding string, call spec.Call, ierror string, declaration func(*spec.Kind) string) {
	form, dummies := fortranForm(call)
	if takesMore(call) {
		dummies, ierror = strings.TrimSuffix(dummies, ", ierror"), ""
	}
	t.statement(4, "%s %s(%s)%s", form, name, dummies, binding)
	t.line("      import\n      implicit none")
	for _, param := range call.Params {
		if declared := declaration(param.Kind); declared != "" {
			t.line("      %s", fmt.Sprintf(declared, param.Name))
			if declared == spec.Unchecked {
				t.line("      !GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n      !DIR$ IGNORE_TKR %[1]s", param.Name)
			}
		}
	}
	if call.Result != nil {
		t.line("      %s :: %s", interoperable(call.Result), name)
	} else if ierror != "" {
		t.line("      %s", ierror)
	}
	t.line("    end %s %s", form, name)
}
