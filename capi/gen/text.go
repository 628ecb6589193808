package main

import (
	"embed"
	"fmt"
	"go/format"
	"strings"

	"rankyoke/capi/spec"
)

// width is where comments and Fortran statements are broken, before they are indented.
const width = 110

// text is a file that is being generated.
type text struct{ strings.Builder }

func render(emit func(*text)) string {
	var t text
	emit(&t)
	return t.String()
}

// formatted passes an emitter's Go source through gofmt.
func formatted(emit func(*text)) func(*text) {
	return func(t *text) {
		source, err := format.Source([]byte(render(emit)))
		if err != nil {
			panic(err)
		}
		t.Write(source)
	}
}

func (t *text) line(format string, args ...any) {
	t.WriteString(fmt.Sprintf(format, args...) + "\n")
}

// lines writes each line that is not empty, after a margin.
func (t *text) lines(margin string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			t.line("%s%s", margin, line)
		}
	}
}

// statement writes one Fortran statement, continued over as many lines as it needs.
func (t *text) statement(indent int, format string, args ...any) {
	margin := strings.Repeat(" ", indent)
	lines := wrap(fmt.Sprintf(format, args...), width)
	t.line("%s%s", margin, strings.Join(lines, " &\n"+margin+"    "))
}

// comment writes a Fortran documentation comment.
func (t *text) comment(indent int, sentence string) {
	t.lines(strings.Repeat(" ", indent)+"!> ", wrap(sentence, width)...)
}

//go:embed templates
var templates embed.FS

// template copies a hand-written part.
func (t *text) template(name string) { t.WriteString(readTemplate(name)) }

func readTemplate(name string) string {
	content, err := templates.ReadFile("templates/" + name)
	if err != nil {
		panic(err)
	}
	return string(content)
}

// wrap breaks a sentence at blanks into lines of at most width characters.
func wrap(sentence string, width int) []string {
	var lines []string
	for _, word := range strings.Fields(sentence) {
		last := len(lines) - 1
		if last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// join lists what show gives for each parameter, leaving out the empty ones.
func join(params []spec.Param, show func(spec.Param) string) string {
	var shown []string
	for _, param := range params {
		if s := show(param); s != "" {
			shown = append(shown, s)
		}
	}
	return strings.Join(shown, ", ")
}

func paramName(p spec.Param) string { return p.Name }

// conversion is the code that hands one argument from Fortran to C. Each part may be empty.
type conversion struct {
	// local is a Fortran declaration. C declares its locals in before.
	local string
	// actual is the argument that C gets. The statements before and after surround the call.
	before, actual, after string
}

// of puts an argument's name in the place of each #.
func (c conversion) of(name string) conversion {
	named := strings.NewReplacer("#", name)
	return conversion{
		local:  named.Replace(c.local),
		before: named.Replace(c.before),
		actual: named.Replace(c.actual),
		after:  named.Replace(c.after),
	}
}
