package main

import (
	"cmp"
	"fmt"
	"strings"

	"rankyoke/capi/spec"
)

// An entry is a C function that MPI's Fortran bindings call. It gets every argument by address, converts it with the
// help of capi/standard/fortran.h, and calls the standard C name, so that a profiler in C sees the call.

var conversions = map[spec.Passing]conversion{
	spec.ByHandle:   {actual: "HANDLE(#)"},
	spec.ByAddress:  {actual: "#"},
	spec.AsFlag:     {actual: "#"},
	spec.AsBuffer:   {actual: "ryk_f_buffer_of(#)"},
	spec.AsHeld:     {actual: "ryk_f_buffer_of(#)"},
	spec.AsStatus:   {actual: "ryk_f_status_of(#)"},
	spec.AsWeights:  {actual: "ryk_f_weights_of(#)"},
	spec.AsCodes:    {actual: "ryk_f_codes_of(#)"},
	spec.AsTruth:    {actual: "INT(#) != 0"},
	spec.AsFunction: {actual: "#"},
	spec.AsNull:     {actual: "NULL"},
	spec.AsDetached: {before: "void *c_#;", actual: "&c_#", after: "(void)#;"},
	spec.AsIndex:    {before: "INT(#) = MPI_UNDEFINED;", actual: "#", after: "ryk_f_count_from_one(#, 1);"},
	spec.AsIndices:  {before: "INT(outcount) = 0;", actual: "#", after: "ryk_f_count_from_one(#, INT(outcount));"},
	spec.AsText:     {before: "char c_#[#_length + 1];", actual: "ryk_f_trimmed(c_#, #, #_length)"},
	spec.AsTextOut:  {before: "text_out c_#;", actual: "ryk_f_unwritten(c_#)", after: "ryk_f_pad(#, #_length, c_#);"},
}

// entry is one of a call's entries.
type entry struct {
	spec.Call
	// symbol lacks the p of the profiling name, and callee is the C function.
	symbol, callee string
	// f08 entries give a detached buffer's address back.
	f08 bool
	// descriptors says that each buffer comes as one.
	descriptors bool
	// packed says that the compiler has closed any gaps. gfortran 8 then leaves the old strides in the descriptor.
	packed bool
}

// emitFortranEntries writes the external procedures of mpif.h and both modules.
func emitFortranEntries(t *text) {
	t.line("// %s\n\n#include \"fortran.h\"", notice)
	for name, call := range standardCalls(spec.Call.FromFortran) {
		plain := entry{Call: call, symbol: strings.ToLower(name) + "_", callee: name}
		if call.Only == spec.InFortran {
			plain.callee = call.Symbol()
		}
		if !call.IsLargeForm() {
			plain.emit(t)
		}
		if hasPointerForm(call) {
			emitSecondName(t, plain.symbol+"cptr_", plain.symbol)
		}
		if _, inF08 := genericName(name, call); inF08 {
			emitF08Entries(t, plain)
		}
	}
}

func emitF08Entries(t *text, plain entry) {
	f08 := entry{Call: plain.Call, symbol: plain.symbol + "f08_", callee: plain.callee, f08: true}
	switch {
	case plain.Passes(spec.AsHeld):
		// Such a call has only the entry that takes descriptors.
	case plain.IsLargeForm(), plain.Passes(spec.AsDetached):
		f08.emit(t)
	default:
		emitSecondName(t, f08.symbol, plain.symbol)
	}
	if !takesDescriptors(plain.Call) {
		return
	}
	f08.symbol = plain.symbol + "f08ts"
	f08.descriptors = true
	// A blocking call keeps this entry for the objects that were compiled when its interface was bind(c).
	if plain.Passes(spec.AsHeld) || !plain.IsLargeForm() {
		f08.emit(t)
	}
	if !plain.Passes(spec.AsHeld) {
		f08.symbol += "_"
		f08.packed = true
		f08.emit(t)
	}
}

func emitSecondName(t *text, name, original string) {
	t.line("WEAK_NAME(%s, p%s);\nWEAK_NAME(p%[1]s, p%[2]s);", name, original)
}

func (e entry) emit(t *text) {
	steps := e.conversions()
	var actuals []string
	for i, step := range steps {
		if e.Params[i].Kind != spec.More {
			actuals = append(actuals, step.actual)
		}
	}
	invocation := e.callee + "(" + strings.Join(actuals, ", ") + ")"
	result := "void"
	switch {
	case e.Result != nil:
		result = standard(cResultType(e.Call))
		invocation = "return " + invocation
	case hasIerror(e.Call):
		invocation = "answer(ierror, " + invocation + ")"
	}

	t.line("\n%s p%s(%s) {", result, e.symbol, e.formals())
	t.lines("  ", e.itemCheck())
	for _, step := range steps {
		t.lines("  ", step.before)
	}
	t.line("  %s;", invocation)
	for _, step := range steps {
		t.lines("  ", step.after)
	}
	t.line("}\nWEAK_NAME(%s, p%[1]s);", e.symbol)
}

