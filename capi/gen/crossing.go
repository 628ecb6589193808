package main

import (
	"cmp"
	"fmt"
	"strings"

	"rankyoke/capi/spec"
)

// This file says how a call crosses from the C front into its Go export.

// exported is the row whose export serves the call: its own, or for a large-count form that of the ordinary one.
func exported(call spec.Call) spec.Call {
	if call.Small != nil {
		return *call.Small
	}
	return call
}

func exportName(call spec.Call) string {
	return "rykgo" + strings.TrimPrefix(exported(call).Symbol(), "ryk")
}

// crossingType is the C type in which an argument or a result crosses. It is wide enough for the large-count form.
func crossingType(kind *spec.Kind) string {
	if kind != nil && kind.Large != nil {
		return scalarType(kind.Large)
	}
	return scalarType(kind)
}

// scalarType is the C type of a value, or uintptr_t for a handle or a pointer. No kind stands for an error code.
func scalarType(kind *spec.Kind) string {
	if kind == nil {
		return "int"
	}
	return cmp.Or(kind.Scalar, "uintptr_t")
}

// asksForm tells whether the Go method wants to know which of the two forms was called.
func asksForm(call spec.Call) bool { return strings.Contains(call.Go, "$large") }

// goInvocation is the C expression that calls the export with the front's arguments.
func goInvocation(call spec.Call) string {
	var arguments []string
	for _, param := range call.Params {
		switch {
		case param.Kind.Go == "":
			continue
		case param.Kind.Marked:
			arguments = append(arguments, "ryk_mark_wide("+param.Name+")")
		default:
			arguments = append(arguments, "("+crossingType(param.Kind)+")"+param.Name)
		}
	}
	if asksForm(call) && call.IsLargeForm() {
		arguments = append(arguments, "1")
	} else if asksForm(call) {
		arguments = append(arguments, "0")
	}
	return fmt.Sprintf("%s(%s)", exportName(call), strings.Join(arguments, ", "))
}
