package main

import (
	"cmp"
	"fmt"
	"strings"

	"rankyoke/capi/spec"
)

func emitHeader(t *text) {
	t.line("/* %s */", notice)
	t.line("#ifndef RANKYOKE_H\n#define RANKYOKE_H\n\n#include <stddef.h>\n#include <stdint.h>\n")
	t.line("#ifdef __cplusplus\nextern \"C\" {\n#endif\n")
	emitCTypes(t, asItIs)
	for _, s := range spec.Structs {
		emitCStruct(t, s)
	}
	emitCallbackTypes(t, asItIs)
	emitTypeChecks(t)
	emitCConstants(t)
	for _, section := range spec.Sections {
		t.line("\n/* ---- %s ---- */", section.Title)
		for _, call := range section.Calls {
			if call.FromC() {
				t.line("\n/* %s */\n%s;", strings.Join(wrap(callDoc(call), 110), "\n   "), prototype(call.Symbol(), call))
				emitCheckedCall(t, call.Symbol(), call)
			}
			if len(call.Params) > 0 && call.Params[0].Kind == spec.ForeignHandle {
				t.line("#define %s(mpi_comm, result) %[1]s((ryk_aint)(mpi_comm), result)", call.Symbol())
			}
		}
	}
	t.line("\n#ifdef __cplusplus\n}\n#endif\n\n#endif")
}

func emitPrivateHeader(t *text) {
	t.line("// %s\n// What the library exports for its own Fortran module and standard-name layer. Programs do not call these.", notice)
	t.line("#pragma once\n\n#include \"../include/rankyoke.h\"\n")
	t.line("// Marks an array of 64-bit counts for abi.Counts. NULL stays NULL.")
	t.line("static inline uintptr_t ryk_mark_wide(const void *counts) {")
	t.line("  return counts ? (uintptr_t)counts | (uintptr_t)1 << 63 : 0;\n}\n")
	for _, call := range spec.Calls() {
		if !call.FromC() {
			t.line("%s;", prototype(call.Symbol(), call))
		}
	}
}

func asItIs(text string) string { return text }

// emitCTypes gives a handle the same type under both sets of names, so that a program can mix them.
func emitCTypes(t *text, named func(string) string) {
	for _, handle := range spec.Handles {
		t.line("typedef struct ryk_opaque_%s *%s;", handle, named("ryk_"+handle))
	}
	t.line("%s", named("typedef intptr_t ryk_aint;\ntypedef int64_t ryk_offset;\ntypedef int64_t ryk_count;\n"))
}

func emitCallbackTypes(t *text, named func(string) string) {
	t.line("")
	for _, callback := range spec.Callbacks {
		t.line("typedef %s;", named(fmt.Sprintf(callback.C, "ryk_"+callback.Name)))
	}
}

func emitCStruct(t *text, s spec.Struct) {
	t.line("\n/* %s */\ntypedef struct ryk_%s {", s.Doc, s.Name)
	for _, field := range s.Fields {
		if field.Doc == "" {
			t.line("  %s;", cField(field))
		} else {
			t.line("  %s; /* %s */", cField(field), field.Doc)
		}
	}
	t.line("} ryk_%s;", s.Name)
}

func cField(field spec.Field) string {
	switch {
	case field.Handle != "":
		return fmt.Sprintf("ryk_%s %s", field.Handle, field.Name)
	case field.Chars > 0:
		return fmt.Sprintf("char %s[%d]", field.Name, field.Chars)
	case field.Ints > 0:
		return fmt.Sprintf("int %s[%d]", field.Name, field.Ints)
	}
	return "int " + field.Name
}

func emitCDefines(t *text, groups []spec.Constants, named func(string) string) {
	for _, group := range groups {
		t.line("\n/* %s */", group.Title)
		for _, constant := range group.List {
			value := fmt.Sprint(constant.Value)
			if cast, checked := castOf(constant.Name); checked && group.Handle == "datatype" {
				value = fmt.Sprintf("(%s)%#x", cast, constant.Value)
			} else if group.Handle != "" {
				value = fmt.Sprintf("(%s)%#x", named("ryk_"+group.Handle), constant.Value)
			} else if group.Wide {
				value = named("(ryk_offset)") + value
			}
			t.line("#define %s (%s)", named("RYK_"+constant.Name), value)
		}
	}
	t.line("\n/* Special addresses */")
	for _, address := range spec.Addresses {
		t.line("#define %s ((%s)%d)", named("RYK_"+address.Name), named(address.C), address.Value)
	}
}

func emitCConstants(t *text) {
	emitCDefines(t, spec.Groups, asItIs)
	for _, enum := range spec.Enums {
		var members []string
		for _, member := range enum.List {
			members = append(members, fmt.Sprintf("  ryk_%s_%s = %d", enum.Prefix, member.Name, member.Value))
		}
		t.line("\n/* %s */\ntypedef enum {\n%s\n} ryk_%s_t;", enum.Title, strings.Join(members, ",\n"), enum.Name)
	}
}

func callDoc(call spec.Call) string {
	if call.Collective {
		return call.Doc + " Collective."
	}
	return call.Doc
}

// cResult declares name with the type that a call returns.
func cResult(call spec.Call, name string) string {
	if call.Result == nil {
		return "int " + name
	}
	return fmt.Sprintf(call.Result.C, name)
}

func prototype(name string, call spec.Call) string {
	params := join(call.Params, func(p spec.Param) string { return fmt.Sprintf(p.Kind.C, p.Name) })
	return cResult(call, fmt.Sprintf("%s(%s)", name, cmp.Or(params, "void")))
}

// join lists what show gives for each parameter, leaving out the empty ones.
func join(params []spec.Param, show func(spec.Param) string) string {
	var shown []string
	for _, param := range params {
		if s := show(param); s != "" {
			shown = append(shown, s)
		}
	}
	return strings.Join(shown, ", ")
}

func paramName(p spec.Param) string { return p.Name }
