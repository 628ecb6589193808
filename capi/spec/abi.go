package spec

import (
	"maps"
	"slices"
	"strings"
)

// ABI is what a binary that was compiled against one family of mpi.h expects of its library.
// Names have no MPI_ prefix. A name is absent if no release of the family has it.
type ABI struct {
	// Key names the ABI in files and identifiers, and Title in sentences.
	Key, Title string
	// Sonames, FortranSonames and CXXSonames are the libraries that such binaries name.
	Sonames, FortranSonames, CXXSonames []string
	// IntHandles are the kinds of handle that are C ints. All others are pointers.
	// In Fortran every handle is an INTEGER.
	IntHandles []string
	// Objects are the predefined handles, by kind: "comm", "datatype" and so on.
	Objects map[string][]Object
	// ObjectBytes is the size of each kind's symbols, which executables reserve for their copies.
	ObjectBytes map[string]int
	// Integers are the constants other than error classes, with the string limits and attribute keys.
	Integers     map[string]int
	ErrorClasses map[string]int
	// FortranIntegers are those that mpif.h has alone, or with another value than mpi.h.
	FortranIntegers map[string]int
	Pointers        []Pointer
	Sentinels       []Sentinel
	Status          StatusLayout
}

// Object is a predefined handle. In C it is the address of Symbol if there is one, and Value otherwise.
type Object struct {
	Name   string
	Value  int
	Symbol string
	// Fortran is set only with Symbol. FortranValue serves every object.
	Fortran int
}

// FortranValue is the handle as mpif.h has it.
func (o Object) FortranValue() int {
	if o.Symbol != "" {
		return o.Fortran
	}
	return o.Value
}

// Pointer is a C constant of pointer type. It is the address of Symbol if there is one, and Value otherwise.
type Pointer struct {
	Name   string
	Value  int
	Symbol string
	// Indirect says that Symbol is a variable that holds the pointer.
	Indirect bool
}

// Sentinel is a Fortran constant, such as MPI_IN_PLACE, that is recognised by its address.
// One name may have several, each for another binding. Symbols are as gfortran spells them.
type Sentinel struct {
	Name   string
	Symbol string
	// Offset is the constant's place in the symbol, and Bytes is the size of the whole symbol.
	Offset, Bytes int
}

// StatusLayout describes MPI_Status in 32-bit words. Fortran's array and derived type have the same words.
type StatusLayout struct {
	Words              int
	Source, Tag, Error int
	// CountLow holds the low 32 bits of the length in bytes, and CountHigh the rest, shifted left by CountShift.
	CountLow, CountHigh, CountShift int
	// Cancelled holds that flag in its lowest bit.
	Cancelled int
	// Private says that each library is free to keep the length and the flag in its own way.
	Private bool
}

// ABIs are all that Rankyoke knows.
func ABIs() []*ABI { return []*ABI{OpenMPI, MPICH, StandardABI()} }

// Object finds a predefined handle.
func (a *ABI) Object(name string) (object Object, kind string, found bool) {
	for kind, objects := range a.Objects {
		for _, object := range objects {
			if object.Name == name {
				return object, kind, true
			}
		}
	}
	return Object{}, "", false
}

// Pointer finds a pointer constant.
func (a *ABI) Pointer(name string) (Pointer, bool) {
	for _, pointer := range a.Pointers {
		if pointer.Name == name {
			return pointer, true
		}
	}
	return Pointer{}, false
}

// FortranInteger is a constant or an error class as mpif.h has it.
func (a *ABI) FortranInteger(name string) (int, bool) {
	for _, table := range []map[string]int{a.FortranIntegers, a.Integers, a.ErrorClasses} {
		if value, found := table[name]; found {
			return value, true
		}
	}
	return 0, false
}

// ObjectKinds lists the keys of Objects in a fixed order.
func (a *ABI) ObjectKinds() []string { return slices.Sorted(maps.Keys(a.Objects)) }

// HandleIsInt tells whether a kind of handle is a C int.
func (a *ABI) HandleIsInt(kind string) bool { return slices.Contains(a.IntHandles, kind) }

// StandardABI is that of MPI 5, which is also ours. Its values are those of the API table.
func StandardABI() *ABI {
	a := &ABI{
		Key:          "standard",
		Title:        "the standard ABI",
		Sonames:      []string{"libmpi_abi.so.1", "libmpi_abi.so.0"},
		Objects:      map[string][]Object{},
		Integers:     map[string]int{},
		ErrorClasses: map[string]int{},
		Status:       StatusLayout{Words: 8, Source: 0, Tag: 1, Error: 2, Private: true},
	}
	for _, group := range slices.Concat(Groups, Unserved) {
		for _, constant := range group.List {
			switch {
			case group.Handle != "":
				object := Object{Name: constant.Name, Value: constant.Value}
				a.Objects[group.Handle] = append(a.Objects[group.Handle], object)
			case isErrorClass(constant.Name):
				a.ErrorClasses[constant.Name] = constant.Value
			default:
				a.Integers[constant.Name] = constant.Value
			}
		}
	}
	for _, address := range Addresses {
		a.Pointers = append(a.Pointers, Pointer{Name: address.Name, Value: address.Value})
	}
	return a
}

func isErrorClass(name string) bool {
	return name == "SUCCESS" || strings.HasPrefix(name, "ERR_") || strings.HasPrefix(name, "T_ERR_")
}
