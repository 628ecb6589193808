package main

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// This file writes the C functions of the layers. One source serves MPICH's ABI and Open MPI's, through the helpers
// of capi/layers/layer.h. In it, c_x is our form of the argument x, and code is the library's result.

// layerCall is one C function of a layer.
type layerCall struct {
	spec.Call
	name string
	// forFortran marks the twin that a layer's Fortran library calls, where the C function would not do: its callbacks
	// follow Fortran's rules, or the row is Fortran's own.
	forFortran bool
}

// layerCalls visits the rows that other MPIs have too.
func layerCalls(wanted func(spec.Call) bool) iter.Seq2[string, spec.Call] {
	return standardCalls(func(call spec.Call) bool {
		hasToken := slices.ContainsFunc(call.Params, func(p spec.Param) bool { return handleKindOf(p.Kind) == "token" })
		// capi/layers/queries.c answers for the ABI.
		return wanted(call) && !hasToken && !strings.HasPrefix(call.Name, "abi_")
	})
}

func needsFortranTwin(call spec.Call) bool {
	return call.Only == spec.InFortran || call.FromFortran() && call.Passes(spec.AsFunction)
}

// wasExtension tells whether Open MPI 4 has the call under an MPIX_ name, as it has the persistent collectives.
func wasExtension(call spec.Call) bool {
	return call.Collective && strings.HasSuffix(call.Name, "_init") && call.Name != "session_init"
}

// otherCName is a second name that a call has in some release, or empty. MPI 5 renames the conversions of handles.
func otherCName(name string, call spec.Call) string {
	if wasExtension(call) {
		return spec.Extension.Name(call.Name)
	}
	renamed := strings.NewReplacer("_c2f", "_toint", "_f2c", "_fromint").Replace(name)
	if renamed == name || call.Result == nil {
		return ""
	}
	return renamed
}

func twinName(call spec.Call) string { return "ryk_layer_" + call.Name }

func emitLayerCalls(t *text) {
	t.line("// %s\n\n#include \"c_library.h\"", notice)
	for name, call := range layerCalls(spec.Call.FromC) {
		t.line("\nALIAS(%s, P%[1]s);", name)
		if other := otherCName(name, call); other != "" {
			t.line("ALIAS(%s, P%s);\nALIAS(P%[1]s, P%[2]s);", other, name)
		}
		layerCall{Call: call, name: "P" + name}.emit(t)
	}
	for _, call := range layerCalls(needsFortranTwin) {
		t.line("")
		layerCall{Call: call, name: twinName(call), forFortran: true}.emit(t)
	}
}

// theirDeclaration declares an argument or a result in their ABI.
func theirDeclaration(kind *spec.Kind, name string) string {
	declaration := fmt.Sprintf(kind.C, name)
	switch handle := handleKindOf(kind); {
	case kind.Passing == spec.AsStatus && kind.Written:
		return "status_t *" + name
	case kind.Passing == spec.AsStatus:
		return "const status_t *" + name
	case kind.Passing == spec.AsFunction:
		return "void *" + name
	case handle == "file":
		return strings.Replace(declaration, "ryk_file", "intptr_t", 1)
	case handle != "" && kind.Fortran != "":
		return strings.Replace(declaration, "ryk_"+handle, "handle_t", 1)
	}
	return declaration
}

func (c layerCall) prototype() string {
	formals := join(c.Params, func(p spec.Param) string { return theirDeclaration(p.Kind, p.Name) })
	function := c.name + "(" + cmp.Or(formals, "void") + ")"
	if c.Result == nil {
		return "int " + function
	}
	return theirDeclaration(c.Result, function)
}

var statusConversion = regexp.MustCompile(`^status_(c|f|f08)2`)

// shortBody is the expression that a call returns, if the library has no part in it.
func (c layerCall) shortBody() string {
	switch {
	case statusConversion.MatchString(c.Name):
		return "copy_status(" + join(c.Params, paramName) + ")"
	case c.Result == nil || c.Body == "" || len(c.Params) != 1:
		return ""
	case handleKindOf(c.Result) != "":
		return fmt.Sprintf("handle_from_fortran(%s_kind, %s)", handleKindOf(c.Result), c.Params[0].Name)
	case handleKindOf(c.Params[0].Kind) != "":
		return fmt.Sprintf("handle_to_fortran(%s_kind, %s)", handleKindOf(c.Params[0].Kind), c.Params[0].Name)
	}
	return ""
}

