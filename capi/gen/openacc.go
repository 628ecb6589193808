package main

import (
	"rankyoke/capi/spec"
)

// The plain OpenACC names are renamings with no symbols of their own, so they cannot displace a real runtime's.

func emitOpenACCHeader(t *text) {
	t.line("/* %s */", notice)
	t.line("/* OpenACC's runtime calls for programs built without an OpenACC compiler.")
	t.line("   With one, this is its own header. */")
	t.line("#ifdef _OPENACC\n#pragma GCC system_header\n#include_next <openacc.h>")
	t.line("#elif !defined RANKYOKE_OPENACC_H\n#define RANKYOKE_OPENACC_H\n\n#include \"../rankyoke.h\"\n")
	for _, name := range openACCNames("_t") {
		t.line("#define %s ryk_%[1]s", name)
	}
	t.line("\n#endif")
}

func emitOpenACCModule(t *text) {
	t.line("! %s\n", notice)
	t.comment(0, "OpenACC's runtime calls for programs built without an OpenACC compiler.")
	t.line("module openacc")
	for _, name := range openACCNames("_kind") {
		t.line("  use rankyoke, only: %s => ryk_%[1]s", name)
	}
	t.line("  implicit none\n  public\nend module openacc")
}

func openACCNames(typeSuffix string) []string {
	var names []string
	for _, enum := range spec.Enums {
		names = append(names, enum.Name+typeSuffix)
		for _, member := range enum.List {
			names = append(names, enum.Prefix+"_"+member.Name)
		}
	}
	for _, section := range spec.Sections {
		if section.Owner == spec.Devices {
			for _, call := range section.Calls {
				names = append(names, call.Name)
			}
		}
	}
	return names
}
