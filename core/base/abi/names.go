package abi

import (
	"strings"
	"sync"

	"rankyoke/core/base/lazy"
)

// StandardCalls lists the MPI_ and MPIX_ calls that the library has.
func StandardCalls() []string { return strings.Fields(standardCalls) }

// standardNames gives MPI's name for each of ours that has one.
var standardNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, call := range StandardCalls() {
		_, stem, _ := strings.Cut(call, "_")
		names["ryk_"+strings.ToLower(stem)] = call
	}
	for constant := range strings.FieldsSeq(standardConstants) {
		names["RYK"+strings.TrimPrefix(constant, "MPI")] = constant
	}
	return names
})

// A token is a quoted string, or a word together with any path or file name that it is part of.
var token = lazy.Regexp(`"(\\.|[^"\\\n])*"|/?\w+([./-]+\w+)*/?`)

// InStandardNames rewrites a message for a program that knows us as MPI. Names that MPI does not have are kept.
// So is the user's own text, which a message must quote with %q unless it is a path or a file name.
func InStandardNames(message string) string {
	return token().ReplaceAllStringFunc(message, func(word string) string {
		if standard, ok := standardNames()[word]; ok {
			return standard
		}
		return word
	})
}
