package main

import (
	"fmt"
	"strings"

	"rankyoke/capi/spec"
)

// emitABI writes the Go view of the public types and constants.
func emitABI(t *text) {
	t.line("// %s\n\npackage abi\n", notice)
	for _, handle := range spec.Handles {
		t.line("// %s is a ryk_%s.\ntype %[1]s uintptr\n", spec.Camel(handle), handle)
	}
	for _, s := range spec.Structs {
		t.line("// %s is a ryk_%s.\ntype %[1]s struct {", spec.Camel(s.Name), s.Name)
		for _, field := range s.Fields {
			name := strings.TrimPrefix(strings.ToLower(field.Name), "ryk_")
			t.line("%s %s", spec.Camel(name), goField(field))
		}
		t.line("}\n")
	}
	for _, group := range spec.Groups {
		t.line("// %s.\nconst (", group.Title)
		for _, constant := range group.List {
			t.line("%s = %d", goConstant(group, constant), constant.Value)
		}
		t.line(")\n")
	}
	for _, enum := range spec.Enums {
		t.line("// %s is a ryk_%s_t.\ntype %[1]s int32\n", enum.Go, enum.Name)
		t.line("// %s.\nconst (", enum.Title)
		for _, member := range enum.List {
			name := strings.TrimPrefix(enum.Prefix, "acc_") + "_" + member.Name
			t.line("%s %s = %d", spec.Camel(name), enum.Go, member.Value)
		}
		t.line(")\n")
	}
	t.line("// The version of MPI whose calls these are.")
	t.line("const Version, Subversion = %d, %d\n", spec.Version, spec.Subversion)
	emitABITexts(t)
	emitABINames(t)
}

// emitABITexts writes the names of the handles and the texts of the error classes, for reports.
func emitABITexts(t *text) {
	t.line("func predefinedName(handle uintptr) string {\nswitch handle {")
	named := map[int]bool{}
	for _, group := range spec.Groups {
		for _, constant := range group.List {
			if group.Handle != "" && !named[constant.Value] {
				named[constant.Value] = true
				t.line("case %#x:\nreturn %q", constant.Value, "RYK_"+constant.Name)
			}
		}
	}
	t.line("}\nreturn \"\"\n}\n")
	t.line("// ClassText describes an error class, or is empty if there is no such class.")
	t.line("func ClassText(class int) string {\nswitch class {")
	for _, class := range spec.ErrorClasses.List {
		t.line("case %s:\nreturn %q", spec.Camel(class.Name), class.Doc)
	}
	t.line("}\nreturn \"\"\n}")
}

// emitABINames lists the standard names, by which reports are reworded.
func emitABINames(t *text) {
	var calls, others []string
	for name := range standardCalls(spec.Call.FromC) {
		calls = append(calls, name)
	}
	for _, group := range spec.Groups {
		for _, constant := range group.List {
			others = append(others, "MPI_"+constant.Name)
		}
	}
	for _, address := range spec.Addresses {
		others = append(others, "MPI_"+address.Name)
	}
	lines := func(names []string) string { return strings.Join(wrap(strings.Join(names, " "), 120), "\n") }
	t.line("\nconst standardCalls = `%s`\n\nconst standardConstants = `%s`", lines(calls), lines(others))
}

// goConstant is a constant's Go name, followed by its type if it is a handle.
func goConstant(group spec.Constants, constant spec.Constant) string {
	name := spec.Camel(constant.Name)
	switch group.Handle {
	case "":
		return name
	case "datatype":
		name = "Type" + strings.TrimPrefix(name, "Datatype")
	case "op":
		name = "Op" + strings.TrimPrefix(name, "Op")
	}
	return name + " " + spec.Camel(group.Handle)
}

func goField(field spec.Field) string {
	switch {
	case field.Handle != "":
		return spec.Camel(field.Handle)
	case field.Chars > 0:
		return fmt.Sprintf("[%d]byte", field.Chars)
	case field.Ints > 0:
		return fmt.Sprintf("[%d]int32", field.Ints)
	}
	return "int32"
}
