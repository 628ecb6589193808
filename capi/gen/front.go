package main

import (
	"strings"

	"rankyoke/capi/spec"
)

// emitFront writes the public C functions, each of which crosses into Go once or not at all.
func emitFront(t *text) {
	t.line("// %s\n\n#include \"_cgo_export.h\"\n#include \"front.h\"\n#include \"mpi_t.h\"", notice)
	for section, call := range spec.Calls() {
		switch {
		case call.Body != "":
			emitBody(t, call)
		case section.Owner != spec.Front:
			emitFrontCall(t, call)
		}
	}
}

// emitDefinition starts a function. The parentheses keep a macro of the same name out.
func emitDefinition(t *text, call spec.Call) {
	t.line("\n%s {", prototype("("+call.Symbol()+")", call))
}

func emitBody(t *text, call spec.Call) {
	emitDefinition(t, call)
	for _, param := range call.Params {
		if param.Kind != spec.More {
			t.line("  (void)%s;", param.Name)
		}
	}
	t.line("  return %s;\n}", call.Body)
}

func emitFrontCall(t *text, call spec.Call) {
	emitDefinition(t, call)
	for _, param := range call.Params {
		if param.Kind.Go == "" {
			t.line("  (void)%s;", param.Name)
		}
	}
	if call.Cached {
		emitCachedAnswer(t, call)
	}
	t.line("  ryk_enter(__func__);")
	t.line("  %s = (%s)%s;", cResult(call, "returned"), cResultType(call), goInvocation(call))
	t.line("  ryk_leave();\n  return returned;\n}")
}

func emitCachedAnswer(t *text, call spec.Call) {
	names := join(call.Params, paramName)
	if call.Result == nil {
		t.line("  if (ryk_cached_%s(%s)) return RYK_SUCCESS;", call.Name, names)
		return
	}
	t.line("  int answer;")
	t.line("  if (ryk_cached_%s(%s)) return answer;", call.Name, strings.TrimSuffix("&answer, "+names, ", "))
}
