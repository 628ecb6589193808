package main

import (
	"cmp"
	"fmt"
	"strings"

	"rankyoke/capi/spec"
)

func emitHeader(t *text) {
	t.line("/* %s */", notice)
	t.line("#ifndef RANKYOKE_H\n#define RANKYOKE_H\n\n#include <stddef.h>\n")
	t.line("#ifdef __cplusplus\nextern \"C\" {\n#endif\n")
	for _, handle := range spec.Handles {
		t.line("typedef struct ryk_opaque_%s *ryk_%[1]s;", handle)
	}
	for _, s := range spec.Structs {
		emitCStruct(t, s)
	}
	emitCConstants(t)
	for _, section := range spec.Sections {
		t.line("\n/* ---- %s ---- */", section.Title)
		for _, call := range section.Calls {
			t.line("\n/* %s */\n%s;", strings.Join(wrap(callDoc(call), 110), "\n   "), prototype("ryk_", call))
		}
	}
	t.line("\n#ifdef __cplusplus\n}\n#endif\n\n#endif")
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

func emitCConstants(t *text) {
	for _, group := range spec.Groups {
		t.line("\n/* %s */", group.Title)
		for _, constant := range group.List {
			if group.Handle == "" {
				t.line("#define RYK_%s (%d)", constant.Name, constant.Value)
			} else {
				t.line("#define RYK_%s ((ryk_%s)%#x)", constant.Name, group.Handle, constant.Value)
			}
		}
	}
	t.line("\n/* Special addresses */\n#define RYK_IN_PLACE ((void *)1)")
	t.line("#define RYK_STATUS_IGNORE ((ryk_status *)0)\n#define RYK_STATUSES_IGNORE ((ryk_status *)0)")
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

func prototype(prefix string, call spec.Call) string {
	params := join(call.Params, func(p spec.Param) string { return fmt.Sprintf(p.Kind.C, p.Name) })
	return cResult(call, fmt.Sprintf("%s%s(%s)", prefix, call.Name, cmp.Or(params, "void")))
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
