package spec

// Passing says how the Fortran module hands an argument to the C function.
type Passing int

const (
	ByValue     Passing = iota // as it is
	ByHandle                   // the integer inside the handle's type
	ByAddress                  // its address
	AsBuffer                   // its address, or C's RYK_IN_PLACE
	AsHeld                     // like AsBuffer, but used after the call returns, so never a temporary copy
	AsStatus                   // its address, or C's RYK_STATUS_IGNORE
	AsFlag                     // through a C int that becomes a logical
	AsText                     // trimmed and ended with NUL
	AsTextOut                  // through a C buffer that is copied back and padded with blanks
	AsPlacement                // its address; texts are padded with blanks afterwards
	AsNull                     // Fortran has no such argument
)

// Kind is what every language needs to know about one sort of argument.
type Kind struct {
	C       string // declaration, with %s for the name
	Go      string // empty if Go does not get the argument
	Fortran string // declaration, with %s for the name
	Passing Passing
	// Scalar is the C type in which the value crosses into Go. Everything else crosses as uintptr_t,
	// because a small integer in a Go pointer kills the process.
	Scalar string
	// Required pointers are checked against NULL before the Go method runs.
	Required bool
}

// Handles are the opaque types, each ryk_<name> in C and Fortran.
var Handles = []string{"comm", "datatype", "op", "request", "info", "errhandler"}

const fortranBuffer = "type(*), target, "

var (
	integer = &Kind{C: "int %s", Go: "int", Scalar: "int", Fortran: "integer(c_int), intent(in) :: %s"}
	size    = &Kind{C: "size_t %s", Go: "uint64", Scalar: "size_t", Fortran: "integer(c_size_t), intent(in) :: %s"}
	seconds = &Kind{C: "double %s", Scalar: "double", Fortran: "real(c_double) :: %s"}

	deviceType = &Kind{C: "ryk_acc_device_t %s", Go: "abi.DeviceType", Scalar: "int", Fortran: integer.Fortran}
	property   = &Kind{C: "ryk_acc_device_property_t %s", Go: "abi.Property", Scalar: "int", Fortran: integer.Fortran}
	devicePtr  = &Kind{C: "void *%s", Go: "abi.Addr", Fortran: "type(c_ptr), intent(in) :: %s"}

	intOut  = &Kind{C: "int *%s", Go: "abi.Ptr[int32]", Required: true, Passing: ByAddress, Fortran: "integer(c_int), target, intent(out) :: %s"}
	flagOut = &Kind{C: "int *%s", Go: "abi.Ptr[int32]", Required: true, Passing: AsFlag, Fortran: "logical, intent(out) :: %s"}
	ints    = &Kind{C: "const int %s[]", Go: "abi.Ptr[int32]", Passing: ByAddress, Fortran: "integer(c_int), target, intent(in) :: %s(*)"}

	// Written buffers are intent(inout): a call may fill only a part, and assumed types cannot be intent(out).
	bufferIn  = &Kind{C: "const void *%s", Go: "abi.Addr", Passing: AsBuffer, Fortran: fortranBuffer + "contiguous, intent(in) :: %s(..)"}
	bufferOut = &Kind{C: "void *%s", Go: "abi.Addr", Passing: AsBuffer, Fortran: fortranBuffer + "contiguous, intent(inout) :: %s(..)"}
	heldIn    = &Kind{C: "const void *%s", Go: "abi.Addr", Passing: AsHeld, Fortran: fortranBuffer + "asynchronous, intent(in) :: %s(..)"}
	heldOut   = &Kind{C: "void *%s", Go: "abi.Addr", Passing: AsHeld, Fortran: fortranBuffer + "asynchronous, intent(inout) :: %s(..)"}

	statusIn    = &Kind{C: "const ryk_status *%s", Go: "abi.Ptr[abi.Status]", Required: true, Passing: AsStatus, Fortran: "type(ryk_status), target, intent(in) :: %s"}
	statusOut   = &Kind{C: "ryk_status *%s", Go: "abi.Ptr[abi.Status]", Passing: AsStatus, Fortran: "type(ryk_status), target, intent(inout) :: %s"}
	statusesOut = &Kind{C: "ryk_status *%s", Go: "abi.Ptr[abi.Status]", Passing: AsStatus, Fortran: "type(ryk_status), target, intent(inout) :: %s(*)"}
	requests    = &Kind{C: "ryk_request %s[]", Go: "abi.Ptr[abi.Request]", Passing: ByAddress, Fortran: "type(ryk_request), target, intent(inout) :: %s(*)"}

	placementOut = &Kind{C: "ryk_placement *%s", Go: "abi.Ptr[abi.Placement]", Passing: AsPlacement, Fortran: "type(ryk_placement), target, optional, intent(out) :: %s"}

	textIn  = &Kind{C: "const char *%s", Go: "abi.Text", Required: true, Passing: AsText, Fortran: "character(*), intent(in) :: %s"}
	textOut = &Kind{C: "char *%s", Go: "abi.Text", Required: true, Passing: AsTextOut, Fortran: "character(*), intent(out) :: %s"}
	// TextResult is a C string that the library owns. Fortran gets it in a last argument, as in OpenACC.
	TextResult = &Kind{C: "const char *%s", Go: "abi.Text", Fortran: textOut.Fortran}

	argc = Param{"argc", &Kind{C: "int *%s", Passing: AsNull}}
	argv = Param{"argv", &Kind{C: "char ***%s", Passing: AsNull}}
)

func handle(name string) *Kind {
	return &Kind{
		C: "ryk_" + name + " %s", Go: "abi." + Camel(name), Passing: ByHandle,
		Fortran: "type(ryk_" + name + "), intent(in) :: %s",
	}
}

func handleRef(name, intent string) *Kind {
	return &Kind{
		C: "ryk_" + name + " *%s", Go: "abi.Ptr[abi." + Camel(name) + "]", Required: true, Passing: ByAddress,
		Fortran: "type(ryk_" + name + "), target, intent(" + intent + ") :: %s",
	}
}
