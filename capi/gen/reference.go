package main

import (
	"slices"
	"strings"

	"rankyoke/capi/spec"
	"rankyoke/core/base/config"
)

func emitReference(t *text) {
	t.line("<!-- %s -->", notice)
	t.template("reference.md")
	for _, section := range spec.Sections {
		emitReferenceSection(t, section)
	}
	t.line("\n## Structs")
	for _, s := range spec.Structs {
		t.line("\n### ryk_%s\n\n%s\n\n| Field | Meaning |\n|---|---|", s.Name, s.Doc)
		for _, field := range s.Fields {
			if field.Doc != "" {
				t.line("| `%s` | %s |", cField(field), field.Doc)
			}
		}
	}
	emitReferenceConstants(t)
}

// emitReferenceSection shows a large-count form under the heading of its ordinary one.
func emitReferenceSection(t *text, section spec.Section) {
	t.line("\n## %s", section.Title)
	for _, call := range section.Calls {
		if !call.FromC() {
			continue
		}
		if call.Small == nil {
			t.line("\n### ryk_%s\n\n%s\n", call.Name, callDoc(call))
		}
		t.line("    %s;", prototype(call.Symbol(), call))
		inFortran := func(c spec.Call) bool { return c.Name == call.Name && c.FromFortran() }
		if slices.ContainsFunc(section.Calls, inFortran) {
			form, dummies := fortranForm(call)
			t.line("    %s ryk_%s(%s)", form, call.Name, dummies)
		}
	}
}

func emitReferenceConstants(t *text) {
	t.line("\n## Constants\n\n| Group | Names |\n|---|---|")
	row := func(prefix string, group spec.Constants) {
		var names []string
		for _, constant := range group.List {
			names = append(names, "`"+prefix+constant.Name+"`")
		}
		t.line("| %s | %s |", group.Title, strings.Join(names, " "))
	}
	for _, group := range slices.Concat(spec.Groups, spec.ToolConstants) {
		row("RYK_", group)
	}
	for _, enum := range spec.Enums {
		row("ryk_"+enum.Prefix+"_", enum.Constants)
	}
	addresses := spec.Constants{Title: "Special addresses"}
	for _, address := range spec.Addresses {
		addresses.List = append(addresses.List, spec.Constant{Name: address.Name})
	}
	row("RYK_", addresses)
}

func emitCoverage(t *text) {
	t.line("<!-- %s -->", notice)
	t.template("mpi-calls.md")
	t.line("\n| Group | Calls |\n|---|---|")
	for _, section := range spec.Sections {
		var names []string
		for _, call := range section.Calls {
			if section.Prefix == spec.Own || !call.FromC() || call.Small != nil {
				continue
			}
			name := "`" + section.Prefix.Name(call.Name) + "`"
			if call.Large {
				name += "ᶜ"
			}
			names = append(names, name)
		}
		if names != nil {
			t.line("| %s | %s |", section.Title, strings.Join(names, " "))
		}
	}
}

func emitSettings(t *text) {
	t.line("<!-- %s -->", notice)
	t.template("settings.md")
	t.line("\n| Variable | Flag | Meaning | Values | Default |\n|---|---|---|---|---|")
	for _, setting := range config.Table {
		t.line("| `%s` | `--%s` | %s | %s | %s |",
			setting.Name, setting.Flag(), setting.Meaning, setting.Forms, setting.Default)
	}
	t.line("\n## For the compiler wrappers\n\n| Variable | Meaning | Default |\n|---|---|---|")
	for _, compiler := range config.Compilers {
		t.line("| `%s` | the %s compiler, with any flags; `%s` also name it | `%s` |",
			compiler.Variables[0], compiler.Language, strings.Join(compiler.Variables[1:], "` and `"), compiler.Default)
	}
	t.line("\n## Variables that Rankyoke sets\n\n| Variable | Meaning |\n|---|---|")
	for _, variable := range config.Exported {
		t.line("| `%s` | %s |", variable.Name, variable.Meaning)
	}
}
