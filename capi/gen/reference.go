package main

import (
	_ "embed"
	"strings"

	"rankyoke/capi/spec"
	"rankyoke/core/config"
)

//go:embed templates/reference.md
var referenceIntroduction string

func emitReference(t *text) {
	t.line("<!-- %s -->\n%s", notice, strings.TrimSpace(referenceIntroduction))
	for _, section := range spec.Sections {
		t.line("\n## %s", section.Title)
		for _, call := range section.Calls {
			form, dummies := fortranForm(call)
			t.line("\n### ryk_%s\n\n%s\n", call.Name, callDoc(call))
			t.line("    %s;\n    %s ryk_%s(%s)", prototype("ryk_", call), form, call.Name, dummies)
		}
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
	t.line("\n## Constants\n\n| Group | Names |\n|---|---|")
	row := func(prefix string, group spec.Constants) {
		var names []string
		for _, constant := range group.List {
			names = append(names, "`"+prefix+constant.Name+"`")
		}
		t.line("| %s | %s |", group.Title, strings.Join(names, " "))
	}
	for _, group := range spec.Groups {
		row("RYK_", group)
	}
	for _, enum := range spec.Enums {
		row("ryk_"+enum.Prefix+"_", enum.Constants)
	}
	t.line("| Special addresses | `RYK_IN_PLACE` `RYK_STATUS_IGNORE` `RYK_STATUSES_IGNORE` |")
}

//go:embed templates/settings.md
var settingsIntroduction string

func emitSettings(t *text) {
	t.line("<!-- %s -->\n%s\n", notice, strings.TrimSpace(settingsIntroduction))
	t.line("| Variable | Flag | Meaning | Values | Default |\n|---|---|---|---|---|")
	for _, setting := range config.Table {
		t.line("| `%s` | `--%s` | %s | %s | %s |", setting.Name, setting.Flag(), setting.Meaning, setting.Forms, setting.Default)
	}
	t.line("\n## Variables that Rankyoke sets\n\n| Variable | Meaning |\n|---|---|")
	for _, variable := range config.Exported {
		t.line("| `%s` | %s |", variable.Name, variable.Meaning)
	}
}
