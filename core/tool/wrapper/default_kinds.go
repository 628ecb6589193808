package wrapper

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
)

// Flags can change the size of Fortran's default INTEGER and REAL, but not that of MPI_INTEGER and MPI_REAL.
// mpif.h and the module mpi show the library no sizes, so the wrapper looks at the source.

var (
	// These have the spellings of gfortran, flang, Intel, NVIDIA, Cray and IBM. Some flags are two words.
	integerFlag = lazy.Regexp(` (-fdefault-integer-8|-finteger-4-integer-8|-i[28]|` +
		`-integer[-_]size[ =](?:16|64)|-s ?(?:integer|default)64|-qintsize=[28]) `)
	realFlag = lazy.Regexp(` (-fdefault-real-(?:8|10|16)|-freal-4-real-\d+|-r8|` +
		`-real[-_]size[ =](?:64|128)|-s ?(?:real|default)64|-qrealsize=8) `)

	fixedForm = lazy.Regexp(`(?i)\.(f|for|ftn|fpp|f77)$`)

	includeFile    = lazy.Regexp(`(?i)include\s*["'<](mpif\.h)`)
	anyCall        = lazy.Regexp(`(?i)\b((?:MPI|RYK)_\w+)`)
	defaultInteger = lazy.Regexp(`(?i)\b(MPI_(?:INTEGER|2INTEGER|LOGICAL))\b`)
	defaultReal    = lazy.Regexp(`(?i)\b(MPI_(?:REAL|COMPLEX|2REAL))\b`)
)

// findFlag gives the first flag that matches and that a later -fno- form does not undo, or "".
func findFlag(words []string, flags *regexp.Regexp) string {
	line := " " + strings.Join(words, "  ") + " "
	// Two blanks let neighbouring flags both match, and one joins the words of a single flag.
	line = strings.NewReplacer("size  ", "size ", " -s  ", " -s ").Replace(line)
	for _, match := range flags.FindAllStringSubmatchIndex(line, -1) {
		flag := line[match[2]:match[3]]
		undone := " -fno-" + strings.TrimPrefix(flag, "-f") + " "
		if !strings.Contains(line[match[1]:], undone) {
			return flag
		}
	}
	return ""
}

// mention is the first match in a source, outside its comments, or "".
func (s source) mention(name *regexp.Regexp) string {
	isFixed := fixedForm().MatchString(s.path)
	for line := range strings.Lines(s.text) {
		if isFixed && isFixedComment(line) {
			continue
		}
		code, _, _ := strings.Cut(line, "!")
		if match := name.FindStringSubmatch(code); match != nil {
			return match[1]
		}
	}
	return ""
}

// isFixedComment takes a call in the first column for code, since a flag may make the file's form free.
func isFixedComment(line string) bool {
	return strings.ContainsAny(line[:1], "cC*") && !strings.HasPrefix(strings.ToLower(line), "call ")
}

// checkIntegerSize refuses a source that would pass wide integers as narrow ones. One that uses a module and names
// the size of its integers is right under any default, and the modules' interfaces check its other arguments.
func checkIntegerSize(call invocation) error {
	words := call.words()
	flag := findFlag(words, integerFlag())
	if flag == "" {
		return nil
	}
	refuse := func(s source, name string) *fault.Error {
		return fault.New(abi.ErrType, "%s uses %s, which needs 4-byte INTEGERs, but %s changes their size",
			filepath.Base(s.path), name, flag)
	}
	for _, s := range call.fortranSources() {
		if name := s.mention(anyCall()); name != "" && flag == "-finteger-4-integer-8" {
			return refuse(s, name).Fix("compile the files that call MPI without that flag")
		}
		if name := s.mention(includeFile()); name != "" {
			return refuse(s, name).Fix("compile it without that flag; or replace the include with \"use mpi\", " +
				"declare MPI's arguments as integer(4), and pass MPI_INTEGER8 for buffers of 8-byte integers")
		}
		if name := s.mention(defaultInteger()); name != "" && !slices.Contains(words, noTypeChecks) {
			return refuse(s, name).Fix("compile it without that flag, or name each buffer's size, as in MPI_INTEGER8 "+
				"and MPI_LOGICAL4; if %s is only used for items of 4 bytes, add %s", name, noTypeChecks)
		}
	}
	return nil
}

// warnOfWideReals does not refuse, since programs often choose between MPI_REAL and MPI_REAL8 as they run.
func warnOfWideReals(call invocation) (warnings []string) {
	flag := findFlag(call.words(), realFlag())
	if flag == "" {
		return nil
	}
	for _, s := range call.fortranSources() {
		if name := s.mention(defaultReal()); name != "" {
			warnings = append(warnings, fmt.Sprintf(
				"%s uses %s, which stays 4 bytes under %s; for default reals, pass MPI_REAL8 or its like",
				filepath.Base(s.path), name, flag))
		}
	}
	return warnings
}
