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

// emitExports writes the Go side of each crossing: the checks that the table implies, the method, the error handler.
func emitExports(t *text) {
	var body text
	imports := []string{"rankyoke/core/base/abi", "rankyoke/core/mpi", "rankyoke/core/mpi/mpiio", "rankyoke/core/trace"}
	for section, call := range spec.Calls() {
		if section.Owner != spec.Front && call.Small == nil {
			emitExport(&body, section.Owner, call)
			imports = append(imports, section.Imports...)
		}
	}
	slices.Sort(imports)

	t.line("// %s\n\npackage main\n\n// #include <stdint.h>\nimport \"C\"\n", notice)
	t.line("import (")
	for _, imported := range slices.Compact(imports) {
		if strings.Contains(body.String(), path.Base(imported)+".") {
			t.line("%q", imported)
		}
	}
	t.line(")\n%s", body.String())
}

func emitExport(t *text, owner spec.Owner, call spec.Call) {
	params := slices.DeleteFunc(slices.Clone(call.Params), func(p spec.Param) bool { return p.Kind.Go == "" })
	formals := join(params, func(p spec.Param) string { return p.Name + "_ C." + crossingType(p.Kind) })
	if asksForm(call) {
		formals += ", large C.int"
	}
	result := "C." + crossingType(call.Result)

	t.line("\n//export %s", exportName(call))
	t.line("func %s(%s) %s {", exportName(call), formals, result)
	t.line("const call = %q", "ryk_"+call.Name)
	if owner.Locked() {
		t.line("defer library.Leave(call)\nlibrary.Enter()")
	} else {
		t.line("defer library.Recover(call)")
	}
	if category := call.Traced(); category != "" {
		t.line("if library.Tracing() {\ndefer library.TraceCall(call, trace.%s).End()\n}", category)
	}
	for _, param := range params {
		if param.Kind.Required {
			isNull := fmt.Sprintf("mpi.NullArgument(%q)", param.Name)
			t.line("if %s_ == 0 {\nreturn C.int(%s)\n}", param.Name, handled(owner, params, isNull))
		}
	}
	method := string(owner) + "." + goCall(call, params)
	if call.Result == nil {
		t.line("return C.int(%s)\n}", handled(owner, params, method))
	} else {
		t.line("result, err := %s\n%s\nreturn %s(result)\n}", method, handled(owner, params, "err"), result)
	}
}

// handled is the expression that gives an error to its handler, and yields its code.
func handled(owner spec.Owner, params []spec.Param, err string) string {
	method := "HandleUnlocked"
	if owner.Locked() {
		method = "Handle"
	}
	return fmt.Sprintf("library.%s(call, %s, %s)", method, subject(owner, params), err)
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
	for _, param := range params {
		kind, found := subjects[param.Kind.Go]
		if found && (owner != spec.Files || kind == "mpi.OfFile") {
			return fmt.Sprintf("%s, uintptr(%s_)", kind, param.Name)
		}
	}
	if owner == spec.Files {
		return "mpi.OfFile, 0"
	}
	return "mpi.OfComm, 0"
}

// goCall is the call of the method, with each $name replaced by an argument of its Go type.
func goCall(call spec.Call, params []spec.Param) string {
	converted := func(p spec.Param) string { return p.Kind.Go + "(" + p.Name + "_)" }
	byDefault := spec.Camel(strings.TrimPrefix(call.Name, "acc_")) + "($*)"
	return os.Expand(cmp.Or(call.Go, byDefault), func(name string) string {
		switch name {
		case "*":
			return join(params, converted)
		case "large":
			return "large != 0"
		}
		param, found := call.Param(name)
		if !found {
			panic(fmt.Sprintf("the row %s has no parameter %s", call.Name, name))
		}
		return converted(param)
	})
}
