package spec

import (
	"cmp"
	"strings"
)

// Passing says how Fortran hands an argument to the C function.
type Passing int

const (
	ByValue     Passing = iota // as it is
	ByHandle                   // the integer inside the handle's type
	ByAddress                  // its address
	AsBuffer                   // its address, or C's RYK_IN_PLACE or RYK_BOTTOM
	AsHeld                     // like AsBuffer, but used after the call returns, so never a temporary copy
	AsStatus                   // its address, or C's RYK_STATUS_IGNORE
	AsWeights                  // its address, or C's RYK_UNWEIGHTED
	AsFlag                     // through a C int that becomes a logical
	AsTruth                    // a logical that becomes a C int
	AsIndex                    // counted from 1 afterwards
	AsIndices                  // likewise, as many as outcount says
	AsText                     // trimmed and ended with NUL
	AsTextOut                  // through a C buffer that is copied back and padded with blanks
	AsFunction                 // the procedure's address
	AsDetached                 // an address that only the newer bindings get
	AsPlacement                // its address; texts are padded with blanks afterwards
	AsNull                     // Fortran has no such argument
)

// Kind is what every language needs to know about one sort of argument. Declarations have %s for the name.
type Kind struct {
	C  string
	Go string // empty if Go does not get the argument
	// Fortran, F90 and F08 are for the modules rankyoke, mpi and mpi_f08.
	Fortran, F90, F08 string
	Passing           Passing
	// Scalar is the C type in which the value crosses into Go. Everything else crosses as uintptr_t,
	// because a small integer in a Go pointer kills the process.
	Scalar string
	// Required pointers are checked against NULL before the Go method runs.
	Required bool
	// Narrow values are 32 bits in MPI's Fortran bindings and 64 in C.
	Narrow, Written bool
	// Length is the C expression for the length of a narrow array.
	Length string
	// Large is the kind in a large-count form, if that differs.
	Large *Kind
	// Marked pointers cross into Go with a mark that says that their values have 64 bits.
	Marked bool
}

// Handles are the opaque types, each ryk_<name> in C and Fortran.
var Handles = []string{"comm", "datatype", "op", "request", "info", "errhandler", "group", "file", "message", "token", "win", "session"}

// element is a type, of which an argument is a value, one that is written, or many.
type element struct {
	c, goValue, goCell, scalar string
	// f90 and f08 default to fortran.
	fortran, f90, f08 string
	narrow            bool
	// large is the element in a large-count form, if that differs.
	large *element
}

var (
	whole      = element{c: "int", goValue: "int", goCell: "int32", scalar: "int", fortran: "integer(c_int)"}
	logical    = element{c: "int", goValue: "int", goCell: "int32", scalar: "int", fortran: "logical"}
	aint       = element{c: "ryk_aint", goValue: "int", goCell: "int", scalar: "intptr_t", fortran: "integer(c_intptr_t)"}
	offset     = element{c: "ryk_offset", goValue: "int", goCell: "int", scalar: "int64_t", fortran: "integer(c_int64_t)"}
	largeCount = element{c: "ryk_count", goValue: "int", goCell: "int", scalar: "int64_t", fortran: "integer(c_int64_t)"}
	// oldAint is an address in MPI-1, where Fortran had only INTEGER.
	oldAint = element{c: "ryk_aint", goValue: "int", goCell: "int", scalar: "intptr_t", fortran: aint.fortran, f90: whole.fortran, narrow: true}
)

func handleOf(name string) element {
	e := element{c: "ryk_" + name, goValue: "abi." + Camel(name), fortran: "type(ryk_" + name + ")", f90: whole.fortran, narrow: true}
	e.goCell, e.f08 = e.goValue, "type("+StandardName(e.c)+")"
	return e
}

func (e element) declared(c, attributes, intent, bounds string) *Kind {
	withIntent, name := ", intent("+intent+")", " :: %s"+bounds
	k := &Kind{
		C: c, Fortran: e.fortran + attributes + withIntent + name, F08: cmp.Or(e.f08, e.fortran) + withIntent + name,
		Narrow: e.narrow, Written: intent != "in",
	}
	// Old programs pass constants and intent(in) dummies where they should not, and the other MPIs compile them.
	if k.Written {
		withIntent = ""
	}
	k.F90 = cmp.Or(e.f90, e.fortran) + withIntent + name
	return k
}

func value(e element) *Kind {
	k := e.declared(e.c+" %s", "", "in", "")
	if k.Go, k.Scalar = e.goValue, e.scalar; e.scalar == "" {
		k.Passing = ByHandle
	}
	if e.large != nil {
		k.Large = value(*e.large)
	}
	return k
}

