package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// This file writes what differs between the layers: each ABI's constants, handles and data symbols.

// convertedABIs are those whose values differ from ours. The layer for the standard ABI converts nothing.
var convertedABIs = []*spec.ABI{spec.MPICH, spec.OpenMPI}

func init() {
	outputs["capi/layers/calls_gen.c"] = emitLayerCalls
	outputs["capi/layers/fortran_gen.c"] = emitLayerEntries
	outputs["capi/layers/mpich/f08_gen.c"] = emitMPICHEntries
	for _, a := range convertedABIs {
		folder := "capi/layers/" + a.Key + "/"
		outputs[folder+"abi_gen.h"] = func(t *text) { emitLayerHeader(t, a) }
		outputs[folder+"tables_gen.c"] = func(t *text) { emitLayerTables(t, a) }
		outputs[folder+"symbols_gen.c"] = func(t *text) { emitLayerSymbols(t, a) }
		outputs[folder+"fortran_symbols_gen.c"] = func(t *text) { emitFortranSymbols(t, a) }
	}
	outputs["capi/layers/standard/symbols_gen.c"] = emitStandardSymbols
	outputs["capi/layers/sonames_gen.cmake"] = emitSonames
}

// layerKinds are the kinds of handle that other MPIs have too.
func layerKinds() []string {
	return slices.DeleteFunc(slices.Clone(spec.Handles), func(kind string) bool { return kind == "token" })
}

// layerIntegers and layerPointers are the constants that the C of the layers names.
var (
	layerIntegers = []string{"ANY_SOURCE", "PROC_NULL", "ANY_TAG", "DISPLACEMENT_CURRENT", "DISTRIBUTE_DFLT_DARG"}
	layerPointers = []string{
		"BOTTOM", "IN_PLACE", "BUFFER_AUTOMATIC", "UNWEIGHTED", "WEIGHTS_EMPTY", "STATUS_IGNORE", "STATUSES_IGNORE",
		"ERRCODES_IGNORE", "T_PVAR_ALL_HANDLES",
	}
)

func emitLayerHeader(t *text, a *spec.ABI) {
	t.line("// %s\n#pragma once\n", notice)
	kinds := layerKinds()
	t.line("enum kind { %s_kind = 1, %s_kind, kind_end };\n", kinds[0], strings.Join(kinds[1:], "_kind, "))

	s := a.Status
	t.line("enum {\n  status_words = %d,", s.Words)
	t.line("  source_word = %d,\n  tag_word = %d,\n  error_word = %d,", s.Source, s.Tag, s.Error)
	t.line("  low_count_word = %d,\n  high_count_word = %d,", s.CountLow, s.CountHigh)
	t.line("  high_count_shift = %d,\n  cancelled_word = %d,\n};\n", s.CountShift, s.Cancelled)

	for _, name := range slices.Sorted(maps.Keys(a.Integers)) {
		if strings.HasPrefix(name, "MAX_") || slices.Contains(layerIntegers, name) {
			t.line("#define THEIR_%s (%d)", name, a.Integers[name])
		}
	}
	t.line("#define THEIR_ERR_LASTCODE %d", a.ErrorClasses["ERR_LASTCODE"])
	for _, name := range layerPointers {
		// A program reads an indirect one from a variable of the layer's, which holds our value.
		if pointer, found := a.Pointer(name); found && !pointer.Indirect {
			t.line("#define THEIR_%s ((void *)%d)", name, pointer.Value)
		} else {
			t.line("#define THEIR_%s ((void *)RYK_%[1]s)", name)
		}
	}

	t.line("\n#pragma GCC visibility push(hidden)")
	for _, f := range families {
		t.line("extern const struct family %s_family;", f.name)
		if f.through != "" {
			t.line("int our_%s(int theirs);\nint their_%[1]s(int ours);", f.name)
		}
	}
	t.line("#pragma GCC visibility pop")
}

func emitLayerTables(t *text, a *spec.ABI) {
	t.line("// %s\n\n#include \"../layer.h\"\n", notice)
	for _, symbol := range objectSymbols(a) {
		t.line("extern EXPORTED char %s[];", symbol.name)
	}
	t.line("\nconst struct object objects[] = {")
	ours := spec.StandardABI()
	for _, kind := range layerKinds() {
		for _, own := range ours.Objects[kind] {
			if theirs, _, found := a.Object(own.Name); found {
				emitObject(t, kind, own, theirs)
			}
		}
	}
	for _, theirs := range vendorTypes[a] {
		own, _, _ := ours.Object(theirs.Name)
		emitObject(t, "datatype", own, theirs)
	}
	t.line("};\nconst int object_count = COUNT(objects);")
	for _, f := range families {
		f.emit(t, a)
	}
}

