package main

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// passings says, for each way of passing, how a module procedure hands its dummy argument # to C.
var passings = map[spec.Passing]struct{ local, before, actual, after string }{
	spec.ByValue:    {actual: "#"},
	spec.ByHandle:   {actual: "#%ryk_val"},
	spec.ByAddress:  {actual: "c_loc(#)"},
	spec.AsBuffer:   {actual: "buffer_address(c_loc(#))"},
	spec.AsHeld:     {actual: "held_address(c_loc(#), has_gaps(#))"},
	spec.AsStatus:   {actual: "status_address(c_loc(#))"},
	spec.AsWeights:  {actual: "weights_address(c_loc(#))"},
	spec.AsTruth:    {actual: "merge(1_c_int, 0_c_int, #)"},
	spec.AsFunction: {actual: "c_funloc(#)"},
	spec.AsDetached: {actual: "c_loc(#)"},
	spec.AsIndex:    {before: "# = RYK_UNDEFINED", actual: "c_loc(#)", after: "if (# >= 0) # = # + 1"},
	spec.AsIndices:  {before: "outcount = 0", actual: "c_loc(#)", after: "#(:outcount) = #(:outcount) + 1"},
	spec.AsNull:     {actual: "c_null_ptr"},
	spec.AsFlag: {
		local: "integer(c_int), target :: c_#", before: "c_# = 0", actual: "c_loc(c_#)", after: "# = c_# /= 0",
	},
	spec.AsText: {
		local:  "character(len(#) + 1, c_char), target :: c_#",
		before: "c_# = trim(#)//c_null_char", actual: "c_loc(c_#)",
	},
	spec.AsTextOut: {
		local:  "character(RYK_MAX_LIBRARY_VERSION_STRING, c_char), target :: c_#",
		before: "c_# = ''", actual: "c_loc(c_#)", after: "if (index(c_#, c_null_char) > 0) # = blank_padded(c_#)",
	},
	spec.AsPlacement: {actual: "placement_address(#)", after: "if (present(#)) call pad_placement(#)"},
}

func emitFortranCall(t *text, call spec.Call) {
	call.Params = slices.DeleteFunc(slices.Clone(call.Params), func(p spec.Param) bool { return p.Kind == spec.More })
	each := func(pick func(p spec.Param) string) {
		for _, param := range call.Params {
			if line := pick(param); line != "" {
				t.line("    %s", strings.ReplaceAll(line, "#", param.Name))
			}
		}
	}
	form, dummies := fortranForm(call)
	invocation := fmt.Sprintf("in_c(%s)", join(call.Params, func(p spec.Param) string {
		return strings.ReplaceAll(passings[p.Kind.Passing].actual, "#", p.Name)
	}))

	t.line("")
	t.comment(2, callDoc(call))
	t.statement(2, "%s ryk_%s(%s)", form, call.Name, dummies)
	each(func(p spec.Param) string { return strings.ReplaceAll(p.Kind.Fortran, "%s", "#") })
	var body string
	switch call.Result {
	case nil:
		t.line("    integer(c_int), optional, intent(out) :: ierror")
		body = "call set_ierror(" + invocation + ", ierror)"
	case spec.TextResult:
		t.line("    "+call.Result.Fortran, "string")
		body = "call copy_c_text(" + invocation + ", string)"
	default:
		t.line("    %s :: ryk_%s", interoperable(call.Result), call.Name)
		body = "ryk_" + call.Name + " = " + invocation
	}
	each(func(p spec.Param) string { return passings[p.Kind.Passing].local })
	emitFortranInterface(t, call)
	each(func(p spec.Param) string { return passings[p.Kind.Passing].before })
	if i, ok := itemsOf(call); ok {
		see := func(buffer string) string {
			return fmt.Sprintf("call see_items(%s, merge(1, 0, %s /= 0), int(%s%%ryk_val, c_int), %d, '%s'//c_null_char)", buffer, i.count, i.datatype, i.combines, call.Symbol())
		}
		t.statement(4, "if (is_array(c_loc(%s))) %s", i.buffer, see(i.buffer))
		if i.inPlace != "" {
			t.statement(4, "if (c_associated(c_loc(%s), c_loc(RYK_IN_PLACE))) %s", i.buffer, see(i.inPlace))
		}
	}
	t.statement(4, "%s", body)
	each(func(p spec.Param) string { return passings[p.Kind.Passing].after })
	t.line("  end %s ryk_%s", form, call.Name)
}

// fortranForm tells whether a call is a subroutine or a function, and lists its dummy arguments.
func fortranForm(call spec.Call) (form, dummies string) {
	dummies = join(call.Params, func(p spec.Param) string {
		if p.Kind.Passing == spec.AsNull {
			return ""
		}
		return p.Name
	})
	switch call.Result {
	case nil:
		return "subroutine", strings.TrimPrefix(dummies+", ierror", ", ")
	case spec.TextResult:
		return "subroutine", dummies + ", string"
	}
	return "function", dummies
}

func emitFortranInterface(t *text, call spec.Call) {
	t.line("    interface")
	t.statement(6, "function in_c(%s) bind(c, name='%s')", join(call.Params, paramName), call.Symbol())
	t.line("        import\n        implicit none")
	for _, param := range call.Params {
		t.line("        %s, value, intent(in) :: %s", interoperable(param.Kind), param.Name)
	}
	t.line("        %s :: in_c\n      end function in_c\n    end interface", interoperable(call.Result))
}

// interoperable is the Fortran type of a C argument or result.
func interoperable(kind *spec.Kind) string {
	switch crossing := scalarType(kind); {
	case crossing == "double":
		return "real(c_double)"
	case crossing != "uintptr_t":
		return "integer(c_" + crossing + ")"
	case kind.Passing == spec.AsFunction:
		return "type(c_funptr)"
	case kind.Passing == spec.ByHandle:
		return "integer(c_intptr_t)"
	}
	return "type(c_ptr)"
}
