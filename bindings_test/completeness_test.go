package bindings_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests write programs that use every name of MPI 4.1, from lists that owe nothing to our own table, and link
// them. The Fortran arguments follow from the C ones.

const standardCallsFile = "abi/mpi-4.1-calls.h"

// prototype is a call as the standard declares it in C.
type prototype struct {
	result, name string
	arguments    []argument
}

type argument struct {
	// c is the type without const, stars or brackets.
	c, name string
	isArray bool
}

var (
	prototypeLine = regexp.MustCompile(`(?m)^(\w+) (MPI_\w+)\((.*)\);$`)
	argumentText  = regexp.MustCompile(`(\w+) \**(\w+)(\[?)`)
	callbackLine  = regexp.MustCompile(`(?m)^typedef \w+ (MPI_\w+)`)
)

func fileText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func standardPrototypes(t *testing.T) (calls []prototype) {
	for _, line := range prototypeLine.FindAllStringSubmatch(fileText(t, standardCallsFile), -1) {
		call := prototype{result: line[1], name: line[2]}
		for _, match := range argumentText.FindAllStringSubmatch(strings.ReplaceAll(line[3], "const ", ""), -1) {
			call.arguments = append(call.arguments, argument{c: match[1], name: match[2], isArray: match[3] != ""})
		}
		calls = append(calls, call)
	}
	require.Len(t, calls, 662)
	return calls
}

// standardNames gives the names under some headings of the list.
func standardNames(t *testing.T, headings ...string) (names []string) {
	text := fileText(t, "abi/mpi-4.1-names.txt")
	for _, heading := range headings {
		_, rest, found := strings.Cut(text, "["+heading+"]")
		require.True(t, found, heading)
		section, _, _ := strings.Cut(rest, "[")
		names = append(names, strings.Fields(section)...)
	}
	return names
}

var (
	anyStandardName = regexp.MustCompile(`\bMPI_\w+`)
	// notOurs are about MPI's own Fortran bindings or its version, and so have no ryk_ name.
	notOurs = regexp.MustCompile(`^MPI_(F_|F08_STATUS|(SUB)?VERSION|STATUS_SIZE|SOURCE|TAG$|ERROR$|` +
		`SUBARRAYS_SUPPORTED|ASYNC_PROTECTS)`)
)

// withOwnNames turns MPI_Comm into ryk_comm, and MPI_SUM into RYK_SUM.
func withOwnNames(source string) string {
	return anyStandardName.ReplaceAllStringFunc(source, func(name string) string {
		rest := strings.TrimPrefix(name, "MPI_")
		switch {
		case rest == "Fint":
			return "int"
		case rest == strings.ToUpper(rest):
			return "RYK_" + rest
		}
		return "ryk_" + strings.ToLower(rest)
	})
}

// mustLink builds a program, and shows all that is missing from it.
func mustLink(t *testing.T, compiler command, file, source string) {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(folder+"/"+file, []byte(source), 0o644))
	command{"env", "-C", folder}.with(compiler...).with(file).succeeds(t)
}

// everyNameInC names each call before it repeats the standard's declarations, so that our header must declare it.
func everyNameInC(t *testing.T, constants, prefixes []string) string {
	var source strings.Builder
	for _, call := range standardPrototypes(t) {
		for _, prefix := range prefixes {
			fmt.Fprintf(&source, "void *use_%s%s = (void *)%[1]s%[2]s;\n", prefix, call.name)
		}
	}
	for _, name := range standardNames(t, "types", "types of C") {
		fmt.Fprintf(&source, "%s use_%[1]s;\n", name)
	}
	declarations := fileText(t, standardCallsFile)
	for _, callback := range callbackLine.FindAllStringSubmatch(declarations, -1) {
		fmt.Fprintf(&source, "%s *use_%[1]s;\n", callback[1])
	}
	source.WriteString(declarations + "int main(void) {\n")
	for _, name := range constants {
		fmt.Fprintf(&source, "  { volatile long value = (long)%s; (void)value; }\n", name)
	}
	return source.String() + "}\n"
}