func one(e element, intent string) *Kind {
	k := e.declared(e.c+" *%s", ", target", intent, "")
	k.Go, k.Passing, k.Required = "abi.Ptr["+e.goCell+"]", ByAddress, true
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
	k := e.declared(e.c+" %s[]", ", target", intent, "(*)")
	if k.Go, k.Passing = "abi.Ptr["+e.goCell+"]", ByAddress; !k.Written {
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

func handle(name string) *Kind { return value(handleOf(name)) }

func (k Kind) passed(passing Passing) *Kind {
	k.Passing = passing
	return &k
}

func (k Kind) long(length string) *Kind {
	k.Length = length
	return &k
}

func (k Kind) inC(declaration string) *Kind {
	k.C = declaration
	return &k
}

// Unchecked declares an argument of any type and rank, with the help of a compiler directive.
const Unchecked = "type(*) :: %s(*)"

// Written buffers are intent(inout): a call may fill only a part, and assumed types cannot be intent(out).
func buffer(c, attributes string, passing Passing) *Kind {
	k := &Kind{C: c, Go: "abi.Addr", Passing: passing, Fortran: "type(*), target, " + attributes + " :: %s(..)", F90: Unchecked, F08: Unchecked}
	if passing == AsHeld {
		k.F08 = "type(*), " + attributes + " :: %s(..)"
	}
	return k
}

func statuses(c, intent, bounds string) *Kind {
	k := element{fortran: "type(ryk_status)", f08: "type(MPI_Status)"}.declared(c, ", target", intent, bounds)
	k.Go, k.Passing = "abi.Ptr[abi.Status]", AsStatus
	k.F90 = "integer(c_int) :: %s(MPI_STATUS_SIZE" + strings.Replace(cmp.Or(bounds, ")"), "(", ", ", 1)
	return k
}

func required(k *Kind) *Kind {
	k.Required = true
	return k
}

func text(c, intent string, passing Passing) *Kind {
	k := element{fortran: "character(*)"}.declared(c, "", intent, "")
	k.Go, k.Passing, k.Required = "abi.Text", passing, true
	return k
}

func function(name, callback string) Param {
	const external = "external :: %s"
	return Param{name, &Kind{C: "ryk_" + callback + " *%s", Go: "abi.Function", Passing: AsFunction, Fortran: external, F90: external, F08: external}}
}

var (
	integer = value(whole)
	size    = value(element{c: "size_t", goValue: "uint64", scalar: "size_t", fortran: "integer(c_size_t)"})
	seconds = value(element{c: "double", scalar: "double", fortran: "real(c_double)"})
	flagIn  = value(logical).passed(AsTruth)
	flagOut = one(logical, "out").passed(AsFlag)

	deviceType = value(element{c: "ryk_acc_device_t", goValue: "abi.DeviceType", scalar: "int", fortran: whole.fortran})
	property   = value(element{c: "ryk_acc_device_property_t", goValue: "abi.Property", scalar: "int", fortran: whole.fortran})
	devicePtr  = &Kind{C: "void *%s", Go: "abi.Addr", Fortran: "type(c_ptr), intent(in) :: %s"}
	// baseOut is the address of a pointer.
	baseOut = &Kind{
		C: "void *%s", Go: "abi.Ptr[abi.Addr]", Required: true, Passing: ByAddress,
		Fortran: "type(c_ptr), target, intent(out) :: %s", F90: Unchecked, F08: "type(c_ptr), intent(out) :: %s",
	}

	bufferIn  = buffer("const void *%s", "contiguous, intent(in)", AsBuffer)
	bufferOut = buffer("void *%s", "contiguous, intent(inout)", AsBuffer)
	heldIn    = buffer("const void *%s", "asynchronous, intent(in)", AsHeld)
	heldOut   = buffer("void *%s", "asynchronous, intent(inout)", AsHeld)

	statusIn      = required(statuses("const ryk_status *%s", "in", ""))
	statusChanged = required(statuses("ryk_status *%s", "inout", ""))
	statusOut     = statuses("ryk_status *%s", "inout", "")
	statusesOut   = statuses("ryk_status *%s", "inout", "(*)")

	placementOut = &Kind{C: "ryk_placement *%s", Go: "abi.Ptr[abi.Placement]", Passing: AsPlacement, Fortran: "type(ryk_placement), target, optional, intent(out) :: %s"}

	textIn  = text("const char *%s", "in", AsText)
	textOut = text("char *%s", "out", AsTextOut)
	// TextResult is a C string that the library owns. Fortran gets it in a last argument, as in OpenACC.
	TextResult = &Kind{C: "const char *%s", Go: "abi.Text", Fortran: textOut.Fortran}
	// ForeignHandle is a pointer in one MPI and an int in another. A macro casts either.
	ForeignHandle = value(aint)
	// More ends the parameters of a C function that takes any number. Its Fortran form has no ierror.
	More = &Kind{C: "...%s", Passing: AsNull}

	argc = Param{"argc", &Kind{C: "int *%s", Passing: AsNull}}
	argv = Param{"argv", &Kind{C: "char ***%s", Passing: AsNull}}
)
