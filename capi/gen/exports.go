package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// emitExports writes the Go side of each call: the checks that the table implies, the method, the error handler.
func emitExports(t *text) {
	var body text
	imports := []string{"rankyoke/core/base/abi", "rankyoke/core/mpi", "rankyoke/core/mpi/mpiio", "rankyoke/core/trace"}
	for section, call := range spec.Calls() {
		if hasExport(section, call) {
			emitExport(&body, section.Owner, call)
			imports = append(imports, section.Imports...)
		}
	}
	slices.Sort(imports)

	t.line("// %s\n\npackage main\n", notice)
	t.line("import (")
	for _, imported := range slices.Compact(imports) {
		if strings.Contains(body.String(), path.Base(imported)+".") {
			t.line("%q", imported)
		}
	}
	t.line(")\n%s", body.String())
	t.line("var exports = [...]export{\n%s,\n}", strings.Join(exportNames(), ",\n"))
}

func emitExport(t *text, owner spec.Owner, call spec.Call) {
	t.line("\nfunc %s(a *arguments) int {", exportName(call))
	t.line("const call = %q", "ryk_"+call.Name)
	if owner.Locked() {
		t.line("library.Enter()")
	}
	if category := call.Traced(); category != "" {
		t.line("if library.Tracing() {\ndefer library.TraceCall(call, trace.%s).End()\n}", category)
	}
	emitHandOver(t, owner, call)
	for i, param := range goParams(call) {
		if param.Kind.Required {
			isNull := fmt.Sprintf("mpi.NullArgument(%q)", param.Name)
			t.line("if %s == 0 {\nreturn %s\n}", word(i), handled(owner, call, isNull))
		}
	}
	method := string(owner) + "." + goCall(call)
	if call.Result == nil {
		t.line("return %s\n}", handled(owner, call, method))
	} else {
		t.line("result, err := %s\n%s\nreturn int(result)\n}", method, handled(owner, call, "err"))
	}
}

// word is the expression for one of the export's arguments.
func word(index int) string { return fmt.Sprintf("a[%d]", index) }

// handled is the expression that ends a call: it gives an error to its handler, and yields its code.
func handled(owner spec.Owner, call spec.Call, err string) string {
	method := "Handle"
	if owner.Locked() {
		method = "Leave"
	}
	return fmt.Sprintf("library.%s(call, %s, %s)", method, subject(owner, goParams(call)), err)
}

// subjects are the objects that have error handlers, by the Go type of their handles.
var subjects = map[string]string{
	"abi.Comm":    "mpi.OfComm",
	"abi.File":    "mpi.OfFile",
	"abi.Win":     "mpi.OfWindow",
	"abi.Session": "mpi.OfSession",
}

// subject is the object whose handler gets the call's errors: the first argument that has a handler.
// The errors of a file call go to a file's handler even before there is a file.
func subject(owner spec.Owner, params []spec.Param) string {
	for i, param := range params {
		kind, found := subjects[param.Kind.Go]
		if found && (owner != spec.Files || kind == "mpi.OfFile") {
			return fmt.Sprintf("%s, uintptr(%s)", kind, word(i))
		}
	}
	if owner == spec.Files {
		return "mpi.OfFile, 0"
	}
	return "mpi.OfComm, 0"
}

// goCall is the call of the method, with each $name replaced by an argument of its Go type.
func goCall(call spec.Call) string {
	params := goParams(call)
	converted := make([]string, len(params))
	for i, param := range params {
		converted[i] = param.Kind.Go + "(" + word(i) + ")"
	}
	byDefault := spec.Camel(strings.TrimPrefix(call.Name, "acc_")) + "($*)"
	return os.Expand(cmp.Or(call.Go, byDefault), func(name string) string {
		switch name {
		case "*":
			return strings.Join(converted, ", ")
		case "large":
			return word(len(params)) + " != 0"
		}
		i := slices.IndexFunc(params, func(p spec.Param) bool { return p.Name == name })
		if i < 0 {
			panic(fmt.Sprintf("the row %s has no parameter %s", call.Name, name))
		}
		return converted[i]
	})
}
