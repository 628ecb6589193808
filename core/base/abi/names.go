package abi

import (
	"regexp"
	"strings"
)

// StandardCalls lists the MPI_ and MPIX_ calls that the library has.
func StandardCalls() []string { return strings.Fields(standardCalls) }

// InStandardNames rewrites a message for a program that knows us as MPI. Names that MPI does not have are kept.
func InStandardNames(message string) string {
	names := map[string]string{}
	for _, call := range StandardCalls() {
		_, stem, _ := strings.Cut(call, "_")
		names["ryk_"+strings.ToLower(stem)] = call
	}
	for constant := range strings.FieldsSeq(standardConstants) {
		names["RYK"+strings.TrimPrefix(constant, "MPI")] = constant
	}
	return regexp.MustCompile(`\b(ryk|RYK)_\w+`).ReplaceAllStringFunc(message, func(name string) string {
		if standard, ok := names[name]; ok {
			return standard
		}
		return name
	})
}
