package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// numberKind is a C type, and the predefined datatypes whose buffers must be like it.
type numberKind struct{ name, c, datatypes string }

// Signedness does not matter, and a complex number is two reals. The other datatypes are for bytes, characters or
// pairs, and go with any buffer.
var numberKinds = []numberKind{
	{name: "short", c: "short", datatypes: "SHORT UNSIGNED_SHORT INT16_T UINT16_T INTEGER2"},
	{name: "int", c: "int", datatypes: "INT UNSIGNED INT32_T UINT32_T INTEGER INTEGER4 LOGICAL"},
	{name: "long", c: "long", datatypes: "LONG UNSIGNED_LONG LONG_LONG LONG_LONG_INT UNSIGNED_LONG_LONG " +
		"INT64_T UINT64_T INTEGER8 AINT COUNT OFFSET"},
	{name: "float", c: "float", datatypes: "FLOAT REAL REAL4 C_FLOAT_COMPLEX C_COMPLEX COMPLEX COMPLEX8"},
	{name: "double", c: "double", datatypes: "DOUBLE DOUBLE_PRECISION REAL8 C_DOUBLE_COMPLEX DOUBLE_COMPLEX COMPLEX16"},
	{name: "long_double", c: "long double", datatypes: "LONG_DOUBLE C_LONG_DOUBLE_COMPLEX"},
}

// castOf is the type to which a constant is cast, if the checks are to know it.
func castOf(constant string) (name string, checked bool) {
	for _, kind := range numberKinds {
		if slices.Contains(strings.Fields(kind.datatypes), constant) {
			return "ryk_for_" + kind.name, true
		}
	}
	return "", false
}

// shape is a macro that takes a call's arguments, and gives them back with the datatypes wrapped in checks.
// Calls with the same pattern of buffers, counts and datatypes share one.
type shape struct{ name, formals, body string }

// shapeOf wraps each datatype that follows one or two buffers. It reports false if there is none.
func shapeOf(call spec.Call) (shape, bool) {
	var formals, body, buffers []string
	var pattern string
	count := "1"
	for i, param := range call.Params {
		argument := fmt.Sprint("a", i)
		formals = append(formals, argument)
		switch {
		case param.Name == "insize":
			// The buffer before it holds packed data, whatever its type.
			buffers = nil
		case param.Kind.IsBuffer():
			buffers = append(buffers, argument)
			count = "1"
		case strings.HasSuffix(param.Name, "count") && param.Kind.Passing == spec.ByValue:
			count = argument
		case param.Kind.C == "ryk_datatype %s" && len(buffers) > 0:
			pattern += fmt.Sprintf("%s_%s_%s_", strings.Join(buffers, ""), count, argument)
			buffers = append(buffers, "0")
			argument = fmt.Sprintf("RYK_TYPE_(%s, %s, %s, %s)", argument, count, buffers[0], buffers[1])
			buffers = nil
		}
		body = append(body, argument)
	}
	return shape{
		name:    fmt.Sprintf("RYK_SHAPE_%d_%s", len(formals), pattern),
		formals: strings.Join(formals, ", "),
		body:    strings.Join(body, ", "),
	}, pattern != ""
}

// pastName names the macro that gives the argument after the call's last.
func pastName(call spec.Call) string { return fmt.Sprintf("RYK_PAST_%d_", len(call.Params)) }

// emitTypeChecks writes what the two headers share.
func emitTypeChecks(t *text) {
	t.line("\n#ifndef RANKYOKE_NUMBER_KINDS\n#define RANKYOKE_NUMBER_KINDS")
	for _, kind := range numberKinds {
		t.line("typedef struct ryk_opaque_datatype *ryk_for_%s;", kind.name)
	}
	t.template("type_checks.h")
	for _, kind := range numberKinds {
		t.line("enum { ryk_kind_%s = RYK_KIND_((%s *)0, 0) };", kind.name, kind.c)
		t.line("RYK_DECLARE_(%s, %s);", kind.name, kind.c)
		t.line("#define ryk_for_%s() ~, RYK_FOR_%[1]s_,", kind.name)
		t.line("#define RYK_FOR_%s_(...) RYK_BOTH_(%[1]s, __VA_ARGS__)", kind.name)
	}
	macros := map[string]string{}
	for _, call := range spec.Calls() {
		if s, checked := shapeOf(call); checked {
			macros[s.name] = "(" + s.formals + ") " + s.body
			macros[pastName(call)] = "(" + s.formals + ", next, ...) next"
		}
	}
	t.line("")
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		t.line("#define %s%s", name, macros[name])
	}
	t.line("#endif\n#endif")
}

// emitCheckedCall follows the call's declaration, and applies if the macro enabled is defined.
// A program may have made the name a macro of its own.
func emitCheckedCall(t *text, enabled, name string, call spec.Call) {
	if s, checked := shapeOf(call); checked {
		t.line("#if defined %s && !defined %s", enabled, name)
		t.line("#define %s(...) %[1]s(RYK_CHECKED_(%s, %s, __VA_ARGS__))\n#endif", name, pastName(call), s.name)
	}
}
