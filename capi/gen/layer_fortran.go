package main

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// This file writes the entries of the layers' Fortran libraries, with the helpers of capi/layers/fortran.h.
// An argument that is no handle and no section is converted as in our own entries, by mpi_entries.go.

// layerEntry is an entry whose callee is a C function of the layer.
type layerEntry struct{ entry }

// newLayerEntry names an entry, and declares its callee.
func newLayerEntry(t *text, name string, call spec.Call) layerEntry {
	callee := layerCall{Call: call, name: "their_" + call.Name + "_function"}
	if needsFortranTwin(call) {
		callee.name = twinName(call)
		t.line("\nEXPORTED %s;", callee.prototype())
	} else {
		t.line("\nEXPORTED %s IN_C_LIBRARY(%s);", callee.prototype(), name)
	}
	return layerEntry{entry{Call: call, symbol: strings.ToLower(name), callee: callee.name}}
}

func hasBuffer(call spec.Call) bool { return call.Passes(spec.AsBuffer) || call.Passes(spec.AsHeld) }

// emitLayerEntries writes the procedures that get a buffer's address: all of mpif.h's and the module mpi's, all of
// Open MPI's mpi_f08, and those of MPICH's that have no buffer.
func emitLayerEntries(t *text) {
	t.line("// %s\n\n#include \"fortran.h\"", notice)
	for name, call := range layerCalls(spec.Call.FromFortran) {
		if call.IsLargeForm() {
			continue
		}
		e := newLayerEntry(t, name, call)
		defined := "p" + e.symbol + "_"
		e.emit(t, "EXPORTED", defined)
		t.line("FORTRAN_NAMES(%s, %s);", e.symbol, strings.ToUpper(name))
		if hasPointerForm(call) {
			emitOtherFortranName(t, e.symbol+"_cptr", defined)
		}
		if wasExtension(call) {
			emitOtherFortranName(t, "mpix_"+call.Name, defined)
		}
		if call.Passes(spec.AsDetached) {
			e.f08 = true
			defined = "mpi_f08_" + call.Name
			e.emit(t, "static __attribute__((used))", defined)
		}
		if !call.Legacy {
			t.line("F08_NAMES(%s_f08_, %s);", call.Name, defined)
		}
		if wasExtension(call) || strings.HasPrefix(e.symbol, "mpix_") {
			t.line("ALIAS(mpix_%s_f08_, %s);\nALIAS(pmpix_%[1]s_f08_, %[2]s);", call.Name, defined)
		}
	}
}

func emitOtherFortranName(t *text, name, defined string) {
	t.line("ALIAS(p%s_, %s);\nFORTRAN_NAMES(%[1]s, %[3]s);", name, defined, strings.ToUpper(name))
}

// emitMPICHEntries writes the rest of MPICH's mpi_f08: the calls that get descriptors, and the large-count forms.
func emitMPICHEntries(t *text) {
	t.line("// %s\n\n#include \"../fortran.h\"", notice)
	for name, call := range layerCalls(spec.Call.FromFortran) {
		if call.Legacy || !call.IsLargeForm() && !hasBuffer(call) {
			continue
		}
		e := newLayerEntry(t, name, call)
		e.f08 = true
		e.descriptors = hasBuffer(call)
		defined := "mpi_f08_" + call.Name
		e.emit(t, "static __attribute__((used))", defined)

		suffix := "_f08_"
		if e.descriptors {
			suffix = "_f08ts_"
		}
		t.line("F08_NAMES(%s%s, %s);", call.Name, suffix, defined)
		if stem, isLarge := strings.CutSuffix(call.Name, spec.LargeSuffix); isLarge {
			// This was the name in MPICH 4.0.
			t.line("F08_NAMES(%s%slarge_, %s);", stem, suffix, defined)
		}
	}
}

func (e layerEntry) emit(t *text, linkage, name string) {
	steps := e.conversions()
	var actuals []string
	for i, step := range steps {
		if e.Params[i].Kind != spec.More {
			actuals = append(actuals, step.actual)
		}
	}
	invocation := e.callee + "(" + strings.Join(actuals, ", ") + ")"
	function := "void " + name
	switch {
	case e.Result != nil:
		function = theirDeclaration(e.Result, name)
		invocation = "return " + invocation
	case hasIerror(e.Call):
		invocation = "answer(ierror, " + invocation + ")"
	}

	t.line("%s %s(%s) {", linkage, function, e.formals())
	for _, step := range steps {
		t.lines("  ", step.before)
	}
	t.line("  %s;", invocation)
	for _, step := range steps {
		t.lines("  ", step.after)
	}
	t.line("}")
}

