package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// naming turns source that has ryk_ names into that of one header or module.
type naming func(source string) string

func asItIs(source string) string { return source }

const (
	beginExternC = "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
	endHeader    = "\n#ifdef __cplusplus\n}\n#endif\n\n#endif"
)

// emitHeader writes rankyoke.h.
func emitHeader(t *text) {
	t.line("/* %s */", notice)
	t.line("#ifndef RANKYOKE_H\n#define RANKYOKE_H\n\n#include <stddef.h>\n#include <stdint.h>\n")
	t.line(beginExternC)
	emitCTypes(t, asItIs)
	for _, s := range spec.Structs {
		emitCStruct(t, s)
	}
	emitDependentTypes(t, asItIs)
	emitTypeChecks(t)
	emitCDefines(t, spec.Groups, asItIs)
	for _, enum := range spec.Enums {
		emitCEnum(t, enum)
	}
	for _, section := range spec.Sections {
		t.line("\n/* ---- %s ---- */", section.Title)
		for _, call := range section.Calls {
			if call.FromC() {
				emitDeclaration(t, call)
			}
		}
	}
	t.line(endHeader)
}

func emitDeclaration(t *text, call spec.Call) {
	t.line("\n/* %s */", strings.Join(wrap(callDoc(call), width), "\n   "))
	t.line("%s;", prototype(call.Symbol(), call))
	emitCheckedCall(t, "RYK_CHECKED_", call.Symbol(), call)
	if len(call.Params) > 0 && call.Params[0].Kind == spec.ForeignHandle {
		t.line("#define %s(mpi_comm, result) %[1]s((ryk_aint)(mpi_comm), result)", call.Symbol())
	}
}

func emitPrivateHeader(t *text) {
	t.line("// %s", notice)
	t.template("private.h")
	for _, call := range spec.Calls() {
		if !call.FromC() {
			t.line("%s;", prototype(call.Symbol(), call))
		}
	}
}

// emitCTypes gives a handle the same type under both sets of names, so that a program can mix them.
func emitCTypes(t *text, named naming) {
	for _, handle := range spec.Handles {
		t.line("typedef struct ryk_opaque_%s *%s;", handle, named("ryk_"+handle))
	}
	t.line("%s", named("typedef intptr_t ryk_aint;\ntypedef int64_t ryk_offset;\ntypedef int64_t ryk_count;"))
}

// emitDependentTypes writes the types that need the status to be declared first.
func emitDependentTypes(t *text, named naming) {
	t.line("\n%s\n", named("typedef ryk_status ryk_f08_status;"))
	for _, callback := range spec.Callbacks {
		t.line("typedef %s;", named(fmt.Sprintf(callback.C, "ryk_"+callback.Name)))
	}
	t.WriteString(named(readTemplate("tool_types.h")))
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

// emitCDefines writes the groups, and then the constants that only C has.
func emitCDefines(t *text, groups []spec.Constants, named naming) {
	for _, group := range slices.Concat(groups, spec.ToolConstants) {
		t.line("\n/* %s */", group.Title)
		for _, constant := range group.List {
			t.line("#define %s (%s)", named("RYK_"+constant.Name), cValue(group, constant, named))
		}
	}
	t.line("\n/* Special addresses */")
	for _, address := range spec.Addresses {
		t.line("#define %s ((%s)%d)", named("RYK_"+address.Name), named(address.C), address.Value)
	}
}

func cValue(group spec.Constants, constant spec.Constant, named naming) string {
	cast, checked := castOf(constant.Name)
	switch {
	case checked && group.Handle == "datatype":
		return fmt.Sprintf("(%s)%#x", cast, constant.Value)
	case group.Handle != "":
		return fmt.Sprintf("(%s)%#x", named("ryk_"+group.Handle), constant.Value)
	case group.Wide:
		return fmt.Sprintf("(%s)%d", named("ryk_offset"), constant.Value)
	}
	return fmt.Sprint(constant.Value)
}

func emitCEnum(t *text, enum spec.Enum) {
	var members []string
	for _, member := range enum.List {
		members = append(members, fmt.Sprintf("  ryk_%s_%s = %d", enum.Prefix, member.Name, member.Value))
	}
	t.line("\n/* %s */\ntypedef enum {\n%s\n} ryk_%s_t;", enum.Title, strings.Join(members, ",\n"), enum.Name)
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

func cResultType(call spec.Call) string { return strings.TrimSpace(cResult(call, "")) }

func prototype(name string, call spec.Call) string {
	params := join(call.Params, func(p spec.Param) string { return fmt.Sprintf(p.Kind.C, p.Name) })
	return cResult(call, fmt.Sprintf("%s(%s)", name, cmp.Or(params, "void")))
}
