package machine

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"slices"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/base/lazy"
	"rankyoke/core/place/diagnose"
)

var (
	// ldd prints no arrow for a library that was linked by its path and has no soname.
	loadedLibrary = lazy.Regexp(`(?m)(?:=> |^\t)(/.*) \(0x`)
	partOfAnMPI   = lazy.Regexp(`^(mca_|lib(p?mpi|fmpi|open-|mca|ompi|oshmem|rankyoke))`)
	// Any MPI, and any profiler, defines one of these.
	startOrEnd = []string{"MPI_Init", "PMPI_Init", "MPI_Finalize", "PMPI_Finalize", "mpi_init_"}
)

// PartOfAnMPI tells whether a library belongs to an MPI or to Rankyoke, and not to the program.
func PartOfAnMPI(path string) bool { return partOfAnMPI().MatchString(filepath.Base(path)) }

// Objects reads a program and the libraries that it loads, except for its MPI's own.
func Objects(program string) ([]diagnose.Object, error) {
	if found, err := exec.LookPath(program); err == nil {
		program = found
	}
	first, err := ReadObject(program)
	if err != nil {
		return nil, fault.New(abi.ErrArg, "cannot read %q as a program: %v", program, err).
			Fix("name the executable itself, not a script that starts it")
	}
	objects := []diagnose.Object{first}
	absolute, _ := filepath.Abs(program)
	listing, _ := exec.Command("ldd", absolute).Output() // it fails for a file that loads nothing
	for _, match := range loadedLibrary().FindAllStringSubmatch(string(listing), -1) {
		if PartOfAnMPI(match[1]) {
			continue
		}
		if library, err := ReadObject(match[1]); err == nil {
			objects = append(objects, library)
		}
	}
	return objects, nil
}

// ReadObject reads a program, a shared library or an object file.
func ReadObject(path string) (diagnose.Object, error) {
	object := diagnose.Object{Path: path}
	file, err := elf.Open(path)
	if err != nil {
		return object, err
	}
	defer func() { _ = file.Close() }()
	// A file may lack any of these tables.
	object.Needs, _ = file.ImportedLibraries()
	dynamic, _ := file.DynamicSymbols()
	static, _ := file.Symbols()

	imports := dynamic
	if file.Type == elf.ET_REL {
		imports = static
	}
	for _, symbol := range imports {
		if symbol.Section == elf.SHN_UNDEF {
			object.Imports = append(object.Imports, symbol.Name)
		}
	}
	object.DefinesMPI = slices.ContainsFunc(slices.Concat(dynamic, static), func(symbol elf.Symbol) bool {
		return symbol.Section != elf.SHN_UNDEF && slices.Contains(startOrEnd, symbol.Name)
	})
	return object, nil
}
