package spec

// Passing says how Fortran hands an argument to the C function.
type Passing int

// Each comment says what C gets.
const (
	ByValue     Passing = iota // the value
	ByHandle                   // the integer inside the handle's type
	ByAddress                  // its address
	AsBuffer                   // its address, or C's RYK_IN_PLACE or RYK_BOTTOM
	AsHeld                     // like AsBuffer, but used after the call returns, so never a temporary copy
	AsStatus                   // its address, or C's RYK_STATUS_IGNORE
	AsWeights                  // its address, or C's RYK_UNWEIGHTED
	AsCodes                    // its address, or C's RYK_ERRCODES_IGNORE
	AsFlag                     // a C int that becomes a logical afterwards
	AsTruth                    // a logical, as a C int
	AsIndex                    // an index that is counted from 1 afterwards
	AsIndices                  // likewise, as many as outcount says
	AsText                     // the text, trimmed and ended with NUL
	AsTextOut                  // a C buffer that is copied back and padded with blanks
	AsFunction                 // the procedure's address
	AsDetached                 // the address of a pointer, which only the newer bindings give back
	AsPlacement                // its address; texts are padded with blanks afterwards
	AsNull                     // NULL, since Fortran has no such argument
)

// Kind is what every language needs to know about one sort of argument. Declarations have %s for the name.
type Kind struct {
	C  string
	Go string // empty if Go does not get the argument
	// Fortran, F90 and F08 are for the modules rankyoke, mpi and mpi_f08.
	Fortran, F90, F08 string
	Passing           Passing
	// Scalar is the C type in which a value crosses into Go. Everything else crosses as uintptr_t,
	// because a small integer in a Go pointer kills the process.
	Scalar string
	// Required pointers are checked against NULL before the Go method runs.
	Required bool
	// Narrow values are 32 bits in MPI's Fortran bindings and 64 in C.
	Narrow bool
	// Written arguments may be changed by the call.
	Written bool
	// Length is the length of a narrow array: *name for another parameter, or else a C expression.
	Length string
	// Large is the kind in a large-count form, if that differs.
	Large *Kind
	// Marked pointers cross into Go with a mark that says that their values have 64 bits.
	Marked bool
}

// IsBuffer tells whether the argument is data of any type.
func (k Kind) IsBuffer() bool { return k.Passing == AsBuffer || k.Passing == AsHeld }

// IsBasePointer tells whether the call stores the address of memory that it allocates or finds.
func (k *Kind) IsBasePointer() bool { return k == baseOut }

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

func required(k *Kind) *Kind {
	k.Required = true
	return k
}

// Unchecked declares an argument of any type and rank, with the help of a compiler directive.
const Unchecked = "type(*) :: %s(*)"

// buffer is data of any type. One that is written is intent(inout): a call may fill only a part of it,
// and an assumed type cannot be intent(out).
func buffer(intent string, passing Passing) *Kind {
	k := &Kind{C: "void *%s", Go: "abi.Addr", Passing: passing, Written: intent != "in", F90: Unchecked, F08: Unchecked}
	if !k.Written {
		k.C = "const " + k.C
	}
	anyRank := "intent(" + intent + ") :: %s(..)"
	if passing == AsHeld {
		k.Fortran = "type(*), target, asynchronous, " + anyRank
		k.F08 = "type(*), asynchronous, " + anyRank
		if k.Written {
			// The standard gives it no intent, so a program may pass a constant where the count is 0.
			k.F08 = "type(*), asynchronous :: %s(..)"
		}
	} else {
		k.Fortran = "type(*), target, contiguous, " + anyRank
	}
	return k
}

// statuses is one status or, with the bounds (*), an array of them.
func statuses(c, intent, bounds string) *Kind {
	k := element{fortran: "type(ryk_status)", f08: "type(MPI_Status)"}.declared(c, ", target", intent, bounds)
	k.Go = "abi.Ptr[abi.Status]"
	k.Passing = AsStatus
	k.F90 = "integer(c_int) :: %s(MPI_STATUS_SIZE)"
	if bounds != "" {
		k.F90 = "integer(c_int) :: %s(MPI_STATUS_SIZE, *)"
	}
	return k
}

func text(c, intent string, passing Passing) *Kind {
	k := element{fortran: "character(*)"}.declared(c, "", intent, "")
	k.Go = "abi.Text"
	k.Passing = passing
	return required(k)
}

// function is a parameter whose type is one of the Callbacks.
func function(name, callback string) Param {
	const external = "external :: %s"
	return param(name, &Kind{
		C:       "ryk_" + callback + " *%s",
		Go:      "abi.Function",
		Passing: AsFunction,
		Fortran: external,
		F90:     external,
		F08:     external,
	})
}

var (
	integer = value(whole)
	size    = value(element{c: "size_t", goValue: "uint64", scalar: "size_t", fortran: "integer(c_size_t)"})
	seconds = value(element{c: "double", scalar: "double", fortran: "real(c_double)"})
	flagIn  = value(logical).passed(AsTruth)
	flagOut = one(logical, "out").passed(AsFlag)

	// baseOut is the address of a pointer. In the module mpi it may be an integer or a type(c_ptr).
	baseOut = &Kind{
		C:        "void *%s",
		Go:       "abi.Ptr[abi.Addr]",
		Required: true,
		Passing:  ByAddress,
		Fortran:  "type(c_ptr), target, intent(out) :: %s",
		F90:      Unchecked,
		F08:      "type(c_ptr), intent(out) :: %s",
	}

	bufferIn  = buffer("in", AsBuffer)
	bufferOut = buffer("inout", AsBuffer)
	heldIn    = buffer("in", AsHeld)
	heldOut   = buffer("inout", AsHeld)

	statusIn      = required(statuses("const ryk_status *%s", "in", ""))
	statusChanged = required(statuses("ryk_status *%s", "inout", ""))
	statusOut     = statuses("ryk_status *%s", "inout", "")
	statusesOut   = statuses("ryk_status *%s", "inout", "(*)")

	placementOut = &Kind{
		C:       "ryk_placement *%s",
		Go:      "abi.Ptr[abi.Placement]",
		Passing: AsPlacement,
		Fortran: "type(ryk_placement), target, optional, intent(out) :: %s",
	}

	textIn  = text("const char *%s", "in", AsText)
	textOut = text("char *%s", "out", AsTextOut)

	// TextResult is a C string that the library owns. Fortran gets it in a last argument, as in OpenACC.
	TextResult = &Kind{C: "const char *%s", Go: "abi.Text", Fortran: textOut.Fortran}
	// ForeignHandle is a pointer in one MPI and an int in another. A macro casts either.
	ForeignHandle = value(aint)
	// More ends the parameters of a C function that takes any number. Its Fortran form has no ierror.
	More = &Kind{C: "...%s", Passing: AsNull}

	argc = param("argc", &Kind{C: "int *%s", Passing: AsNull})
	argv = param("argv", &Kind{C: "char ***%s", Passing: AsNull})
)
