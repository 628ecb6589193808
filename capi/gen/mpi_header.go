package main

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

var ownName = regexp.MustCompile(`\b(ryk|RYK)_\w+`)

// standard renames every type and constant in a piece of source. The structs behind handles keep their one name.
func standard(source string) string {
	return ownName.ReplaceAllStringFunc(source, func(name string) string {
		if strings.HasPrefix(name, "ryk_opaque_") {
			return name
		}
		return spec.StandardName(name)
	})
}

// arraysOf are the arguments whose names the standard starts with array_of_, and we do not.
var arraysOf = []string{"requests", "statuses", "indices"}

// standardCalls visits the calls that have standard names, under those names.
func standardCalls(wanted func(spec.Call) bool) iter.Seq2[string, spec.Call] {
	return func(yield func(string, spec.Call) bool) {
		for section, call := range spec.Calls() {
			if section.Prefix == spec.Own || !wanted(call) {
				continue
			}
			call.Params = slices.Clone(call.Params)
			for i, param := range call.Params {
				if slices.Contains(arraysOf, param.Name) && call.Body == "" {
					call.Params[i].Name = "array_of_" + param.Name
				}
			}
			if !yield(section.Prefix.Name(call.Name), call) {
				return
			}
		}
	}
}

// emitMPIHeader writes mpi.h.
func emitMPIHeader(t *text) {
	t.line("/* %s */", notice)
	t.line("/* MPI's standard names for Rankyoke. Values and the status layout are those of the MPI 5.0 ABI. */")
	t.line("#ifndef MPI_INCLUDED\n#define MPI_INCLUDED\n\n#include <stddef.h>\n#include <stdint.h>\n")
	t.line("#define RANKYOKE_MPI 1\n#define MPI_VERSION %d\n#define MPI_SUBVERSION %d\n", spec.Version, spec.Subversion)
	t.line(beginExternC)
	emitCTypes(t, standard)
	t.template("mpi_status.h")
	emitDependentTypes(t, standard)
	t.template("mpi_types.h")
	emitTypeChecks(t)
	t.template("mpi_checks.h")
	emitCDefines(t, slices.Concat(spec.Groups, spec.Unserved), standard)
	t.line("")
	for name, call := range standardCalls(spec.Call.FromC) {
		t.line("%s;", standard(prototype(name, call)))
		t.line("%s;", standard(prototype("P"+name, call)))
		emitCheckedCall(t, "RYK_CHECKS_MPI_", name, call)
	}
	t.line(endHeader)
}

func emitExtensionHeader(t *text) {
	t.line("/* %s */\n/* The MPIX_ calls are declared in mpi.h. */", notice)
	t.line("#ifndef RANKYOKE_MPI_EXT_H\n#define RANKYOKE_MPI_EXT_H\n")
	t.line("#include \"mpi.h\"\n\n#define MPIX_CUDA_AWARE_SUPPORT 1\n\n#endif")
}

// emitStandardNames writes each PMPI_ function as a jump, and MPI_ as a weak name for it that a profiler can replace.
func emitStandardNames(t *text) {
	t.line("// %s\n\n#include \"names.h\"", notice)
	for name, call := range standardCalls(spec.Call.FromC) {
		t.line("\n%s {", standard(prototype("P"+name, call)))
		t.line("  return %s(%s);\n}", call.Symbol(), join(call.Params, asOwnType))
		t.line("WEAK_NAME(%s, P%[1]s);", name)
	}
	t.line("\n// Reports then speak of MPI_Send and MPI_COMM_WORLD.")
	t.line("__attribute__((constructor)) static void announce(void) { ryk_private_use_standard_names(); }")
}

// asOwnType casts a status, or a callback that may take one, since the two headers give its fields different names.
func asOwnType(p spec.Param) string {
	if p.Kind.Passing == spec.AsStatus || p.Kind.Passing == spec.AsFunction {
		return "(void *)" + p.Name
	}
	return p.Name
}