func (e layerEntry) conversions() []conversion {
	steps := e.entry.conversions()
	for i, param := range e.Params {
		if handleKindOf(param.Kind) != "" {
			steps[i] = e.convertHandle(param.Kind).of(param.Name)
		}
	}
	for i, param := range e.Params {
		switch {
		case !e.descriptors:
		case param.Name == "location":
			// MPI_Get_address wants the first item of a section, and not a copy.
			steps[i] = conversion{actual: "ryk_f_buffer_of(*(void **)location)"}
		case param.Kind.Passing == spec.AsBuffer:
			steps[i] = conversion{
				before: "struct copy c_# = copy_in(#);",
				actual: "c_#.base",
				after:  fmt.Sprintf("copy_out(&c_#, %v);", param.Kind.Written),
			}.of(param.Name)
		case e.takesSection(i):
			made := fmt.Sprintf("struct section c_%s = their_section_of(%[1]s, %s, %s);",
				param.Name, e.valueOf(e.Params[i+1].Name), steps[i+2].actual)
			steps[i].before = made
			steps[i+2].actual = "their_handle(c_" + param.Name + ".datatype)"
		}
	}
	return steps
}

func (e layerEntry) convertHandle(kind *spec.Kind) conversion {
	handle := handleKindOf(kind) + "_kind"
	if kind.Passing == spec.ByHandle {
		return conversion{actual: "C_HANDLE(" + handle + ", #)"}
	}
	if isArray(kind) {
		return e.convertHandles(kind, handle)
	}
	// No call writes the handle -1, since the library has no handle 0.
	step := conversion{
		before: "intptr_t c_# = C_HANDLE(" + handle + ", #);",
		actual: "(void *)&c_#",
		after:  "INT(#) = handle_to_fortran(" + handle + ", c_#);",
	}
	if isOnlyWritten(kind) {
		step.before = "intptr_t c_# = -1;"
		step.after = "if (c_# != -1) " + step.after
	}
	if !kind.Written {
		step.after = ""
	}
	return step
}

func (e layerEntry) convertHandles(kind *spec.Kind, handle string) conversion {
	inTheirWords := strings.NewReplacer("ryk_f_peers(", "fortran_peers(", "MPI_IN_PLACE", "THEIR_IN_PLACE")
	length := inTheirWords.Replace(kind.Length)
	if name, isParam := strings.CutPrefix(length, "*"); isParam {
		length = e.valueOf(name)
	} else if e.descriptors {
		length = strings.ReplaceAll(length, "ryk_f_buffer_of(", "ryk_f_contiguous(")
	}
	step := conversion{
		before: "struct array c_#;",
		actual: fmt.Sprintf("c_handles(&c_#, %s, #, %s)", handle, length),
		after:  "free_array(&c_#);",
	}
	if isOnlyWritten(kind) {
		step.actual = "room_for_c_handles(&c_#, #, " + length + ")"
	}
	if kind.Written {
		step.after = "store_fortran_handles(#, " + handle + ", &c_#);"
	}
	return step
}

// emitFortranRefusals writes the Fortran forms of the functions that the layer's C library refuses.
func emitFortranRefusals(t *text, a *spec.ABI) {
	t.line("")
	for _, name := range slices.DeleteFunc(append(refusedCalls(a.Key), refusedCalls("fortran")...), isLargeName) {
		lower := strings.ToLower(name)
		t.line("REFUSED_IN_FORTRAN(%s, %s)\nFORTRAN_NAMES(%[1]s, %[3]s);", lower, name, strings.ToUpper(name))
		t.line("ALIAS(%s_f08_, p%[1]s_);\nALIAS(%[1]s_f08ts_, p%[1]s_);", lower)
	}
}

func isLargeName(name string) bool { return strings.HasSuffix(name, spec.LargeSuffix) }
