package main

import (
	"fmt"
	"slices"
	"strings"

	"rankyoke/capi/spec"
)

// hasIerror tells whether a call's standard Fortran form ends with an error code.
func hasIerror(call spec.Call) bool {
	takesMore := slices.ContainsFunc(call.Params, func(p spec.Param) bool { return p.Kind == spec.More })
	return call.Result == nil && !takesMore
}

func inModuleMPI(call spec.Call) bool {
	return call.FromFortran() && !call.Legacy && !call.IsLargeForm()
}

// hasPointerForm tells whether the module mpi also has the call under a name that ends in _cptr.
func hasPointerForm(call spec.Call) bool {
	isBasePointer := func(p spec.Param) bool { return p.Kind.IsBasePointer() }
	return inModuleMPI(call) && slices.ContainsFunc(call.Params, isBasePointer)
}

// genericName is the name by which mpi_f08 knows a call. A large-count form shares that of the ordinary one, unless
// they differ only in a callback. It reports false for a call that mpi_f08 lacks: an old one, or a large-count form
// whose arguments have the same kinds as the ordinary one's.
func genericName(name string, call spec.Call) (generic string, exists bool) {
	if call.Small == nil {
		return strings.TrimSuffix(name, spec.LargeSuffix), !call.Legacy
	}
	for i, param := range call.Params {
		small := call.Small.Params[i].Kind
		switch {
		case small == param.Kind:
			continue
		case small.Passing == spec.AsFunction:
			return name, true
		case strings.Contains(small.F08, "(c_int)"):
			return strings.TrimSuffix(name, spec.LargeSuffix), true
		}
	}
	return "", false
}

// procedure is the interface of one specific procedure.
type procedure struct {
	call    spec.Call
	name    string
	bindsC  bool
	ierror  string
	declare func(*spec.Kind) string
}

func emitF90Interfaces(t *text, name string, call spec.Call) {
	procedure{
		call:    call,
		name:    name,
		ierror:  "integer(c_int) :: ierror",
		declare: func(k *spec.Kind) string { return k.F90 },
	}.emit(t, "")
	if hasPointerForm(call) {
		t.line("  procedure(%s) :: %[1]s_cptr, P%[1]s_cptr", name)
	}
}

func emitF08Interfaces(t *text, name string, call spec.Call) {
	generic, exists := genericName(name, call)
	if !exists {
		return
	}
	specific := procedure{
		call:    call,
		name:    name + "_f08",
		ierror:  "integer(c_int), optional, intent(out) :: ierror",
		declare: func(k *spec.Kind) string { return k.F08 },
	}
	if takesDescriptors(call) {
		if !call.Passes(spec.AsHeld) {
			// The generic name leads to the form that takes descriptors, but a program may name this one.
			specific.emit(t, "")
		}
		specific.name = name + "_f08ts"
		// Under bind(c), gfortran 12 copies the wrong field of an array of records for a contiguous dummy, and
		// crashes at a vector subscript for any other. Only bind(c) keeps it from copying a field that is held.
		specific.bindsC = call.Passes(spec.AsHeld)
		specific.declare = withDescriptor
	}
	specific.emit(t, generic)
	t.line("  interface P%s\n    procedure P%s\n  end interface", generic, specific.name)
}

// withDescriptor declares a buffer so that the entry can see what it holds.
func withDescriptor(kind *spec.Kind) string {
	switch {
	case kind.Passing != spec.AsBuffer:
		return kind.F08
	case kind.Written:
		return "type(*), contiguous :: %s(..)"
	}
	return "type(*), contiguous, intent(in) :: %s(..)"
}

// emit writes the interface, under a generic name if one is given, and then declares the profiling twin.
func (p procedure) emit(t *text, generic string) {
	form, dummies := fortranForm(p.call)
	if !hasIerror(p.call) {
		dummies = strings.TrimSuffix(dummies, ", ierror")
	}
	var binding, attribute string
	if p.bindsC {
		binding = " bind(c)"
		attribute = ", bind(c)"
	}

	t.line("\n  %s", strings.TrimSpace("interface "+generic))
	t.statement(4, "%s %s(%s)%s", form, p.name, dummies, binding)
	t.line("      import\n      implicit none")
	for _, param := range p.call.Params {
		emitDummy(t, p.declare(param.Kind), param.Name)
	}
	if p.call.Result != nil {
		t.line("      %s :: %s", interoperable(p.call.Result), p.name)
	}
	if hasIerror(p.call) {
		t.line("      %s", p.ierror)
	}
	t.line("    end %s %s\n  end interface", form, p.name)
	t.line("  procedure(%s)%s :: P%[1]s", p.name, attribute)
}

func emitDummy(t *text, declaration, name string) {
	if declaration == "" {
		return
	}
	t.line("      %s", fmt.Sprintf(declaration, name))
	if declaration == spec.Unchecked {
		t.line("      !GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n      !DIR$ IGNORE_TKR %[1]s", name)
	}
}
