// Package manpage turns a command's help into a man page, so that the two never disagree.
//
// It reads help as a person does. A capitalised word and a colon start a section. An indented line that has a gap in
// it is a term and its meaning, as is a flag in the first column with the lines under it. Other indented lines keep
// their layout, and the rest is prose.
package manpage

import (
	"fmt"
	"strings"

	"rankyoke/core/base/lazy"
)

// Page is one command's page, in section 1.
type Page struct {
	Name    string
	Summary string
	Help    string
	SeeAlso []string
}

var (
	heading = lazy.Regexp(`^([A-Z][a-z]+):(?: (.*))?$`)
	entry   = lazy.Regexp(`^ {2,6}(\S.*?) {2,}(\S.*)$`)
	escapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`)
)

const (
	synopsis    = "SYNOPSIS"
	description = "DESCRIPTION"
	commands    = "COMMANDS"
	options     = "OPTIONS"
	examples    = "EXAMPLES"
)

// sectionNames are man's names for the headings of help.
var sectionNames = map[string]string{
	"Usage":    synopsis,
	"Flags":    options,
	"Commands": commands,
	"Examples": examples,
}

// sectionOrder is man's usual one.
var sectionOrder = []string{synopsis, description, commands, options, examples}

// Roff gives the page's source. It has no date, so that a build can be reproduced.
func (p Page) Roff(version string) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"Rankyoke %s\" \"Rankyoke\"\n", escaped(strings.ToUpper(p.Name)), version)
	// A flag that is hyphenated or stretched cannot be copied.
	page.WriteString(".nh\n.ad l\n")
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n", escaped(p.Name), escaped(p.Summary))
	sections := split(p.Help)
	for _, name := range sectionOrder {
		body := format(sections[name], name == synopsis || name == examples)
		if body != "" {
			fmt.Fprintf(&page, ".SH %s\n%s", name, body)
		}
	}
	fmt.Fprintf(&page, ".SH SEE ALSO\n%s(1)\n", escaped(strings.Join(p.SeeAlso, "(1), ")))
	return page.String()
}

// split gives each section's lines. Those under no heading are the description.
func split(help string) map[string][]string {
	sections := map[string][]string{}
	current := description
	for line := range strings.SplitSeq(help, "\n") {
		match := heading().FindStringSubmatch(line)
		switch {
		case match != nil && sectionNames[match[1]] != "":
			current = sectionNames[match[1]]
			sections[current] = append(sections[current], "  "+match[2])
		case line == "" && current == synopsis:
			current = description
		default:
			sections[current] = append(sections[current], line)
		}
	}
	return sections
}

// block is a run of lines that are set alike.
type block int

const (
	nothing block = iota
	prose
	term
	verbatim
)

// format sets a section's lines. In one that holds commands, no line is a term.
func format(lines []string, holdsCommands bool) string {
	var roff strings.Builder
	current := nothing
	start := func(next block, request string) {
		if current == verbatim {
			roff.WriteString(".fi\n.RE\n")
		}
		current = next
		roff.WriteString(request)
	}
	for _, line := range lines {
		text := escaped(strings.TrimSpace(line)) + "\n"
		match := entry().FindStringSubmatch(line)
		switch {
		case text == "\n":
			start(nothing, "")
			continue
		case match != nil && !holdsCommands:
			start(term, ".TP\n")
			text = bold(match[1]) + escaped(match[2]) + "\n"
		case line[0] == '-':
			start(term, ".TP\n")
			text = bold(line)
		case line[0] != ' ' && current != prose:
			start(prose, ".PP\n")
		case strings.HasPrefix(line, "  -") && current != term:
			// A list of flags is better filled than cut off.
			start(term, ".IP\n")
		case line[0] == ' ' && current != term && current != verbatim:
			start(verbatim, ".PP\n.RS 2\n.nf\n")
		}
		roff.WriteString(text)
	}
	start(nothing, "")
	return roff.String()
}

func bold(text string) string { return `\fB` + escaped(text) + "\\fR\n" }

// escaped keeps text from being read as a request, or set with characters that a shell does not know.
func escaped(text string) string {
	if strings.HasPrefix(text, ".") {
		return `\&` + escapes.Replace(text)
	}
	return escapes.Replace(text)
}
