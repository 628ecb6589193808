package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// conversion says how an entry that Fortran calls hands its argument #, always a pointer, to C.
type conversion struct{ before, actual, after string }

var conversions = map[spec.Passing]conversion{
	spec.ByHandle:   {actual: "HANDLE(#)"},
	spec.ByAddress:  {actual: "#"},
	spec.AsFlag:     {actual: "#"},
	spec.AsBuffer:   {actual: "ryk_f_buffer_of(#)"},
	spec.AsHeld:     {actual: "ryk_f_buffer_of(#)"},
	spec.AsStatus:   {actual: "ryk_f_status_of(#)"},
	spec.AsWeights:  {actual: "ryk_f_weights_of(#)"},
	spec.AsTruth:    {actual: "INT(#) != 0"},
	spec.AsFunction: {actual: "#"},
	spec.AsNull:     {actual: "NULL"},
	spec.AsDetached: {before: "void *c_#;", actual: "&c_#"},
	spec.AsIndex:    {before: "INT(#) = MPI_UNDEFINED;", actual: "#", after: "ryk_f_count_from_one(#, 1);"},
	spec.AsIndices:  {before: "INT(outcount) = 0;", actual: "#", after: "ryk_f_count_from_one(#, INT(outcount));"},
	spec.AsText:     {before: "char c_#[#_length + 1];", actual: "ryk_f_trimmed(c_#, #, #_length)"},
	spec.AsTextOut:  {before: "text_out c_#;", actual: "ryk_f_unwritten(c_#)", after: "ryk_f_pad(#, #_length, c_#);"},
}

func (c conversion) of(name string) string { return strings.ReplaceAll(c.actual, "#", name) }

func convert(kind *spec.Kind) (c conversion) {
	switch {
	case kind.Passing == spec.ByValue && kind.Narrow:
		return conversion{actual: "INT(#)"}
	case kind.Passing == spec.ByValue:
		return conversion{actual: "*(" + kind.Scalar + " *)#"}
	case kind.Passing != spec.ByAddress || !kind.Narrow:
		return conversions[kind.Passing]
	case kind.Length == "":
		if c = (conversion{before: "intptr_t c_# = INT(#);", actual: "(void *)&c_#"}); kind.Written {
			c.after = "INT(#) = (int)c_#;"
		}
		return c
	}
	length := kind.Length
	if name, ok := strings.CutPrefix(length, "*"); ok {
		length = "INT(" + name + ")"
	}
	c = conversion{before: "struct wide c_#;", actual: "ryk_f_widen(&c_#, #, " + length + ")", after: "ryk_f_narrow(&c_#, NULL);"}
	if kind.Written {
		c.after = "ryk_f_narrow(&c_#, #);"
	}
	return c
}

func holdsBuffer(call spec.Call) bool {
	return slices.ContainsFunc(call.Params, func(p spec.Param) bool { return p.Kind.Passing == spec.AsHeld })
}

func takesMore(call spec.Call) bool {
	return slices.ContainsFunc(call.Params, func(p spec.Param) bool { return p.Kind == spec.More })
}

// emitFortranEntries writes the external procedures of mpif.h and both modules. Most of mpi_f08's are the same code.
func emitFortranEntries(t *text) {
	t.line("// %s\n\n#include \"fortran.h\"", notice)
	for name, call := range standardCalls(spec.Call.FromFortran) {
		symbol, f08 := strings.ToLower(name)+"_", strings.ToLower(name)+"_f08_"
		emitEntry(t, symbol, name, call, false)
		if takesDescriptors(call) {
			emitEntry(t, symbol+"f08ts", name, call, true)
		}
		switch {
		case call.Legacy, holdsBuffer(call):
		case slices.ContainsFunc(call.Params, func(p spec.Param) bool { return p.Kind.Passing == spec.AsDetached }):
			emitEntry(t, f08, name, call, true)
		default:
			t.line("WEAK_NAME(%s, p%s);\nWEAK_NAME(p%[1]s, p%[2]s);", f08, symbol)
		}
	}
}

func emitEntry(t *text, symbol, callee string, call spec.Call, f08 bool) {
	if call.Only == spec.InFortran {
		callee = call.Symbol()
	}
	var formals, lengths, actuals []string
	steps := entrySteps(call, f08)
	for i, param := range call.Params {
		if param.Kind.Passing != spec.AsNull {
			formals = append(formals, "void *"+param.Name)
		}
		if param.Kind.Passing == spec.AsText || param.Kind.Passing == spec.AsTextOut {
			lengths = append(lengths, "size_t "+param.Name+"_length")
		}
		if param.Kind != spec.More {
			actuals = append(actuals, steps[i].actual)
		}
	}
	invocation, result := callee+"("+strings.Join(actuals, ", ")+")", "void"
	switch {
	case call.Result != nil:
		result, invocation = standard(strings.TrimSpace(cResult(call, ""))), "return "+invocation
	case !takesMore(call):
		formals, invocation = append(formals, "int *ierror"), "answer(ierror, "+invocation+")"
	}
	t.line("\n%s p%s(%s) {", result, symbol, cmp.Or(strings.Join(append(formals, lengths...), ", "), "void"))
	var before, after []string
	if i, ok := itemsOf(call); ok && f08 {
		count := "1"
		for _, param := range call.Params {
			if param.Name == i.count {
				count = convert(param.Kind).of(param.Name) + " != 0"
			}
		}
		before = append(before, fmt.Sprintf("ryk_f_see_items(%s, %s, %s, INT(%s), %d, %q);", i.buffer, cmp.Or(i.inPlace, "NULL"), count, i.datatype, i.combines, call.Symbol()))
	}
	for _, step := range steps {
		before, after = append(before, step.before), append(after, step.after)
	}
	for _, line := range slices.Concat(before, []string{invocation + ";"}, after) {
		if line != "" {
			t.line("  %s", line)
		}
	}
	t.line("}\nWEAK_NAME(%s, p%[1]s);", symbol)
}

func entrySteps(call spec.Call, f08 bool) []conversion {
	steps := make([]conversion, len(call.Params))
	for i := len(steps) - 1; i >= 0; i-- {
		param := call.Params[i]
		c := convert(param.Kind)
		switch detached := param.Kind.Passing == spec.AsDetached; {
		case detached && f08:
			c = conversion{actual: "#"}
		case detached:
			c.after = "(void)#;"
		case f08 && param.Kind.Passing == spec.AsBuffer:
			c.actual = "ryk_f_contiguous(#)"
		case !f08 || param.Kind.Passing != spec.AsHeld:
		case strings.HasPrefix(param.Name, "buf") && i+1 < len(steps) && call.Params[i+1].Name == "count" && call.Params[i+2].Name == "datatype":
			// Here a section with gaps can become a datatype.
			c = conversion{"struct section c_# = ryk_f_section_of(#, " + convert(call.Params[i+1].Kind).of("count") + ", HANDLE(datatype));", "c_#.base", "ryk_f_forget(&c_#);"}
			steps[i+1].actual, steps[i+2].actual = "c_"+param.Name+".count", "c_"+param.Name+".datatype"
		default:
			c.actual = "ryk_f_contiguous(#)"
		}
		named := strings.NewReplacer("#", param.Name)
		steps[i] = conversion{named.Replace(c.before), named.Replace(c.actual), named.Replace(c.after)}
		if f08 {
			steps[i].actual = strings.ReplaceAll(steps[i].actual, "ryk_f_buffer_of(sendbuf) ==", "ryk_f_contiguous(sendbuf) ==")
		}
	}
	return steps
}