func (c layerCall) emit(t *text) {
	t.line("EXPORTED %s {", c.prototype())
	if body := c.shortBody(); body != "" {
		t.line("  return %s;\n}", body)
		return
	}
	if slices.Contains([]string{"init", "init_thread", "finalize"}, c.Name) {
		t.line("  announce_mpi_call();")
	}
	var actuals, afters []string
	for _, param := range c.Params {
		step := c.convert(param).of(param.Name)
		t.lines("  ", step.before)
		afters = append(afters, step.after)
		if param.Kind != spec.More {
			actuals = append(actuals, step.actual)
		}
	}
	// The parentheses keep out the macro that checks a buffer's type.
	invocation := "(" + c.Symbol() + ")(" + strings.Join(actuals, ", ") + ")"
	if c.Result != nil {
		t.line("  return %s;\n}", invocation)
		return
	}
	t.line("  int code = %s;", invocation)
	t.lines("  ", afters...)
	t.lines("  ", c.lastStep())
	t.line("  return their_code(code);\n}")
}

func (c layerCall) language() string {
	if c.forFortran {
		return "in_fortran"
	}
	return "in_c"
}

// lastStep finishes the few calls whose results depend on several arguments.
func (c layerCall) lastStep() string {
	const succeeded = "if (code == RYK_SUCCESS"
	switch {
	case strings.HasSuffix(c.Name, "get_attr") || c.Name == "attr_get":
		key := c.Params[1].Name
		return fmt.Sprintf(succeeded+" && *flag) convert_attribute(%s, %s, attribute_val);", c.language(), key)
	case strings.HasSuffix(c.Name, "create_keyval") || c.Name == "keyval_create":
		functions := join(c.Params[:2], paramName)
		return fmt.Sprintf(succeeded+") note_keyval(c_%s, %s);", c.Params[2].Name, functions)
	case c.Name == "get_version":
		return succeeded + ") limit_version(version, subversion);"
	case c.Name == "error_class":
		return succeeded + " && is_vendor_class(errorcode)) *errorclass = errorcode;"
	case strings.HasPrefix(c.Name, "type_get_contents"):
		return succeeded + ") convert_contents(our_handle(datatype_kind, datatype), array_of_integers);"
	}
	return ""
}

func (c layerCall) convert(param spec.Param) conversion {
	kind := param.Kind
	switch {
	case kind.C == "ryk_t_pvar_handle %s":
		return conversion{actual: "our_variable(#)"}
	case kind.Fortran != "" && handleKindOf(kind) != "":
		return c.convertHandle(kind)
	case kind.IsBuffer() && param.Name != "location":
		// MPI_Get_address gives any address back as it is, even that of MPI_IN_PLACE.
		return conversion{actual: "our_buffer(#)"}
	case kind.Passing == spec.AsWeights:
		return conversion{actual: "our_weights(#)"}
	case kind.Passing == spec.AsDetached:
		return conversion{actual: "#", after: "if (code == RYK_SUCCESS) convert_detached_buffer(#);"}
	case kind.Passing == spec.AsStatus:
		return c.convertStatus(kind)
	case kind.Passing == spec.AsTextOut:
		return c.convertText(param)
	case kind.Passing == spec.AsFunction && callbackMaker(kind) != "":
		return conversion{actual: callbackMaker(kind) + "(" + c.language() + ", #)"}
	case c.Name == "grequest_start" && param.Name == "extra_state":
		return conversion{
			before: "struct grequest *c_# = new_grequest(query_fn, free_fn, cancel_fn, (uintptr_t)#);",
			actual: "(__typeof__(#))c_#",
			after:  "if (code != RYK_SUCCESS) free_grequest(c_#);",
		}
	}
	return c.convertInteger(param)
}

