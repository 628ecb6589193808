package main

import (
	"strings"

	"rankyoke/capi/spec"
)

// emitOracleHeader lets the tests and the benchmark build one source against a real MPI.
func emitOracleHeader(t *text) {
	t.line("/* %s */\n/* Stands in for rankyoke.h, to build a test program with a real MPI. */", notice)
	t.line("#pragma once\n#include <mpi.h>\n\n#define ORACLE 1")
	rename := func(name string) { t.line("#define ryk_%s MPI_%s%s", name, strings.ToUpper(name[:1]), name[1:]) }
	for _, name := range append([]string{"status"}, spec.Handles...) {
		rename(name)
	}
	for _, section := range spec.Sections {
		for _, call := range section.Calls {
			if section.Owner != spec.Devices && section.Title != "Binding" {
				rename(call.Name)
			}
		}
	}
	names := []string{"SOURCE", "TAG", "ERROR", "IN_PLACE", "STATUS_IGNORE", "STATUSES_IGNORE"}
	for _, group := range spec.Groups {
		for _, constant := range group.List {
			names = append(names, constant.Name)
		}
	}
	for _, name := range names {
		t.line("#define RYK_%s MPI_%[1]s", name)
	}
}
