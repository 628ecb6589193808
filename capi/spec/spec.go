// Package spec is the one table of Rankyoke's public calls, constants and structs.
// Package gen turns it into the C header, the C front, the Go exports, the Fortran module and the reference page.
package spec

// Owner is the Go expression, in package capi, whose method implements a call.
type Owner string

const (
	// Process calls check the library's phase themselves.
	Process Owner = "process"
	// Messages calls are valid between init and finalize.
	Messages Owner = "process.Messages"
	// Devices calls are valid at any time.
	Devices Owner = "process.Devices"
	// Front calls are written by hand in capi/query.c and never enter Go.
	Front Owner = ""
)

// Call is one public function. Its Go method is Name in camel case.
type Call struct {
	Name   string // without the ryk_ prefix
	Doc    string
	Params []Param
	// Result is the value that the call returns in place of an error code.
	Result     *Kind
	Collective bool
	// Cached calls first try ryk_cached_<Name> in capi/query.c, and enter Go only if that has no answer.
	Cached bool
}

// Section is a group of calls with one owner and one heading in the reference.
type Section struct {
	Title string
	Owner Owner
	Calls []Call
}

// Param is one argument of a call.
type Param struct {
	Name string
	Kind *Kind
}

// Constant is a named value.
type Constant struct {
	Name  string // without the RYK_ prefix
	Value int
	Doc   string
}

// Constants is a group of constants of one type: a handle, or plain integers if Handle is empty.
type Constants struct {
	Title  string
	Handle string
	List   []Constant
}

// Struct is a public struct, laid out alike in C, Go and Fortran.
type Struct struct {
	Name   string
	Doc    string
	Fields []Field
}

// Field is an int, an array of ints, a handle or a text.
type Field struct {
	Name   string
	Doc    string // empty for private fields
	Handle string
	Ints   int
	Chars  int
}