func TestCHasAllOfMPI41(t *testing.T) {
	constants := standardNames(t, "constants", "constants of C", "constants of C and mpi_f08")
	source := "#include <mpi.h>\n" + everyNameInC(t, constants, []string{"", "P"})
	mustLink(t, command{wrapper("mpicc")}.with(strict...), "all.c", source)
	mustLink(t, command{wrapper("mpicxx")}.with(strict...), "all.cc", source)

	own := withOwnNames(everyNameInC(t, slices.DeleteFunc(constants, notOurs.MatchString), []string{""}))
	mustLink(t, command{wrapper("mpicc")}.with(strict...), "own.c", "#include <rankyoke.h>\n"+own)
}

// fortranBinding is one of the ways in which Fortran reaches the calls.
type fortranBinding struct {
	name, opening string
	// derivedTypes are used for handles and statuses.
	derivedTypes bool
	// keywords are the standard's.
	keywords bool
	// lacks matches the calls that the standard leaves out of this binding.
	lacks string
}

const (
	onlyInC    = `^MPI_T_|(2c|_c2f|_c2f08)$`
	deprecated = `^MPI_(Attr|Keyval)_`
)

var fortranBindings = []fortranBinding{
	{name: "mpif.h", opening: "implicit none\ninclude 'mpif.h'", lacks: onlyInC + `|_c$|f08`},
	// The module mpi leaves the names of the derived types free, for the variables of old programs.
	{name: "mpi", opening: "use mpi\nuse mpi_f08, only: MPI_Status\nimplicit none\ninteger :: mpi_comm",
		keywords: true, lacks: onlyInC + `|_c$`},
	{name: "mpi_f08", opening: "use mpi_f08\nimplicit none", derivedTypes: true, keywords: true,
		lacks: onlyInC + "|" + deprecated},
	{name: "rankyoke", opening: "use rankyoke\nimplicit none", derivedTypes: true, lacks: onlyInC},
}

var (
	logicalArguments = []string{"flag", "periods", "reorder", "remain_dims", "commute", "high", "weighted"}
	// fortranTypes are the same in every binding.
	fortranTypes = map[string]string{
		"int": "integer", "double": "double precision", "char": "character(8)", "MPI_F08_status": "type(MPI_Status)",
		"MPI_Aint":   "integer(MPI_ADDRESS_KIND)",
		"MPI_Count":  "integer(MPI_COUNT_KIND)",
		"MPI_Offset": "integer(MPI_OFFSET_KIND)",
	}
	// oddBounds are those of the arrays that C does not write with one pair of brackets.
	oddBounds = map[string]string{"ranges": "(3, 2)", "array_of_argv": "(2, 2)", "f_status": "(8)"}
)

// declare gives the declaration of a variable that the binding must take for an argument.
func (b fortranBinding) declare(call prototype, a argument) string {
	bounds := oddBounds[a.name]
	if a.isArray || strings.HasPrefix(a.name, "array_of_") {
		bounds = cmp.Or(bounds, "(2)")
	}
	isOld := regexp.MustCompile(deprecated).MatchString(call.name)
	isAttribute := a.name == "attribute_val" || a.name == "extra_state"
	isPointer := a.name == "baseptr" || a.name == "buffer_addr"
	declared := "integer"
	switch {
	case slices.Contains(logicalArguments, a.name):
		declared = "logical"
	case fortranTypes[a.c] != "":
		declared = fortranTypes[a.c]
	case strings.Contains(a.c, "_function") && b.name == "mpi_f08":
		declared = "procedure(" + a.c + "), pointer"
	case strings.Contains(a.c, "_function"):
		declared = "procedure(), pointer"
	case isPointer && b.derivedTypes:
		declared = "type(c_ptr)"
	case isAttribute && isOld && !b.derivedTypes, a.c == "MPI_Fint":
		declared = "integer"
	case isAttribute, isPointer:
		declared = "integer(MPI_ADDRESS_KIND)"
	case a.c == "void":
		return "real :: v_" + a.name + "(2, 2)"
	case b.derivedTypes:
		declared = "type(" + a.c + ")"
	case a.c == "MPI_Status":
		bounds = "(MPI_STATUS_SIZE" + strings.Replace(cmp.Or(bounds, ")"), "(", ", ", 1)
	}
	return declared + " :: v_" + a.name + bounds
}

