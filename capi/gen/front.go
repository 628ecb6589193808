package main

import (
	"cmp"
	"strings"

	"rankyoke/capi/spec"
)

// emitFront writes the public C functions, each of which crosses into Go once.
func emitFront(t *text) {
	t.line("// %s\n\n#include \"_cgo_export.h\"\n#include \"front.h\"", notice)
	for _, section := range spec.Sections {
		if section.Owner == spec.Front {
			continue
		}
		for _, call := range section.Calls {
			emitFrontCall(t, call)
		}
	}
}

func emitFrontCall(t *text, call spec.Call) {
	t.line("\n%s {", prototype("ryk_", call))
	for _, param := range call.Params {
		if param.Kind.Go == "" {
			t.line("  (void)%s;", param.Name)
		}
	}
	names := join(call.Params, paramName)
	switch {
	case call.Cached && call.Result == nil:
		t.line("  if (ryk_cached_%s(%s)) return RYK_SUCCESS;", call.Name, names)
	case call.Cached:
		t.line("  int answer;")
		t.line("  if (ryk_cached_%s(%s)) return answer;", call.Name, join(append([]spec.Param{{Name: "&answer"}}, call.Params...), paramName))
	}
	crossing := join(call.Params, func(p spec.Param) string {
		if p.Kind.Go == "" {
			return ""
		}
		return "(" + crossingType(p.Kind) + ")" + p.Name
	})
	t.line("  ryk_float_state host = ryk_enter(__func__);")
	t.line("  %s = (%s)rykgo_%s(%s);", cResult(call, "result"), strings.TrimSpace(cResult(call, "")), call.Name, crossing)
	t.line("  ryk_leave(host);\n  return result;\n}")
}

func crossingType(kind *spec.Kind) string {
	if kind == nil {
		return "int"
	}
	return cmp.Or(kind.Scalar, "uintptr_t")
}
