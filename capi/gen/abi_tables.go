package main

import (
	"maps"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

func init() { outputs["core/base/mpiabi/tables_gen.go"] = formatted(emitABITables) }

// emitABITables writes each ABI's description in the form that the library reads at run time.
func emitABITables(t *text) {
	ours := spec.StandardABI()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(ours.Integers)), func(name string) bool {
		return strings.HasPrefix(name, "T_")
	})
	t.line("// %s\n\npackage mpiabi\n", notice)
	t.line("// Constants holds an ABI's value for each integer constant, or Absent.\ntype Constants struct {")
	for _, name := range names {
		t.line("%s int", spec.Camel(name))
	}
	t.line("}\n")

	variables := map[string]string{"mpich": "MPICH", "openmpi": "OpenMPI", "standard": "Standard"}
	for _, a := range spec.ABIs() {
		inPlace, _ := a.Pointer("IN_PLACE")
		t.line("// %s describes %s.\nvar %[1]s = &ABI{", variables[a.Key], a.Title)
		t.line("Key: %q,\nTitle: %q,", a.Key, a.Title)
		t.line("Sonames: %#v,\nFortranSonames: %#v,\nCXXSonames: %#v,", a.Sonames, a.FortranSonames, a.CXXSonames)
		t.line("IntHandles: %t,\nInPlace: %d,", a.HandleIsInt("comm"), inPlace.Value)
		t.line("Status: %s,", strings.TrimPrefix(goLiteral(a.Status), "spec."))
		emitABIConstants(t, a, names)
		emitABIObjects(t, a, ours)
		emitABIClasses(t, a, ours)
		t.line("}\n")
	}
}

func goLiteral(value any) string {
	var t text
	t.line("%#v", value)
	return strings.TrimSpace(t.String())
}

func emitABIConstants(t *text, a *spec.ABI, names []string) {
	t.line("Constants: Constants{")
	for _, name := range names {
		if value, found := a.Integers[name]; found {
			t.line("%s: %d,", spec.Camel(name), value)
		} else {
			t.line("%s: Absent,", spec.Camel(name))
		}
	}
	t.line("},")
}

func emitABIObjects(t *text, a, ours *spec.ABI) {
	t.line("Objects: []Object{")
	for _, kind := range ours.ObjectKinds() {
		for _, own := range ours.Objects[kind] {
			theirs, _, found := a.Object(own.Name)
			switch {
			case !found:
				continue
			case theirs.Symbol != "":
				t.line("{Ours: %#x, Symbol: %q},", own.Value, theirs.Symbol)
			default:
				t.line("{Ours: %#x, Value: %#x}, // %s", own.Value, theirs.Value, own.Name)
			}
		}
	}
	t.line("},")
}

func emitABIClasses(t *text, a, ours *spec.ABI) {
	t.line("Classes: []Class{")
	for _, name := range slices.Sorted(maps.Keys(ours.ErrorClasses)) {
		if value, found := a.ErrorClasses[name]; found {
			t.line("{Ours: %d, Value: %d}, // %s", ours.ErrorClasses[name], value, name)
		}
	}
	t.line("},")
}
