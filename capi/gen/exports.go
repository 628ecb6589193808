package main

import (
	"cmp"
	"fmt"
	"go/format"
	"os"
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
	t.line("import (\n\"rankyoke/core/base/abi\"\n\"rankyoke/core/mpi\"\n\"rankyoke/core/mpi/mpiio\"\n\"rankyoke/core/trace\"\n)")
	for section, call := range spec.Calls() {
		if section.Owner != spec.Front {
			emitExport(t, section.Owner, call)
		}
	}
}

func emitExport(t *text, owner spec.Owner, call spec.Call) {
	params := slices.DeleteFunc(slices.Clone(call.Params), func(p spec.Param) bool { return p.Kind.Go == "" })
	locked, handler := owner.Locked(), "HandleUnlocked"
	if locked {
		handler = "Handle"
	}
	handle := func(err string) string {
		return fmt.Sprintf("library.%s(call, %s, %s)", handler, subject(owner, params), err)
	}
	result := "C." + crossingType(call.Result)

	t.line("\n//export %s", exportName(call))
	t.line("func %s(%s) %s {", exportName(call), join(params, func(p spec.Param) string { return p.Name + "_ C." + crossingType(p.Kind) }), result)
	t.line("const call = %q", "ryk_"+call.Name)
	if locked {
		t.line("defer library.Leave(call)\nlibrary.Enter()")
	} else {
		t.line("defer library.Recover(call)")
	}
	if kind := call.Traced(); kind != "" {
		t.line("if library.Tracing() {\ndefer library.TraceCall(call, trace.%s).End()\n}", kind)
	}
	for _, param := range params {
		if param.Kind.Required {
			t.line("if %s_ == 0 {\nreturn C.int(%s)\n}", param.Name, handle(fmt.Sprintf("mpi.NullArgument(%q)", param.Name)))
		}
	}
	method := string(owner) + "." + goCall(call, params)
	if call.Result == nil {
		t.line("return C.int(%s)\n}", handle(method))
	} else {
		t.line("result, err := %s\n%s\nreturn %s(result)\n}", method, handle("err"), result)
	}
}

// subject is the object whose handler gets the call's errors.
func subject(owner spec.Owner, params []spec.Param) string {
	kind, goType := "mpi.OfComm", "abi.Comm"
	if owner == spec.Files {
		kind, goType = "mpi.OfFile", "abi.File"
	}
	if i := slices.IndexFunc(params, func(p spec.Param) bool { return p.Kind.Go == goType }); i >= 0 {
		return fmt.Sprintf("%s, uintptr(%s_)", kind, params[i].Name)
	}
	return kind + ", 0"
}

func goCall(call spec.Call, params []spec.Param) string {
	return os.Expand(cmp.Or(call.Go, spec.Camel(strings.TrimPrefix(call.Name, "acc_"))+"($*)"), func(name string) string {
		return join(params, func(p spec.Param) string {
			if name != "*" && name != p.Name {
				return ""
			}
			return p.Kind.Go + "(" + p.Name + "_)"
		})
	})
}
