package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// numberKinds gives the C type that a buffer must be like for each predefined datatype. Signedness does not matter,
// and a complex number is two reals. The other datatypes are for bytes, characters or pairs, and go with any buffer.
var numberKinds = []struct{ name, c, datatypes string }{
	{"short", "short", "SHORT UNSIGNED_SHORT INT16_T UINT16_T INTEGER2"},
	{"int", "int", "INT UNSIGNED INT32_T UINT32_T INTEGER INTEGER4 LOGICAL"},
	{"long", "long", "LONG UNSIGNED_LONG LONG_LONG LONG_LONG_INT UNSIGNED_LONG_LONG INT64_T UINT64_T INTEGER8 AINT COUNT OFFSET"},
	{"float", "float", "FLOAT REAL REAL4 C_FLOAT_COMPLEX C_COMPLEX COMPLEX COMPLEX8"},
	{"double", "double", "DOUBLE DOUBLE_PRECISION REAL8 C_DOUBLE_COMPLEX DOUBLE_COMPLEX COMPLEX16"},
	{"long_double", "long double", "LONG_DOUBLE C_LONG_DOUBLE_COMPLEX"},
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

// checkedShape names a call's arguments a0, a1 and so on, and wraps each datatype that follows one or two buffers.
// The name is empty if there is none.
func checkedShape(call spec.Call) (name, macro string) {
	var names, wrapped, buffers []string
	count, checks := "1", ""
	for i, param := range call.Params {
		argument := fmt.Sprint("a", i)
		names = append(names, argument)
		switch passing := param.Kind.Passing; {
		case param.Name == "insize": // unpack's first buffer is packed
			buffers = nil
		case passing == spec.AsBuffer || passing == spec.AsHeld:
			buffers, count = append(buffers, argument), "1"
		case strings.HasSuffix(param.Name, "count") && passing == spec.ByValue:
			count = argument
		case param.Kind.C == "ryk_datatype %s" && len(buffers) > 0:
			checks += fmt.Sprintf("%s_%s_%s_", strings.Join(buffers, ""), count, argument)
			argument = fmt.Sprintf("RYK_TYPE_(%s, %s, %s, %s)", argument, count, buffers[0], append(buffers, "0")[1])
			buffers = nil
		}
		wrapped = append(wrapped, argument)
	}
	if checks == "" {
		return "", ""
	}
	return fmt.Sprintf("RYK_SHAPE_%d_%s", len(names), checks), fmt.Sprintf("(%s) %s", strings.Join(names, ", "), strings.Join(wrapped, ", "))
}

// emitTypeChecks writes what the two headers share.
func emitTypeChecks(t *text) {
	t.line("\n#ifndef RANKYOKE_NUMBER_KINDS\n#define RANKYOKE_NUMBER_KINDS")
	for _, kind := range numberKinds {
		t.line("typedef struct ryk_opaque_datatype *ryk_for_%s;", kind.name)
	}
	t.line("\n#if !defined RYK_NO_TYPE_CHECKS && !defined __cplusplus && defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L && \\")
	t.line("  (defined __clang__ || (defined __GNUC__ && __GNUC__ >= 5 && !defined __EDG__ && !defined __PGI && !defined __INTEL_COMPILER))")
	t.template("type_checks.h")
	for _, kind := range numberKinds {
		t.line("enum { ryk_kind_%s = RYK_KIND_((%s *)0, 0) };\nRYK_DECLARE_(%[1]s, %[2]s);", kind.name, kind.c)
		t.line("#define ryk_for_%s() ~, RYK_FOR_%[1]s_,", kind.name)
		t.line("#define RYK_FOR_%s_(...) RYK_BOTH_(%[1]s, __VA_ARGS__)", kind.name)
	}
	macros := map[string]string{}
	for _, call := range spec.Calls() {
		if name, macro := checkedShape(call); name != "" {
			arguments, _, _ := strings.Cut(macro, ")")
			macros[name] = macro
			macros[fmt.Sprintf("RYK_PAST_%d_", len(call.Params))] = arguments + ", next, ...) next"
		}
	}
	t.line("")
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		t.line("#define %s%s", name, macros[name])
	}
	t.line("#endif\n#endif")
}

// emitCheckedCall follows the call's declaration. A program may have made the name a macro of its own.
func emitCheckedCall(t *text, name string, call spec.Call) {
	if shape, _ := checkedShape(call); shape != "" {
		t.line("#if defined RYK_CHECKED_ && !defined %s", name)
		t.line("#define %s(...) %[1]s(RYK_CHECKED_(RYK_PAST_%d_, %s, __VA_ARGS__))\n#endif", name, len(call.Params), shape)
	}
}
