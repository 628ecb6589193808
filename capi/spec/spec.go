// Package spec is the one table of Rankyoke's public calls, constants and structs. Package gen turns it into the
// headers, the C front, the Go exports, the Fortran modules, the standard names and the reference pages.
//
// The table's vocabulary:
//   - spec.go: calls and sections; names.go: how they are named
//   - kinds.go: what each language must know of an argument; elements.go: how a kind is made from a type
//   - large.go: the large-count (_c) forms
//   - calls.go: the list of sections, and the parameters that many calls have
//
// The constants are in constants.go, handles.go, addresses.go, errors.go and openacc.go, and the structs in
// structs.go. Files whose names start with abi describe other MPIs. Each other file holds the rows of one subject.
package spec

import "strings"

// Owner is the Go expression, in package capi, whose method implements a call.
type Owner string

const (
	// Process calls check the library's phase themselves.
	Process Owner = "library"
	// Messages calls are valid between init and finalize.
	Messages Owner = "library.Messages"
	// Files calls are Messages calls whose errors go to a file's handler.
	Files Owner = "library.Messages.Files"
	// Devices calls are valid at any time.
	Devices Owner = "library.Devices"
	// Front calls never enter Go. They are in capi/query.c, unless they have a Body.
	Front Owner = ""
)

// Locked tells whether the owner's calls are valid only between init and finalize, and hold the rank's lock.
func (o Owner) Locked() bool { return strings.HasPrefix(string(o), string(Messages)) }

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
	// Go replaces the default method call. In it, $name is a parameter and $* is all of them.
	Go string
	// Body is the C expression that a Front call returns.
	Body string
	Only Audience
	// Legacy calls have been deprecated or removed since MPI-1. Fortran gets no interface for them.
	Legacy bool
	// Large calls also have a form whose name ends in _c, in which each parameter has the Large of its kind.
	// One Go method serves both. If it must know which was called, $large in Go is true for the _c form.
	Large bool
	// Small is set in a _c form that was derived from a row, and is that row.
	Small *Call
}

// Audience is who can make a call.
type Audience int

const (
	// Everyone is C and Fortran.
	Everyone Audience = iota
	// InC calls have no Fortran form, or one that is a row of its own.
	InC
	// InFortran calls stand in for a C call of the same name, where the two languages differ.
	InFortran
	// Internal calls serve the standard-name layer.
	Internal
)

// FromC tells whether C programs can make the call.
func (c Call) FromC() bool { return c.Only == Everyone || c.Only == InC }

// FromFortran tells whether Fortran programs can make the call.
func (c Call) FromFortran() bool { return c.Only == Everyone || c.Only == InFortran }

// Symbol is the name that the library exports.
func (c Call) Symbol() string {
	if c.FromC() {
		return "ryk_" + c.Name
	}
	return "ryk_private_" + c.Name
}

// Param finds a parameter by its name.
func (c Call) Param(name string) (Param, bool) {
	for _, p := range c.Params {
		if p.Name == name {
			return p, true
		}
	}
	return Param{}, false
}

// Passes tells whether Fortran passes any of the call's arguments in this way.
func (c Call) Passes(passing Passing) bool {
	for _, p := range c.Params {
		if p.Kind.Passing == passing {
			return true
		}
	}
	return false
}

// Section is a group of calls with one owner and one heading in the reference.
type Section struct {
	Title  string
	Owner  Owner
	Prefix Prefix
	Calls  []Call
	// Imports are the packages that the calls' Go expressions name, beside abi, mpi and mpiio.
	Imports []string
}

// Param is one argument of a call. Its name is the standard's, since Fortran programs may use it as a keyword.
type Param struct {
	Name string
	Kind *Kind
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
