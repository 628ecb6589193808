package main

import (
	"fmt"
	"strings"

	"rankyoke/capi/spec"
)

// statement writes one Fortran statement, continued over as many lines as it needs.
func (t *text) statement(indent int, format string, args ...any) {
	margin := strings.Repeat(" ", indent)
	t.line("%s%s", margin, strings.Join(wrap(fmt.Sprintf(format, args...), 110), " &\n"+margin+"    "))
}

func (t *text) comment(indent int, sentence string) {
	for _, line := range wrap(sentence, 110) {
		t.line("%s!> %s", strings.Repeat(" ", indent), line)
	}
}

func emitFortran(t *text) {
	t.line("! %s\n", notice)
	t.comment(0, "Rankyoke for Fortran. Calls have the names and arguments of rankyoke.h, and an optional last ierror:")
	t.line("!>   call ryk_init()\n!>   call ryk_bind(RYK_COMM_WORLD)")
	t.line("!>   call ryk_allreduce(RYK_IN_PLACE, total, 1, RYK_DOUBLE_PRECISION, RYK_SUM, RYK_COMM_WORLD)")
	t.line("module rankyoke")
	t.statement(2, "use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_f_pointer, c_funloc, c_funptr, "+
		"c_int, c_int64_t, c_intptr_t, c_loc, c_null_char, c_null_ptr, c_ptr, c_size_t")
	t.line("  implicit none\n  private\n")
	emitFortranTypes(t)
	emitFortranConstants(t)
	t.line("")
	for _, call := range spec.Calls() {
		if call.FromFortran() {
			t.line("  public :: ryk_%s", call.Name)
		}
	}
	t.template("interfaces.f90")
	t.line("\ncontains")
	for _, call := range spec.Calls() {
		if call.FromFortran() {
			emitFortranCall(t, call)
		}
	}
	emitFortranComparisons(t, ownHandles)
	t.line("")
	t.template("helpers.f90")
	t.line("\nend module rankyoke")
}

// handleTypes is one module's derived types for handles.
type handleTypes struct {
	handles   []string
	named     func(string) string
	component string
}

var ownHandles = handleTypes{spec.Handles, asItIs, "ryk_val"}

var comparisons = []struct{ operator, name string }{{"==", "same"}, {"/=", "other"}}

func emitFortranTypes(t *text) {
	for _, handle := range spec.Handles {
		t.line("  type, public :: ryk_%s\n    sequence\n    integer(c_intptr_t) :: ryk_val\n  end type ryk_%[1]s\n", handle)
	}
	for _, s := range spec.Structs {
		t.comment(2, s.Doc)
		// A sequence type is laid out like the C struct and, unlike a bind(c) type, may hold whole strings.
		t.line("  type, public :: ryk_%s\n    sequence", s.Name)
		for _, field := range s.Fields {
			t.line("    %s", fortranField(field))
		}
		t.line("  end type ryk_%s\n", s.Name)
	}
	emitFortranOperators(t, ownHandles)
}

func emitFortranOperators(t *text, types handleTypes) {
	for _, comparison := range comparisons {
		t.line("  public :: operator(%s)\n  interface operator(%[1]s)", comparison.operator)
		var names []string
		for _, handle := range types.handles {
			names = append(names, comparison.name+"_"+handle)
		}
		t.statement(4, "module procedure %s", strings.Join(names, ", "))
		t.line("  end interface")
		t.statement(2, "private :: %s", strings.Join(names, ", "))
		t.line("")
	}
}

func fortranField(field spec.Field) string {
	switch {
	case field.Handle != "":
		return fmt.Sprintf("type(ryk_%s) :: %s", field.Handle, field.Name)
	case field.Chars > 0:
		return fmt.Sprintf("character(%d, c_char) :: %s", field.Chars, field.Name)
	case field.Ints > 0:
		return fmt.Sprintf("integer(c_int) :: %s(%d)", field.Name, field.Ints)
	}
	return "integer(c_int) :: " + field.Name
}

func emitFortranConstants(t *text) {
	for _, group := range spec.Groups {
		t.line("  ! %s", group.Title)
		for _, constant := range group.List {
			if group.Handle == "" {
				t.line("  integer(%s), parameter, public :: RYK_%s = %d", map[bool]string{false: "c_int", true: "c_int64_t"}[group.Wide], constant.Name, constant.Value)
			} else {
				t.line("  type(ryk_%s), parameter, public :: RYK_%s = ryk_%[1]s(%[3]d)", group.Handle, constant.Name, constant.Value)
			}
		}
	}
	for _, enum := range spec.Enums {
		t.line("  ! %s\n  integer, parameter, public :: ryk_%s_kind = c_int", enum.Title, enum.Name)
		for _, member := range enum.List {
			t.line("  integer(c_int), parameter, public :: ryk_%s_%s = %d", enum.Prefix, member.Name, member.Value)
		}
	}
	t.line("  integer, parameter, public :: RYK_ADDRESS_KIND = c_intptr_t, RYK_OFFSET_KIND = c_int64_t, RYK_COUNT_KIND = c_int64_t")
	for _, name := range predefinedCallbacks() {
		t.line("  procedure(%s), pointer, public :: RYK_%s => %[1]s", callbackBehind(name), name)
	}
	t.line("  ! Recognised by their addresses")
	t.line("  integer(c_int), target, save, public :: RYK_IN_PLACE, RYK_BOTTOM, RYK_UNWEIGHTED(1), RYK_WEIGHTS_EMPTY(1)")
	t.line("  integer(c_int), target, save, public :: RYK_BUFFER_AUTOMATIC")
	t.line("  type(ryk_status), target, save, public :: RYK_STATUS_IGNORE, RYK_STATUSES_IGNORE(1)")
}

func predefinedCallbacks() (names []string) {
	for _, address := range spec.Addresses {
		if strings.HasSuffix(address.Name, "_FN") {
			names = append(names, address.Name)
		}
	}
	return names
}

// callbackBehind names what COMM_DUP_FN and its like do.
func callbackBehind(name string) string {
	return strings.ToLower(strings.NewReplacer("COMM_", "", "TYPE_", "", "WIN_", "").Replace(name))
}

func emitFortranComparisons(t *text, types handleTypes) {
	for _, comparison := range comparisons {
		for _, handle := range types.handles {
			name := comparison.name + "_" + handle
			t.line("\n  elemental logical function %s(a, b)\n    type(%s), intent(in) :: a, b", name, types.named("ryk_"+handle))
			t.line("    %s = a%%%s %s b%%%[2]s\n  end function %[1]s", name, types.component, comparison.operator)
		}
	}
}
