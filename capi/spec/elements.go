package spec

import "cmp"

// element is a type. An argument is a value of it, the address of one, or an array of many.
type element struct {
	c string
	// goValue is the Go type of a value, and goCell that of one in the caller's memory.
	goValue, goCell string
	// scalar is empty for a handle.
	scalar string
	// f90 and f08 default to fortran.
	fortran, f90, f08 string
	// narrow elements have 32 bits in MPI's Fortran bindings.
	narrow bool
	// large is the element in a large-count form, if that differs.
	large *element
}

var (
	whole      = element{c: "int", goValue: "int", goCell: "int32", scalar: "int", fortran: "integer(c_int)"}
	logical    = element{c: "int", goValue: "int", goCell: "int32", scalar: "int", fortran: "logical"}
	aint       = integer64("ryk_aint", "intptr_t")
	offset     = integer64("ryk_offset", "int64_t")
	largeCount = integer64("ryk_count", "int64_t")
	// logical4 is for arrays, which C reads in place however a project compiles the module rankyoke.
	logical4 = element{c: "int", goCell: "int32", fortran: "logical(4)", f90: "logical", f08: "logical"}
	// oldAint is an address in MPI-1, where Fortran had only INTEGER.
	oldAint = aint.narrowed()
)

func integer64(c, scalar string) element {
	return element{c: c, goValue: "int", goCell: "int", scalar: scalar, fortran: "integer(c_" + scalar + ")"}
}

// narrowed makes the element a plain INTEGER in mpif.h and the module mpi.
func (e element) narrowed() element {
	e.f90 = whole.fortran
	e.narrow = true
	return e
}

func handleOf(name string) element {
	c := "ryk_" + name
	goType := "abi." + Camel(name)
	return element{
		c:       c,
		goValue: goType,
		goCell:  goType,
		fortran: "type(" + c + ")",
		f08:     "type(" + StandardName(c) + ")",
	}.narrowed()
}

// declared is a kind that has only its declarations. The attributes are for the module rankyoke.
func (e element) declared(c, attributes, intent, bounds string) *Kind {
	name := " :: %s" + bounds
	withIntent := ", intent(" + intent + ")" + name
	k := &Kind{
		C:       c,
		Fortran: e.fortran + attributes + withIntent,
		F90:     cmp.Or(e.f90, e.fortran) + withIntent,
		F08:     cmp.Or(e.f08, e.fortran) + withIntent,
		Narrow:  e.narrow,
		Written: intent != "in",
	}
	if k.Written {
		// Old programs pass constants and intent(in) dummies where they should not, and the other MPIs compile them.
		k.F90 = cmp.Or(e.f90, e.fortran) + name
	}
	return k
}

func value(e element) *Kind {
	k := e.declared(e.c+" %s", "", "in", "")
	k.Go = e.goValue
	k.Scalar = e.scalar
	if e.scalar == "" {
		k.Passing = ByHandle
	}
	if e.large != nil {
		k.Large = value(*e.large)
	}
	return k
}

func handle(name string) *Kind { return value(handleOf(name)) }

func one(e element, intent string) *Kind {
	k := required(e.pointer(e.c+" *%s", intent, ""))
	if e.large != nil {
		k.Large = one(*e.large, intent)
	}
	if e.changesWidth() {
		k.Go = "abi.CountRef"
		k.Large.Marked = true
	}
	return k
}

func many(e element, intent string) *Kind {
	k := e.pointer(e.c+" %s[]", intent, "(*)")
	if !k.Written {
		k.C = "const " + k.C
	}
	if e.large != nil {
		k.Large = many(*e.large, intent)
	}
	if e.changesWidth() {
		k.Go = "abi.Counts"
		k.Large.Marked = true
	}
	return k
}

func (e element) pointer(c, intent, bounds string) *Kind {
	k := e.declared(c, ", target", intent, bounds)
	k.Go = "abi.Ptr[" + e.goCell + "]"
	k.Passing = ByAddress
	return k
}
