package main

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// passings says, for each way of passing, how a procedure of the module rankyoke hands its dummy argument to C.
var passings = map[spec.Passing]conversion{
	spec.ByValue:     {actual: "#"},
	spec.ByHandle:    {actual: "#%ryk_val"},
	spec.ByAddress:   {actual: "c_loc(#)"},
	spec.AsBuffer:    {actual: "buffer_address(c_loc(#))"},
	spec.AsHeld:      {actual: "held_address(c_loc(#), has_gaps(#))"},
	spec.AsStatus:    {actual: "status_address(c_loc(#))"},
	spec.AsWeights:   {actual: "weights_address(c_loc(#))"},
	spec.AsCodes:     {actual: "codes_address(c_loc(#))"},
	spec.AsTruth:     {actual: "c_truth(#)"},
	spec.AsFunction:  {actual: "c_funloc(#)"},
	spec.AsDetached:  {actual: "c_loc(#)"},
	spec.AsIndex:     {before: "# = RYK_UNDEFINED", actual: "c_loc(#)", after: "if (# >= 0) # = # + 1"},
	spec.AsIndices:   {before: "outcount = 0", actual: "c_loc(#)", after: "#(:outcount) = #(:outcount) + 1"},
	spec.AsPlacement: {actual: "placement_address(#)", after: "if (present(#)) call pad_placement(#)"},
	spec.AsNull:      {actual: "c_null_ptr"},
	spec.AsFlag: {
		local:  "integer(c_int), target :: c_#",
		before: "c_# = 0",
		actual: "c_loc(c_#)",
		after:  "# = c_# /= 0",
	},
	spec.AsText: {
		local:  "character(len(#) + 1, c_char), target :: c_#",
		before: "c_# = trim(#)//c_null_char",
		actual: "c_loc(c_#)",
	},
	spec.AsTextOut: {
		local:  "character(RYK_MAX_LIBRARY_VERSION_STRING, c_char), target :: c_#",
		before: "c_# = ''",
		actual: "c_loc(c_#)",
		after:  "if (scan(c_#, c_null_char) > 0) # = blank_padded(c_#)",
	},
}

// emitFortranCall writes one procedure of the module rankyoke.
func emitFortranCall(t *text, call spec.Call) {
	const margin = "    "
	call.Params = slices.DeleteFunc(slices.Clone(call.Params), func(p spec.Param) bool { return p.Kind == spec.More })
	passing := func(p spec.Param) conversion { return passings[p.Kind.Passing].of(p.Name) }
	actuals := join(call.Params, func(p spec.Param) string { return passing(p).actual })
	result, body := fortranResult(call, "in_c("+actuals+")")
	form, dummies := fortranForm(call)

	t.line("")
	t.comment(2, callDoc(call))
	t.statement(2, "%s ryk_%s(%s)", form, call.Name, dummies)
	for _, param := range call.Params {
		t.lines(margin, strings.ReplaceAll(param.Kind.Fortran, "%s", param.Name))
	}
	t.lines(margin, result)
	for _, param := range call.Params {
		t.lines(margin, passing(param).local)
	}
	emitFortranInterface(t, call)
	for _, param := range call.Params {
		t.lines(margin, passing(param).before)
	}
	emitItemCheck(t, call)
	t.statement(len(margin), "%s", body)
	for _, param := range call.Params {
		t.lines(margin, passing(param).after)
	}
	t.line("  end %s ryk_%s", form, call.Name)
}

// fortranResult declares what receives the C function's result, and gives the statement that stores it there.
func fortranResult(call spec.Call, invocation string) (declaration, statement string) {
	switch call.Result {
	case nil:
		return "integer(c_int), optional, intent(out) :: ierror", "call set_ierror(" + invocation + ", ierror)"
	case spec.TextResult:
		return fmt.Sprintf(call.Result.Fortran, "string"), "call copy_c_text(" + invocation + ", string)"
	}
	return interoperable(call.Result) + " :: ryk_" + call.Name, "ryk_" + call.Name + " = " + invocation
}

// emitItemCheck shows the library what the call's buffer holds.
func emitItemCheck(t *text, call spec.Call) {
	checked, found := itemsOf(call)
	if !found {
		return
	}
	hasItems := ".true."
	if checked.count != "" {
		hasItems = checked.count + " /= 0"
	}
	see := func(buffer string) string {
		return fmt.Sprintf("call see_items(%s, c_truth(%s), int(%s%%ryk_val, c_int), %d_c_int, '%s'//c_null_char)",
			buffer, hasItems, checked.datatype, checked.combinesFlag(), call.Symbol())
	}
	t.statement(4, "if (is_array(c_loc(%s))) %s", checked.buffer, see(checked.buffer))
	if checked.inPlace != "" {
		t.statement(4, "if (c_associated(c_loc(%s), c_loc(RYK_IN_PLACE))) %s", checked.buffer, see(checked.inPlace))
	}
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

// emitFortranInterface declares the C function as in_c.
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
	scalar := scalarType(kind)
	switch {
	case scalar == "double":
		return "real(c_double)"
	case scalar != "uintptr_t":
		return "integer(c_" + scalar + ")"
	case kind.Passing == spec.AsFunction:
		return "type(c_funptr)"
	case kind.Passing == spec.ByHandle:
		return "integer(c_intptr_t)"
	}
	return "type(c_ptr)"
}