// formals end with the length of each text, which the compiler adds.
func (e entry) formals() string {
	var formals, lengths []string
	for _, param := range e.Params {
		if param.Kind.Passing != spec.AsNull {
			formals = append(formals, "void *"+param.Name)
		}
		if param.Kind.Passing == spec.AsText || param.Kind.Passing == spec.AsTextOut {
			lengths = append(lengths, "size_t "+param.Name+"_length")
		}
	}
	if hasIerror(e.Call) {
		formals = append(formals, "int *ierror")
	}
	return cmp.Or(strings.Join(append(formals, lengths...), ", "), "void")
}

// itemCheck is the statement that shows the library what a buffer holds, if the entry knows.
func (e entry) itemCheck() string {
	checked, found := itemsOf(e.Call)
	if !found || !e.descriptors {
		return ""
	}
	hasItems := "true"
	if checked.count != "" {
		hasItems = e.valueOf(checked.count) + " != 0"
	}
	return fmt.Sprintf("ryk_f_see_items(%s, %s, %s, INT(%s), %d, %q);",
		checked.buffer, cmp.Or(checked.inPlace, "NULL"), hasItems, checked.datatype, checked.combinesFlag(), e.Symbol())
}

// valueOf is the C expression for an argument that needs no statements.
func (e entry) valueOf(name string) string {
	param, _ := e.Param(name)
	return e.convert(param.Kind).of(name).actual
}

func (e entry) conversions() []conversion {
	var steps []conversion
	for _, param := range e.Params {
		steps = append(steps, e.convert(param.Kind).of(param.Name))
	}
	for i, param := range e.Params {
		if e.descriptors && e.takesSection(i) {
			made := "struct section c_# = ryk_f_section_of(#, " + steps[i+1].actual + ", " + steps[i+2].actual + ");"
			steps[i] = conversion{before: made, actual: "c_#.base", after: "ryk_f_forget(&c_#);"}.of(param.Name)
			steps[i+1].actual = "c_" + param.Name + ".count"
			steps[i+2].actual = "c_" + param.Name + ".datatype"
		}
	}
	return steps
}

// takesSection tells whether a held buffer may have gaps. It may if its own count and datatype follow it and describe
// all of it, since they can then be replaced by a datatype for the section.
func (e entry) takesSection(i int) bool {
	if e.Params[i].Kind.Passing != spec.AsHeld || i+2 >= len(e.Params) {
		return false
	}
	count := e.Params[i+1]
	isCount := strings.HasSuffix(count.Name, "count") && count.Kind.Passing == spec.ByValue
	holdsBlocks := e.Collective && !strings.HasPrefix(e.Params[i].Name, "buf")
	return isCount && e.Params[i+2].Kind.Go == "abi.Datatype" && !holdsBlocks
}

func (e entry) convert(kind *spec.Kind) conversion {
	switch {
	case kind.Passing == spec.AsDetached && e.f08:
		return conversion{actual: "#"}
	case kind.IsBuffer() && e.packed:
		return conversion{actual: "ryk_f_buffer_of(BASE(#))"}
	case kind.IsBuffer() && e.descriptors:
		return conversion{actual: "ryk_f_contiguous(#)"}
	case kind.Passing == spec.ByValue && kind.Narrow:
		return conversion{actual: "INT(#)"}
	case kind.Passing == spec.ByValue && kind.C == "void *%s":
		return conversion{actual: "*(void **)#"}
	case kind.Passing == spec.ByValue:
		return conversion{actual: "*(" + kind.Scalar + " *)#"}
	case kind.Passing == spec.ByAddress && kind.Narrow:
		return e.widen(kind)
	}
	return conversions[kind.Passing]
}

// widen gives C 64-bit copies of Fortran's integers.
func (e entry) widen(kind *spec.Kind) conversion {
	if kind.Length == "" {
		one := conversion{before: "intptr_t c_# = INT(#);", actual: "(void *)&c_#"}
		if kind.Written {
			one.after = "INT(#) = (int)c_#;"
		}
		return one
	}
	length := kind.Length
	if name, isParam := strings.CutPrefix(length, "*"); isParam {
		length = e.valueOf(name)
	} else if e.descriptors {
		length = strings.ReplaceAll(length, "ryk_f_buffer_of(", "ryk_f_contiguous(")
	}
	array := conversion{
		before: "struct wide c_#;",
		actual: "ryk_f_widen(&c_#, #, " + length + ")",
		after:  "ryk_f_narrow(&c_#, NULL);",
	}
	if kind.Written {
		array.after = "ryk_f_narrow(&c_#, #);"
	}
	return array
}