// vendorTypes are the half-precision types that each vendor adds, such as MPIX_C_FLOAT16, under our names for them.
// Open MPI's have no name in Fortran, so any free number serves there.
var vendorTypes = map[*spec.ABI][]spec.Object{
	spec.MPICH: {{Name: "REAL2", Value: 0x4c000246}},
	spec.OpenMPI: {
		{Name: "REAL2", Symbol: "ompi_mpi_short_float", Fortran: 100},
		{Name: "COMPLEX4", Symbol: "ompi_mpi_cxx_sfltcplex", Fortran: 101},
		{Name: "COMPLEX4", Symbol: "ompi_mpi_c_short_float_complex", Fortran: 102},
	},
}

func emitObject(t *text, kind string, own, theirs spec.Object) {
	value := fmt.Sprintf("%#x", theirs.Value)
	if theirs.Symbol != "" {
		value = "(intptr_t)" + theirs.Symbol
	}
	t.line("    {.kind = %s_kind, .ours = %#x, .fortran = %d, .theirs = %s}, // %s",
		kind, own.Value, theirs.FortranValue(), value, own.Name)
}

// dataSymbol is a variable that a program may copy into itself, so its size is part of the ABI.
type dataSymbol struct {
	name  string
	bytes int
}

func objectSymbols(a *spec.ABI) []dataSymbol {
	var symbols []dataSymbol
	for _, kind := range a.ObjectKinds() {
		objects := a.Objects[kind]
		if kind == "datatype" {
			objects = slices.Concat(objects, vendorTypes[a])
		}
		for _, object := range objects {
			symbol := dataSymbol{name: object.Symbol, bytes: a.ObjectBytes[kind]}
			if symbol.name != "" && !slices.Contains(symbols, symbol) {
				symbols = append(symbols, symbol)
			}
		}
	}
	return symbols
}

func emitDataSymbols(t *text, symbols []dataSymbol) {
	for _, symbol := range symbols {
		t.line("EXPORTED _Alignas(16) char %s[%d];", symbol.name, symbol.bytes)
	}
}

// emitLayerSymbols writes the variables of an ABI's C library, and the functions that fail.
func emitLayerSymbols(t *text, a *spec.ABI) {
	t.line("// %s\n\n#include \"../layer.h\"\n#include \"../refusal.h\"\n", notice)
	emitDataSymbols(t, objectSymbols(a))
	emitDataSymbols(t, sentinelSymbols(a))
	for _, pointer := range a.Pointers {
		if pointer.Indirect {
			t.line("EXPORTED void *%s = THEIR_%s;", pointer.Symbol, pointer.Name)
		}
	}
	emitRefusals(t, a)
}

func emitStandardSymbols(t *text) {
	t.line("// %s\n\n#include \"../refusal.h\"\n\nstatic int their_code(int ours) { return ours; }", notice)
	emitRefusals(t, spec.StandardABI())
}

// refusedCalls are the functions of an ABI's real libraries that the table lacks, by their key in the list.
func refusedCalls(key string) []string {
	served := maps.Collect(standardCalls(spec.Call.FromC))
	var refused []string
	for line := range strings.Lines(readTemplate("layer_refused.txt")) {
		keys, names, _ := strings.Cut(line, ":")
		if strings.HasPrefix(line, "#") || !strings.Contains(keys, key) {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			if _, found := served[name]; !found {
				refused = append(refused, name)
			}
		}
	}
	return refused
}

func emitRefusals(t *text, a *spec.ABI) {
	t.line("")
	for _, name := range refusedCalls(a.Key) {
		t.line("REFUSED(%s)", name)
	}
}

func emitSonames(t *text) {
	t.line("# %s", notice)
	for _, a := range spec.ABIs() {
		t.line("set(%s_sonames %s)", a.Key, strings.Join(a.Sonames, " "))
		t.line("set(%s_fortran_sonames %s)", a.Key, strings.Join(a.FortranSonames, " "))
	}
}