// throughCell gives the library a variable of ours in place of the program's, and stores what it writes there.
func throughCell(kind *spec.Kind, cell, unwritten, toOurs, toTheirs string) conversion {
	step := conversion{
		before: cell + "c_# = " + unwritten + ";",
		actual: "is_address(#) ? (void *)&c_# : NULL",
		after:  "if (c_# != " + unwritten + ") *# = " + toTheirs + "(c_#);",
	}
	if isOnlyWritten(kind) || kind.Fortran == "" {
		return step
	}
	step.before = "const __auto_type given_# = is_address(#) ? " + toOurs + " : 0;\n  " + cell + "c_# = given_#;"
	step.after = "if (c_# != given_#) *# = " + toTheirs + "(c_#);"
	return step
}

func (c layerCall) convertHandle(kind *spec.Kind) conversion {
	handle := handleKindOf(kind)
	switch {
	case kind.Passing == spec.ByHandle:
		return conversion{actual: "our_handle(" + handle + "_kind, #)"}
	case !isArray(kind):
		toOurs := "our_handle(" + handle + "_kind, *#)"
		return throughCell(kind, "ryk_"+handle+" ", "UNWRITTEN_HANDLE", toOurs, "their_handle")
	}
	step := conversion{
		before: "struct array c_#;",
		actual: fmt.Sprintf("load_handles(&c_#, %s_kind, #, %s)", handle, layerLength(kind.Length)),
		after:  "free_array(&c_#);",
	}
	if kind.Written {
		step.after = "store_handles(#, &c_#);"
	}
	if isOnlyWritten(kind) {
		step.actual = "await_handles(&c_#, #, " + layerLength(kind.Length) + ")"
	}
	return step
}

// layerLength restates the length of an array, which the table gives in the words of our own Fortran entries.
func layerLength(length string) string {
	return strings.NewReplacer(
		"ryk_f_peers(comm,", "count_peers(our_handle(comm_kind, comm),",
		"ryk_f_buffer_of(sendbuf) == MPI_IN_PLACE", "sendbuf == THEIR_IN_PLACE",
	).Replace(strings.TrimPrefix(length, "*"))
}

func (c layerCall) convertStatus(kind *spec.Kind) conversion {
	switch {
	case strings.HasSuffix(kind.F08, "(*)"):
		// There is one for each request, and the first argument counts those.
		return conversion{
			before: "struct array c_#;",
			actual: "await_statuses(&c_#, #, " + c.Params[0].Name + ")",
			after:  "store_statuses(#, &c_#);",
		}
	case kind.Written:
		return conversion{before: "ryk_status c_#;", actual: "await_status(&c_#, #)", after: "store_status(#, &c_#);"}
	}
	return conversion{before: "ryk_status c_#;", actual: "load_status(&c_#, #)"}
}

func (c layerCall) convertText(param spec.Param) conversion {
	limit, limited := textLimits[param.Name]
	if !limited {
		return conversion{actual: "#"}
	}
	length := "NULL"
	if _, found := c.Param("resultlen"); found {
		length = "resultlen"
	}
	return conversion{
		before: "long_text c_#;",
		actual: "is_address(#) ? c_# : NULL",
		after:  fmt.Sprintf("if (code == RYK_SUCCESS) store_text(#, THEIR_MAX_%s, c_#, %s);", limit, length),
	}
}

func (c layerCall) convertInteger(param spec.Param) conversion {
	if list, found := listMeanings[parameterKey(c.Call, param)]; found {
		return list.convert(param.Kind)
	}
	meaning := meaningOf(c.Call, param)
	switch {
	case meaning != "" && (param.Kind.C == "int %s" || param.Kind.C == "ryk_offset %s"):
		return conversion{actual: "our_" + meaning + "(#)"}
	case meaning != "" && param.Kind.C == "int *%s":
		return throughCell(param.Kind, "int ", "unwritten", "our_"+meaning+"(*#)", "their_"+meaning)
	}
	return conversion{actual: "#"}
}

func (l listMeaning) convert(kind *spec.Kind) conversion {
	if kind.Written {
		return conversion{
			before: "struct array c_#;",
			actual: "await_integers(&c_#, #, " + l.length + ")",
			after:  "store_integers(#, their_" + l.meaning + ", &c_#);",
		}
	}
	return conversion{
		before: "struct array c_#;",
		actual: "load_integers(&c_#, our_" + l.meaning + ", #, " + l.length + ")",
		after:  "free_array(&c_#);",
	}
}
