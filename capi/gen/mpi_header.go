package main

import (
	"iter"
	"regexp"
	"slices"

	"rankyoke/capi/spec"
)

var ownName = regexp.MustCompile(`\b(ryk|RYK)_\w+`)

// standard renames every type and constant in a piece of source.
func standard(text string) string { return ownName.ReplaceAllStringFunc(text, spec.StandardName) }

// keywords are the arguments that the standard names otherwise than we do.
var keywords = []string{"requests", "statuses", "indices"}

// standardCalls visits the calls that have standard names, under those names.
func standardCalls(wanted func(spec.Call) bool) iter.Seq2[string, spec.Call] {
	return func(yield func(string, spec.Call) bool) {
		for section, call := range spec.Calls() {
			if section.Prefix == spec.Own || !wanted(call) {
				continue
			}
			call.Params = slices.Clone(call.Params)
			for i, param := range call.Params {
				if slices.Contains(keywords, param.Name) {
					call.Params[i].Name = "array_of_" + param.Name
				}
			}
			if !yield(section.Prefix.Name(call.Name), call) {
				return
			}
		}
	}
}

func emitMPIHeader(t *text) {
	t.line("/* %s */\n/* MPI's standard names for Rankyoke. Values and the status layout are those of the MPI 5.0 standard ABI. */", notice)
	t.line("#ifndef MPI_INCLUDED\n#define MPI_INCLUDED\n\n#include <stddef.h>\n#include <stdint.h>\n")
	t.line("#define RANKYOKE_MPI 1\n#define MPI_VERSION %d\n#define MPI_SUBVERSION %d\n", spec.Version, spec.Subversion)
	t.line("#ifdef __cplusplus\nextern \"C\" {\n#endif\n")
	emitCTypes(t, standard)
	t.template("mpi_types.h")
	emitCallbackTypes(t, standard)
	t.line("typedef MPI_Comm_errhandler_function MPI_Comm_errhandler_fn, MPI_Handler_function;")
	for _, object := range []string{"File", "Win", "Session"} {
		t.line("typedef MPI_%s_errhandler_function MPI_%[1]s_errhandler_fn;", object)
	}
	emitTypeChecks(t)
	emitCDefines(t, slices.Concat(spec.Groups, spec.Unserved), standard)
	t.line("")
	for name, call := range standardCalls(spec.Call.FromC) {
		t.line("%s;\n%s;", standard(prototype(name, call)), standard(prototype("P"+name, call)))
		emitCheckedCall(t, name, call)
	}
	t.template("mpi_absent.h")
	t.line("\n#ifdef __cplusplus\n}\n#endif\n\n#endif")
}

func emitExtensionHeader(t *text) {
	t.line("/* %s */\n/* The MPIX_ calls are declared in mpi.h. */", notice)
	t.line("#ifndef RANKYOKE_MPI_EXT_H\n#define RANKYOKE_MPI_EXT_H\n\n#include \"mpi.h\"\n\n#define MPIX_CUDA_AWARE_SUPPORT 1\n\n#endif")
}

// emitStandardNames writes each PMPI_ function as a jump, and MPI_ as a weak name for it that a profiler can replace.
func emitStandardNames(t *text) {
	t.line("// %s\n\n#include \"names.h\"", notice)
	for name, call := range standardCalls(spec.Call.FromC) {
		passed := join(call.Params, func(p spec.Param) string {
			if p.Kind.Passing == spec.AsStatus || p.Kind.Passing == spec.AsFunction {
				return "(void *)" + p.Name
			}
			return p.Name
		})
		t.line("\n%s {\n  return %s(%s);\n}\nWEAK_NAME(%s, P%[4]s);", standard(prototype("P"+name, call)), call.Symbol(), passed, name)
	}
	t.line("\n// Reports then speak of MPI_Send and MPI_COMM_WORLD.")
	t.line("__attribute__((constructor)) static void announce(void) { ryk_private_use_standard_names(); }")
}
