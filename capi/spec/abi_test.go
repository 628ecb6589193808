package spec

import (
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// installation is an MPI that an ABI's description is compared with.
type installation struct {
	abi *ABI
	// suffix ends the names of Debian's compiler wrappers.
	suffix string
	// newer are the names that only later releases than Debian 12's have, or that they first define properly.
	newer string
	// onlyInC are those that its mpif.h lacks besides.
	onlyInC string
}

var installations = []installation{
	{
		abi:    MPICH,
		suffix: ".mpich",
		newer: `LOGICAL\d+|REAL2|COMPLEX4|INTEGER16|BUFFER_AUTOMATIC|ERR_(ERRHANDLER|ABI)|T_ERR_NOT_ACCESSIBLE|` +
			`COMBINER_VALUE_INDEX|COMM_TYPE_RESOURCE_GUIDED|T_BIND_MPI_SESSION`,
		onlyInC: `COMM_TYPE_HW_(UN)?GUIDED|ERRORS_ABORT|MAX_(STRINGTAG|PSET_NAME)_LEN|SESSION_NULL`,
	},
	{
		abi:    OpenMPI,
		suffix: ".openmpi",
		newer: `SESSION_NULL|ERRORS_ABORT|MAX_(STRINGTAG|PSET_NAME)_LEN|F_(STATUS_SIZE|SOURCE|TAG|ERROR)|` +
			`ERR_(PROC_ABORTED|VALUE_TOO_LARGE|SESSION)|COMM_TYPE_HW_(UN)?GUIDED|LB|UB|COMBINER_\w+_INTEGER`,
	},
}

func matches(pattern, name string) bool {
	return regexp.MustCompile("^(" + pattern + ")$").MatchString(name)
}

func (i installation) has(name string) bool { return !matches(i.newer, name) }

// run builds a program with one of the installation's wrappers, and returns its path and its output.
func (i installation) run(t *testing.T, wrapper, file, source string) (program, output string) {
	folder := t.TempDir()
	program = filepath.Join(folder, "program")
	require.NoError(t, os.WriteFile(filepath.Join(folder, file), []byte(source), 0o600))
	build := exec.CommandContext(t.Context(), wrapper+i.suffix, "-w", file, "-o", program)
	build.Dir = folder
	printed, err := build.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	printed, err = exec.CommandContext(t.Context(), program).CombinedOutput()
	require.NoError(t, err, "%s", printed)
	return program, string(printed)
}

// claimsInC maps each name to a C condition that holds if its description is right.
func claimsInC(a *ABI) map[string]string {
	claims := map[string]string{}
	for _, table := range []map[string]int{a.Integers, a.ErrorClasses} {
		for name, value := range table {
			claims[name] = fmt.Sprintf("MPI_%s == %d", name, value)
		}
	}
	for kind, objects := range a.Objects {
		for _, o := range objects {
			claims[o.Name] = pointerClaim(Pointer{Name: o.Name, Value: o.Value, Symbol: o.Symbol})
		}
		claims[kind] = fmt.Sprintf("(sizeof(MPI_%s) == sizeof(int)) == %t", Camel(kind), a.HandleIsInt(kind))
	}
	for _, pointer := range a.Pointers {
		claims[pointer.Name] = pointerClaim(pointer)
	}
	claims["status"] = fmt.Sprintf("sizeof(MPI_Status) == 4 * %d && offsetof(MPI_Status, MPI_SOURCE) == 4 * %d && "+
		"offsetof(MPI_Status, MPI_TAG) == 4 * %d && offsetof(MPI_Status, MPI_ERROR) == 4 * %d",
		a.Status.Words, a.Status.Source, a.Status.Tag, a.Status.Error)
	return claims
}

func pointerClaim(p Pointer) string {
	switch {
	case p.Indirect:
		return fmt.Sprintf("(void *)MPI_%s == *(void **)&%s", p.Name, p.Symbol)
	case p.Symbol != "":
		return fmt.Sprintf("same(MPI_%s, &%s)", p.Name, p.Symbol)
	}
	return fmt.Sprintf("(long)MPI_%s == %d", p.Name, p.Value)
}

func TestEachABIAgreesWithItsCHeader(t *testing.T) {
	for _, i := range installations {
		t.Run(i.abi.Key, func(t *testing.T) {
			claims := claimsInC(i.abi)
			if !i.has("SESSION_NULL") {
				delete(claims, "session")
			}
			source := "#include <mpi.h>\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdio.h>\n" +
				"static bool same(const void *a, const void *b) { return a == b; }\nint main(void) {\n"
			for _, name := range slices.Sorted(maps.Keys(claims)) {
				if i.has(name) {
					source += fmt.Sprintf("if (!(%s)) puts(%q);\n", claims[name], name)
				}
			}
			program, wrong := i.run(t, "mpicc", "claims.c", source+"}\n")
			require.Empty(t, wrong)

			copies := symbolSizes(t, program)
			for kind, objects := range i.abi.Objects {
				for _, o := range objects {
					if o.Symbol != "" && i.has(o.Name) {
						require.Equal(t, i.abi.ObjectBytes[kind], copies[o.Symbol], o.Symbol)
					}
				}
			}
		})
	}
}

// symbolSizes gives the room that a program has reserved for each variable.
func symbolSizes(t *testing.T, program string) map[string]int {
	file, err := elf.Open(program)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	symbols, err := file.Symbols()
	require.NoError(t, err)
	sizes := map[string]int{}
	for _, symbol := range symbols {
		sizes[symbol.Name] = int(symbol.Size)
	}
	return sizes
}

// fortranValues gives all that mpif.h should define. The tool interface and MPI_F_SOURCE and its kin are C's alone.
func fortranValues(a *ABI) map[string]int {
	values := map[string]int{}
	for _, table := range []map[string]int{a.Integers, a.ErrorClasses, a.FortranIntegers} {
		maps.Copy(values, table)
	}
	for _, objects := range a.Objects {
		for _, o := range objects {
			values[o.Name] = o.FortranValue()
		}
	}
	maps.DeleteFunc(values, func(name string, _ int) bool {
		return strings.HasPrefix(name, "T_") || strings.HasPrefix(name, "F_")
	})
	return values
}

func TestEachABIAgreesWithItsFortranHeader(t *testing.T) {
	for _, i := range installations {
		t.Run(i.abi.Key, func(t *testing.T) {
			source := "program claims\nimplicit none\ninclude 'mpif.h'\n"
			for name, value := range fortranValues(i.abi) {
				if i.has(name) && !matches(i.onlyInC, name) {
					source += fmt.Sprintf("if (MPI_%s /= %d) print *, '%[1]s'\n", name, value)
				}
			}
			commons := slices.DeleteFunc(slices.Clone(i.abi.Sentinels), func(s Sentinel) bool {
				return !strings.HasSuffix(s.Symbol, "_") || !i.has(s.Name)
			})
			first := map[string]string{}
			for _, s := range commons {
				if s.Offset == 0 {
					first[s.Symbol] = s.Name
				}
				source += fmt.Sprintf("if (loc(MPI_%s) - loc(MPI_%s) /= %d) print *, '%[1]s'\n",
					s.Name, first[s.Symbol], s.Offset)
			}
			program, wrong := i.run(t, "mpif90", "claims.f90", source+"end program\n")
			require.Empty(t, wrong)

			sizes := symbolSizes(t, program)
			for _, s := range commons {
				require.Equal(t, s.Bytes, sizes[s.Symbol], s.Symbol)
			}
		})
	}
}

// A constant that is added to the API table must be added to the other ABIs too, unless they lack it.
func TestEachABIHasOurConstants(t *testing.T) {
	lacking := map[*ABI]string{
		MPICH: ``,
		OpenMPI: `REAL2|COMPLEX4|LOGICAL16|INTEGER16|BUFFER_AUTOMATIC|CONVERSION_FN_NULL_C|ERR_(ERRHANDLER|ABI)|` +
			`COMBINER_VALUE_INDEX|COMM_TYPE_RESOURCE_GUIDED|T_(ERR_NOT_(ACC|SUPP)|CB_|SOURCE_|BIND_MPI_SESSION).*`,
	}
	for a, excused := range lacking {
		theirs := claimsInC(a)
		for name := range claimsInC(StandardABI()) {
			_, described := theirs[name]
			require.Equal(t, !matches(excused, name), described, "%s in %s", name, a.Title)
		}
	}
}
