package main

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// emitFront writes the public C functions, each of which enters Go once or not at all.
func emitFront(t *text) {
	t.line("// %s\n\n#include \"front.h\"\n#include \"mpi_t.h\"", notice)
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
	t.line("  const uintptr_t words[] = {%s};", argumentWords(call))
	t.line("  ryk_enter(__func__);")
	if makesRequest(call) {
		t.line("  ryk_note_call_site(&this_call);")
	}
	inGo := fmt.Sprintf("(%s)ryk_call_go(%d, words)", cResultType(call), exportIndex(call))
	if slices.Contains(forwardedCalls, call.Name) {
		inGo = fmt.Sprintf("ryk_forwarding.on && ryk_forward_%s(words) ? RYK_SUCCESS : %s", call.Name, inGo)
	}
	t.line("  %s = %s;", cResult(call, "returned"), inGo)
	if call.Result == nil {
		t.line("  return ryk_leave(returned);\n}")
	} else {
		t.line("  ryk_leave(RYK_SUCCESS);\n  return returned;\n}")
	}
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

// makesRequest picks the calls whose line is reported if the program forgets their request.
func makesRequest(call spec.Call) bool {
	request, found := call.Param("request")
	return found && strings.Contains(request.Kind.F08, "intent(out)")
}
