package main

import (
	"strings"

	"rankyoke/capi/spec"
)

// emitFront writes the public C functions, each of which crosses into Go once.
func emitFront(t *text) {
	t.line("// %s\n\n#include \"_cgo_export.h\"\n#include \"front.h\"", notice)
	for section, call := range spec.Calls() {
		if call.Body != "" {
			t.line("\n%s {", prototype(call.Symbol(), call))
			for _, param := range call.Params {
				if !strings.Contains(call.Body, param.Name) {
					t.line("  (void)%s;", param.Name)
				}
			}
			t.line("  return %s;\n}", call.Body)
		} else if section.Owner != spec.Front {
			emitFrontCall(t, call)
		}
	}
}

func emitFrontCall(t *text, call spec.Call) {
	// The parentheses keep a macro of the same name out.
	t.line("\n%s {", prototype("("+call.Symbol()+")", call))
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
	t.line("  ryk_enter(__func__);")
	t.line("  %s = (%s)%s;", cResult(call, "returned"), strings.TrimSpace(cResult(call, "")), goInvocation(call))
	t.line("  ryk_leave();\n  return returned;\n}")
}