// use writes a subroutine that makes the call.
func (b fortranBinding) use(call prototype) string {
	name := call.name
	hasOwnLargeName := name == "MPI_Op_create_c" || name == "MPI_Register_datarep_c"
	if b.name == "mpi_f08" && !hasOwnLargeName {
		name = strings.TrimSuffix(name, "_c")
	}
	arguments := slices.Clone(call.arguments)
	if len(arguments) > 0 && arguments[0].name == "argc" {
		arguments = arguments[2:]
	}
	if call.result == "int" && name != "MPI_Pcontrol" {
		arguments = append(arguments, argument{c: "int", name: "ierror"})
	}
	keywords := b.keywords && !regexp.MustCompile(deprecated).MatchString(name)
	text := "subroutine uses_" + call.name + "\n"
	var actuals []string
	for _, a := range arguments {
		text += b.declare(call, a) + "\n"
		if keywords {
			actuals = append(actuals, a.name+"=v_"+a.name)
		} else {
			actuals = append(actuals, "v_"+a.name)
		}
	}
	statement := "call "
	if call.result != "int" {
		text += fortranTypes[call.result] + " :: answer\n"
		statement = "answer = "
	}
	invocation := name + "(" + strings.Join(actuals, ", &\n") + ")\n"
	text += statement + invocation
	if b.name != "rankyoke" {
		text += statement + "P" + invocation
	}
	return text + "end subroutine\n"
}

// useTheRest writes a subroutine that names the constants and the types, and the calls that C lacks.
func (b fortranBinding) useTheRest(t *testing.T) string {
	var declarations, statements strings.Builder
	constants := standardNames(t, "constants", "constants of Fortran")
	if b.name == "mpi_f08" || b.name == "rankyoke" {
		constants = append(constants, standardNames(t, "constants of C and mpi_f08")...)
	}
	for _, name := range constants {
		switch {
		case b.name == "rankyoke" && notOurs.MatchString(name):
			continue
		case strings.Contains(name, "_FN"):
			fmt.Fprintf(&statements, "call taker(%s)\n", name)
		default:
			fmt.Fprintf(&statements, "bytes = storage_size(%s)\n", name)
		}
	}
	if b.derivedTypes {
		for _, name := range standardNames(t, "types") {
			fmt.Fprintf(&declarations, "type(%s) :: a_%[1]s\n", name)
			if name != "MPI_Status" {
				fmt.Fprintf(&statements, "print *, a_%s == a_%[1]s, a_%[1]s /= a_%[1]s\n", name)
			}
		}
	}
	statements.WriteString("call MPI_F_sync_reg(x)\n")
	if b.name != "mpif.h" {
		statements.WriteString("call MPI_Sizeof(x, bytes, ierror)\n")
	}
	return "subroutine uses_the_rest(taker)\nexternal :: taker\nreal :: x(2)\ninteger :: bytes, ierror\n" +
		declarations.String() + statements.String() + "end subroutine\n"
}

// everyName puts the subroutines in a module, where the compiler must keep them although nothing calls them.
func (b fortranBinding) everyName(t *testing.T) string {
	lacks := regexp.MustCompile(b.lacks)
	subroutines := []string{b.useTheRest(t)}
	for _, call := range standardPrototypes(t) {
		if !lacks.MatchString(call.name) {
			subroutines = append(subroutines, b.use(call))
		}
	}
	body := strings.Join(subroutines, "")
	if b.name == "rankyoke" {
		body = withOwnNames(body)
	}
	return "module everything\nuse iso_c_binding, only: c_ptr\n" + b.opening + "\ncontains\n" + body +
		"end module\nend program\n"
}

func TestFortranHasAllOfMPI41(t *testing.T) {
	for _, binding := range fortranBindings {
		t.Run(binding.name, func(t *testing.T) {
			source := binding.everyName(t)
			mustLink(t, command{wrapper("mpifort"), "-fmax-errors=0"}, "all.f90", source)
		})
	}
}
