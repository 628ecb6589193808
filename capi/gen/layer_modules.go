package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// This file writes the symbols of an ABI's Fortran library that are no calls: the sentinels, and what gfortran makes
// of the constants, operators and types of its modules.

// moduleSymbols gives the names that an ABI's Fortran modules have. In each pattern, %s is what its comment says.
type moduleSymbols struct {
	// constants have a predefined handle's name, in lower case.
	constants []string
	// unusable are the handles that the modules name and that no call of theirs takes.
	unusable []spec.Object
	// equal and unequal have a kind of handle.
	equal, unequal []string
	// types are the modules that define the handles' types, and pointerTypes that which got type(c_ptr)'s tables.
	types        []string
	pointerTypes string
	// sizes gives the result of each procedure of MPI_Sizeof.
	sizes map[string]int
}

var modulesOf = map[*spec.ABI]moduleSymbols{
	spec.MPICH: {
		constants: []string{"__mpi_f08_compile_constants_MOD_mpi_%s"},
		equal: []string{
			"__mpi_f08_types_MOD_mpi_%s_eq", "__mpi_f08_types_MOD_mpi_%s_f08_eq_f",
			"__mpi_f08_types_MOD_mpi_%s_f_eq_f08", "__mpi_constants_MOD_%seq",
		},
		unequal: []string{
			"__mpi_f08_types_MOD_mpi_%s_neq", "__mpi_f08_types_MOD_mpi_%s_f08_neq_f",
			"__mpi_f08_types_MOD_mpi_%s_f_neq_f08", "__mpi_constants_MOD_%sneq",
		},
		types:        []string{"mpi_f08_types", "mpi_constants"},
		pointerTypes: "mpi_c_interface_types",
		sizes:        mpichSizes(),
	},
	spec.OpenMPI: {
		constants:    []string{"__mpi_f08_types_MOD_mpi_%s", "ompi_f08_mpi_%s"},
		unusable:     []spec.Object{{Name: "INTEGER16", Value: 12}, {Name: "REAL2", Value: 28}, {Name: "COMPLEX4"}},
		equal:        []string{"__mpi_f08_types_MOD_ompi_%s_op_eq", "__mpi_types_MOD_ompi_%s_op_eq"},
		unequal:      []string{"__mpi_f08_types_MOD_ompi_%s_op_ne", "__mpi_types_MOD_ompi_%s_op_ne"},
		types:        []string{"mpi_f08_types", "mpi_types"},
		pointerTypes: "mpi_f08_types",
		sizes:        openMPISizes(),
	},
}

// numberSizes are in bytes. A complex type is named for the bits of one part.
var numberSizes = map[string]int{
	"int8": 1, "int16": 2, "int32": 4, "int64": 8, "real32": 4, "real64": 8, "real128": 16,
	"complex32": 8, "complex64": 16, "complex128": 32,
}

func mpichSizes() map[string]int {
	sizes := map[string]int{"__mpi_f08_types_MOD_mpi_sizeof_logical": 4}
	for number, bytes := range numberSizes {
		sizes["__mpi_f08_types_MOD_mpi_sizeof_x"+number] = bytes
	}
	kindsOfSize := map[int]string{1: "ch ch1 i1", 2: "i2", 4: "i i4 l l4 r r4", 8: "cx cx8 d i8 r8", 16: "cx16"}
	for bytes, kinds := range kindsOfSize {
		for kind := range strings.FieldsSeq(kinds) {
			sizes["__mpi_sizeofs_MOD_mpi_sizeof_"+kind] = bytes
			sizes["__mpi_sizeofs_MOD_mpi_sizeof_"+kind+"v"] = bytes
		}
	}
	return sizes
}

func openMPISizes() map[string]int {
	const mostDimensions = 15
	types := maps.Clone(numberSizes)
	types["character"] = 1
	types["logical"] = 4
	sizes := map[string]int{}
	for name, bytes := range types {
		for _, prefix := range []string{"mpi_sizeof_", "pmpi_sizeof_"} {
			sizes[prefix+name+"_scalar_"] = bytes
			for rank := 1; rank <= mostDimensions; rank++ {
				sizes[fmt.Sprintf("%s%s_r%d_", prefix, name, rank)] = bytes
			}
		}
	}
	return sizes
}

func emitFortranSymbols(t *text, a *spec.ABI) {
	t.line("// %s\n\n#include <string.h>\n\n#include \"../fortran.h\"\n", notice)
	emitDataSymbols(t, sentinelSymbols(a))
	emitSentinelTests(t, a)
	modules := modulesOf[a]
	modules.emitConstants(t, a)
	modules.emitOperators(t)
	modules.emitTypes(t, a)
	modules.emitSizes(t)
	emitFortranRefusals(t, a)
}

