package main

import (
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// Every line of mpif.h starts in column 7, ends by column 72 and is not continued, so that it is valid in both
// source forms.
const fixedMargin = "      "

// fixedTypes are the types of the functions' results, in mpif.h.
var fixedTypes = map[string]string{"double": "real(8)", "intptr_t": "integer(8)", "int": "integer"}

func emitIncludeFile(t *text) {
	t.line("! %s", notice)
	t.template("mpi_integer_size.f")
	emitStandardConstants(t, fixedMargin, false)
	t.template("mpi_common.f")
	isFunction := func(c spec.Call) bool { return c.FromFortran() && c.Result != nil }
	for name, call := range standardCalls(isFunction) {
		declaration := fixedTypes[call.Result.Scalar] + ", external :: "
		t.lines(fixedMargin, declaration+name, declaration+"P"+name)
	}
}

// fortranConstants are those that C lacks, or gives other values.
var fortranConstants = spec.Constants{List: []spec.Constant{
	{Name: "VERSION", Value: spec.Version},
	{Name: "SUBVERSION", Value: spec.Subversion},
	{Name: "STATUS_SIZE", Value: 8},
	{Name: "SOURCE", Value: 1},
	{Name: "TAG", Value: 2},
	{Name: "ERROR", Value: 3},
	{Name: "ADDRESS_KIND", Value: 8},
	{Name: "OFFSET_KIND", Value: 8},
	{Name: "COUNT_KIND", Value: 8},
	{Name: "INTEGER_KIND", Value: 4},
}}

// emitStandardConstants writes handles as integers, except in mpi_f08.
func emitStandardConstants(t *text, margin string, f08 bool) {
	for _, group := range slices.Concat([]spec.Constants{fortranConstants}, spec.Groups, spec.Unserved) {
		for _, constant := range group.List {
			switch {
			case group.Handle != "" && f08:
				handle := standard("ryk_" + group.Handle)
				t.line("%stype(%s), parameter :: MPI_%s = %[2]s(%[4]d)", margin, handle, constant.Name, constant.Value)
			case group.Wide:
				t.line("%sinteger(8), parameter :: MPI_%s = %d", margin, constant.Name, constant.Value)
			default:
				t.line("%sinteger, parameter :: MPI_%s = %d", margin, constant.Name, constant.Value)
			}
		}
	}
	t.line("%slogical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false.", margin)
	t.line("%slogical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .%v.", margin, f08)
	t.lines(margin+"external :: MPI_", predefinedCallbacks()...)
	t.line("%sexternal :: MPI_CONVERSION_FN_NULL", margin)
	if f08 {
		t.line("%sexternal :: MPI_CONVERSION_FN_NULL_C", margin)
	}
}

func emitModuleHead(t *text, name string) {
	const kinds = "c_double, c_int, c_int64_t, c_intptr_t, c_ptr"
	t.line("! %s\n\nmodule %s", notice, name)
	t.line("  use, intrinsic :: iso_c_binding, only: %s", kinds)
	t.line("  implicit none\n  public\n  private :: %s\n", kinds)
	t.line("  private :: RYK_NEEDS_4_BYTE_INTEGERS, RYK_I4")
	t.template("mpi_integer_size.f")
}

func emitMPIModule(t *text) {
	emitModuleHead(t, "mpi")
	emitStandardConstants(t, "  ", false)
	t.template("mpi_common.f")
	t.template("mpi_helpers.f90")
	for name, call := range standardCalls(inModuleMPI) {
		emitF90Interfaces(t, name, call)
	}
	t.line("end module mpi")
}

func emitF08Module(t *text) {
	types := handleTypes{named: standard, component: "MPI_VAL"}
	emitModuleHead(t, "mpi_f08")
	for _, handle := range spec.Handles {
		t.line("  type, bind(c) :: %s\n    integer(c_int) :: MPI_VAL\n  end type %[1]s\n", standard("ryk_"+handle))
	}
	emitFortranOperators(t)
	emitStandardConstants(t, "  ", true)
	t.template("mpi_f08_types.f90")
	emitF08Callbacks(t)
	t.template("mpi_helpers.f90")
	for name, call := range standardCalls(spec.Call.FromFortran) {
		emitF08Interfaces(t, name, call)
	}
	t.line("\ncontains")
	emitFortranComparisons(t, types)
	t.line("end module mpi_f08")
}

// emitF08Callbacks writes an abstract interface for each callback. Most are alike for several objects or counts.
func emitF08Callbacks(t *text) {
	filled := func(template string, replacements ...string) {
		t.WriteString(strings.NewReplacer(replacements...).Replace(readTemplate(template)))
	}
	t.line("\n  ! The standard gives these no intents, and a program's own must agree.\n  abstract interface")
	filled("callbacks_counted.f90", "{_c}", "", "{count}", "c_int")
	filled("callbacks_counted.f90", "{_c}", spec.LargeSuffix, "{count}", "c_int64_t")
	filled("callbacks_attribute.f90", "{Object}", "Comm", "{Handle}", "Comm")
	filled("callbacks_attribute.f90", "{Object}", "Type", "{Handle}", "Datatype")
	filled("callbacks_attribute.f90", "{Object}", "Win", "{Handle}", "Win")
	for _, object := range []string{"Comm", "File", "Win", "Session"} {
		filled("callbacks_error.f90", "{Object}", object)
	}
	t.template("callbacks_other.f90")
	t.line("  end interface")
}
