package main

import (
	"fmt"
	"strings"

	"rankyoke/capi/spec"
)

// emitFortran writes the module rankyoke.
func emitFortran(t *text) {
	t.line("! %s\n", notice)
	t.template("module_head.f90")
	emitFortranTypes(t)
	emitFortranOperators(t)
	emitFortranConstants(t)
	t.line("")
	for _, call := range spec.Calls() {
		if call.FromFortran() {
			t.line("  public :: ryk_%s", call.Name)
		}
	}
	t.line("  public :: ryk_sizeof, ryk_f_sync_reg")
	t.template("interfaces.f90")
	t.line("\ncontains")
	for _, call := range spec.Calls() {
		if call.FromFortran() {
			emitFortranCall(t, call)
		}
	}
	emitFortranComparisons(t, handleTypes{named: asItIs, component: "ryk_val"})
	t.line("")
	t.template("helpers.f90")
	t.line("\nend module rankyoke")
}

func emitFortranTypes(t *text) {
	for _, handle := range spec.Handles {
		t.line("  type, public :: ryk_%s\n    sequence", handle)
		t.line("    integer(c_intptr_t) :: ryk_val\n  end type ryk_%s\n", handle)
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
			switch {
			case group.Handle != "":
				t.line("  type(ryk_%s), parameter, public :: RYK_%s = ryk_%[1]s(%[3]d)",
					group.Handle, constant.Name, constant.Value)
			case group.Wide:
				t.line("  integer(c_int64_t), parameter, public :: RYK_%s = %d", constant.Name, constant.Value)
			default:
				t.line("  integer(c_int), parameter, public :: RYK_%s = %d", constant.Name, constant.Value)
			}
		}
	}
	for _, enum := range spec.Enums {
		t.line("  ! %s\n  integer, parameter, public :: ryk_%s_kind = c_int", enum.Title, enum.Name)
		for _, member := range enum.List {
			t.line("  integer(c_int), parameter, public :: ryk_%s_%s = %d", enum.Prefix, member.Name, member.Value)
		}
	}
	for _, name := range predefinedCallbacks() {
		t.line("  procedure(%s), pointer, public :: RYK_%s => %[1]s", callbackBehind(name), name)
	}
	t.line("  procedure(), pointer, public :: RYK_CONVERSION_FN_NULL => null()")
	t.line("  procedure(), pointer, public :: RYK_CONVERSION_FN_NULL_C => null()")
	t.template("module_constants.f90")
}

// predefinedCallbacks lists those for attributes.
func predefinedCallbacks() (names []string) {
	for _, address := range spec.Addresses {
		if strings.HasSuffix(address.Name, "_FN") {
			names = append(names, address.Name)
		}
	}
	return names
}

// callbackBehind names the module procedure that does the work of COMM_DUP_FN and its like.
func callbackBehind(name string) string {
	return strings.ToLower(strings.NewReplacer("COMM_", "", "TYPE_", "", "WIN_", "").Replace(name))
}

// handleTypes says how one module names its derived types for handles, and the integer inside them.
type handleTypes struct {
	named     naming
	component string
}

var comparisons = []struct{ operator, name string }{
	{operator: "==", name: "same"},
	{operator: "/=", name: "other"},
}

// emitFortranOperators declares the operators, whose functions emitFortranComparisons writes.
func emitFortranOperators(t *text) {
	for _, comparison := range comparisons {
		var names []string
		for _, handle := range spec.Handles {
			names = append(names, comparison.name+"_"+handle)
		}
		t.line("  public :: operator(%s)\n  interface operator(%[1]s)", comparison.operator)
		t.statement(4, "module procedure %s", strings.Join(names, ", "))
		t.line("  end interface")
		t.statement(2, "private :: %s", strings.Join(names, ", "))
		t.line("")
	}
}

func emitFortranComparisons(t *text, types handleTypes) {
	for _, comparison := range comparisons {
		for _, handle := range spec.Handles {
			name := comparison.name + "_" + handle
			t.line("\n  elemental logical function %s(a, b)", name)
			t.line("    type(%s), intent(in) :: a, b", types.named("ryk_"+handle))
			t.line("    %s = a%%%s %s b%%%[2]s", name, types.component, comparison.operator)
			t.line("  end function %s", name)
		}
	}
}