func sentinelSymbols(a *spec.ABI) []dataSymbol {
	var symbols []dataSymbol
	for _, sentinel := range a.Sentinels {
		symbol := dataSymbol{name: sentinel.Symbol, bytes: sentinel.Bytes}
		if !slices.Contains(symbols, symbol) {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

// sentinelAddresses gives a sentinel's address in mpif.h first, and in mpi_f08 last.
func sentinelAddresses(a *spec.ABI, name string) []string {
	var addresses []string
	for _, sentinel := range a.Sentinels {
		if sentinel.Name == name {
			addresses = append(addresses, fmt.Sprintf("%s + %d", sentinel.Symbol, sentinel.Offset))
		}
	}
	return addresses
}

// emitSentinelTests writes the functions that capi/standard/fortran.h declares. Here they give their C constants.
func emitSentinelTests(t *text, a *spec.ABI) {
	for _, test := range []struct{ function, sentinels string }{
		{function: "buffer", sentinels: "IN_PLACE BOTTOM BUFFER_AUTOMATIC"},
		{function: "status", sentinels: "STATUS_IGNORE STATUSES_IGNORE"},
		{function: "weights", sentinels: "UNWEIGHTED WEIGHTS_EMPTY"},
		{function: "codes", sentinels: "ERRCODES_IGNORE"},
	} {
		t.line("\nvoid *ryk_f_%s_of(void *address) {", test.function)
		for name := range strings.FieldsSeq(test.sentinels) {
			for _, address := range sentinelAddresses(a, name) {
				t.line("  if (address == %s) return THEIR_%s;", address, name)
			}
		}
		t.line("  return address;\n}")
	}

	// Our own mpi.h declares these as hidden.
	t.line("")
	var assignments []string
	for _, name := range []string{"STATUS_IGNORE", "STATUSES_IGNORE"} {
		addresses := sentinelAddresses(a, name)
		t.line("extern EXPORTED void *F_%s __asm__(\"MPI_F_%[1]s\"), *F08_%[1]s __asm__(\"MPI_F08_%[1]s\");", name)
		assignments = append(assignments,
			fmt.Sprintf("F_%s = %s;", name, addresses[0]),
			fmt.Sprintf("F08_%s = %s;", name, addresses[len(addresses)-1]))
	}
	t.line("__attribute__((constructor)) static void tell_c_library(void) {")
	t.lines("  ", assignments...)
	t.line("}\n")
}

func (m moduleSymbols) emitConstants(t *text, a *spec.ABI) {
	objects := slices.Clone(m.unusable)
	for _, kind := range a.ObjectKinds() {
		objects = append(objects, a.Objects[kind]...)
	}
	for _, object := range objects {
		for _, pattern := range m.constants {
			symbol := fmt.Sprintf(pattern, strings.ToLower(object.Name))
			if strings.HasPrefix(symbol, "ompi_") {
				symbol = strings.TrimSuffix(symbol, "_t")
			}
			t.line("EXPORTED int %s = %d;", symbol, object.FortranValue())
		}
	}
}

func (m moduleSymbols) emitOperators(t *text) {
	t.line("\nstatic __attribute__((used)) int are_equal(const int *a, const int *b) { return *a == *b; }")
	t.line("static __attribute__((used)) int are_unequal(const int *a, const int *b) { return *a != *b; }")
	for _, kind := range layerKinds() {
		for _, pattern := range m.equal {
			t.line("ALIAS(%s, are_equal);", fmt.Sprintf(pattern, kind))
		}
		for _, pattern := range m.unequal {
			t.line("ALIAS(%s, are_unequal);", fmt.Sprintf(pattern, kind))
		}
	}
}

func (m moduleSymbols) emitTypes(t *text, a *spec.ABI) {
	for _, module := range m.types {
		for _, kind := range layerKinds() {
			emitDerivedType(t, module, module+"_Mpi_"+kind, 4)
		}
		emitDerivedType(t, module, module+"_Mpi_status", 4*a.Status.Words)
	}
	emitDerivedType(t, m.pointerTypes, "__iso_c_binding_C_ptr", 8)
	emitDerivedType(t, m.pointerTypes, "__iso_c_binding_C_funptr", 8)
}

// emitDerivedType writes what a program refers to when it gives such a value to a polymorphic variable.
func emitDerivedType(t *text, module, name string, bytes int) {
	symbol := func(part string) string { return "__" + module + "_MOD___" + part + "_" + name }
	t.line("\nEXPORTED _Alignas(8) char %s[%d];", symbol("def_init"), bytes)
	t.line("EXPORTED void %s(const void *from, void *to) { memcpy(to, from, %d); }", symbol("copy"), bytes)
	t.line("EXPORTED struct vtable %s = {\n    .hash = %d, .size = %d, .initial_value = %s, .copy = %s};",
		symbol("vtab"), typeHash(name), bytes, symbol("def_init"), symbol("copy"))
}

// typeHash is the number by which gfortran tells derived types apart: the sdbm hash of the name, in eight digits.
func typeHash(name string) uint32 {
	var hash uint32
	for _, letter := range name {
		hash = hash*65599 + uint32(letter)
	}
	return hash % 100_000_000
}

func (m moduleSymbols) emitSizes(t *text) {
	for _, bytes := range slices.Compact(slices.Sorted(maps.Values(m.sizes))) {
		t.line("\nstatic __attribute__((used)) void size_is_%d(void *x, int *size, int *ierror) {", bytes)
		t.line("  (void)x;\n  *size = %d;\n  answer(ierror, RYK_SUCCESS);\n}", bytes)
	}
	for _, name := range slices.Sorted(maps.Keys(m.sizes)) {
		t.line("ALIAS(%s, size_is_%d);", name, m.sizes[name])
	}
}
