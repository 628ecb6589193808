package main

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"rankyoke/capi/spec"
)

// This file says how a call passes from the C front to its Go export.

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

// hasExport is false for a call that stays in C, or that another row's export serves.
func hasExport(section spec.Section, call spec.Call) bool {
	return section.Owner != spec.Front && call.Small == nil
}

// exportNames lists the table of exports. The front calls each by its index.
var exportNames = sync.OnceValue(func() (names []string) {
	for section, call := range spec.Calls() {
		if hasExport(section, call) {
			names = append(names, exportName(call))
		}
	}
	return names
})

// goParams are those that Go gets. Each is a word of the export's arguments, and the form may follow them.
func goParams(call spec.Call) []spec.Param {
	return slices.DeleteFunc(slices.Clone(call.Params), func(p spec.Param) bool { return p.Kind.Go == "" })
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

// exportIndex is the place of the call's export in the table.
func exportIndex(call spec.Call) int { return slices.Index(exportNames(), exportName(call)) }

// argumentWords lists the C expressions for the export's arguments. It is never empty, as C requires of an array.
func argumentWords(call spec.Call) string {
	var words []string
	for _, param := range goParams(call) {
		if param.Kind.Marked {
			words = append(words, "ryk_mark_wide("+param.Name+")")
		} else {
			words = append(words, "(uintptr_t)"+param.Name)
		}
	}
	if asksForm(call) && call.IsLargeForm() {
		words = append(words, "1")
	} else if asksForm(call) || len(words) == 0 {
		words = append(words, "0")
	}
	return strings.Join(words, ", ")
}
