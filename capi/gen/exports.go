package main

import (
	"fmt"
	"go/format"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

func formatted(emit func(*text)) func(*text) {
	return func(t *text) {
		source, err := format.Source([]byte(render(emit)))
		if err != nil {
			panic(err)
		}
		t.Write(source)
	}
}

// emitExports writes the Go side of each crossing: the checks that the table implies, the method, the error handler.
func emitExports(t *text) {
	t.line("// %s\n\npackage main\n\n// #include <stdint.h>\nimport \"C\"\n", notice)
	t.line("import (\n\"rankyoke/core\"\n\"rankyoke/core/abi\"\n)")
	for _, section := range spec.Sections {
		if section.Owner == spec.Front {
			continue
		}
		for _, call := range section.Calls {
			emitExport(t, section.Owner, call)
		}
	}
}

func emitExport(t *text, owner spec.Owner, call spec.Call) {
	params := slices.DeleteFunc(slices.Clone(call.Params), func(p spec.Param) bool { return p.Kind.Go == "" })
	comm := "abi.CommNull"
	if slices.ContainsFunc(params, func(p spec.Param) bool { return p.Kind.Go == "abi.Comm" }) {
		comm = "abi.Comm(comm_)"
	}
	handle := func(err string) string { return fmt.Sprintf("process.Handle(call, %s, %s)", comm, err) }
	result := "C." + crossingType(call.Result)

	t.line("\n//export rykgo_%s", call.Name)
	t.line("func rykgo_%s(%s) %s {", call.Name, join(params, func(p spec.Param) string { return p.Name + "_ C." + crossingType(p.Kind) }), result)
	t.line("const call = %q\ndefer process.Recover(call)", "ryk_"+call.Name)
	if owner == spec.Messages {
		t.line("process.MustBeRunning()")
	}
	for _, param := range params {
		if param.Kind.Required {
			t.line("if %s_ == 0 {\nreturn C.int(%s)\n}", param.Name, handle(fmt.Sprintf("core.NullArgument(%q)", param.Name)))
		}
	}
	method := fmt.Sprintf("%s.%s(%s)", owner, spec.Camel(strings.TrimPrefix(call.Name, "acc_")),
		join(params, func(p spec.Param) string { return p.Kind.Go + "(" + p.Name + "_)" }))
	if call.Result == nil {
		t.line("return C.int(%s)\n}", handle(method))
	} else {
		t.line("result, err := %s\n%s\nreturn %s(result)\n}", method, handle("err"), result)
	}
}
