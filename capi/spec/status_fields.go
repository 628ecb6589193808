package spec

import (
	"slices"
	"strings"
)

// statusFieldCalls reads and sets one of a status's public fields.
func statusFieldCalls(field, what string) []Call {
	selector := "mpi.Status" + Camel(field)
	return []Call{
		{Name: "status_get_" + field, Params: args(param("status", statusIn), out(field)),
			Go: "GetStatusField(" + selector + ", $*)", Doc: "Gives a status's " + what + "."},
		{Name: "status_set_" + field, Params: args(param("status", statusChanged), in(field)),
			Go: "SetStatusField(" + selector + ", $*)", Doc: "Sets a status's " + what + "."},
	}
}

// statusInForm is the parameter for a status in the form that a language gives it: c, f or f08.
func statusInForm(form string, kind *Kind) Param {
	converted := *kind
	qualifier := "const "
	if kind.Written {
		qualifier = ""
	}
	switch form {
	case "f":
		converted.C = qualifier + "int *%s"
		converted.Fortran = strings.Replace(kind.Fortran, "type(ryk_status)", "integer(c_int)", 1) + "(8)"
		converted.F08 = kind.F90
	case "f08":
		converted.C = qualifier + "ryk_f08_status *%s"
		// The module mpi has no derived types, because old programs use their names for variables.
		converted.F90 = Unchecked
	}
	return param(form+"_status", &converted)
}

// statusConversion is a copy, since every language's status has the same layout.
func statusConversion(from, to string, audience Audience, doc string) Call {
	return Call{
		Name:   "status_" + from + "2" + to,
		Params: args(statusInForm(from, statusIn), statusInForm(to, statusChanged)),
		Only:   audience,
		Go:     "ConvertStatus($*)",
		Doc:    doc,
	}
}

var statusFieldSections = []Section{
	{Title: "Fields of a status", Owner: Messages, Prefix: Standard, Calls: slices.Concat(
		statusFieldCalls("source", "source"),
		statusFieldCalls("tag", "tag"),
		statusFieldCalls("error", "error code"),
		[]Call{
			statusConversion("c", "f08", InC, "Copies a status to the type of mpi_f08."),
			statusConversion("f08", "c", InC, "Copies a status from the type of mpi_f08."),
			statusConversion("f", "f08", Everyone, "Copies a status from a Fortran array to the derived type."),
			statusConversion("f08", "f", Everyone, "Copies a status from the derived type to a Fortran array."),
		},
	)},
}
