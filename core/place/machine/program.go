package machine

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"regexp"

	"rankyoke/core/base/abi"
	"rankyoke/core/base/fault"
	"rankyoke/core/place/diagnose"
)

var (
	loadedLibrary = regexp.MustCompile(`(?m)=> (/.*) \(0x`)
	partOfAnMPI   = regexp.MustCompile(`^lib(p?mpi|fmpi|open-|mca|rankyoke)`)
)

// Objects reads a program and the libraries that it loads, except for its MPI's own.
func Objects(program string) ([]diagnose.Object, error) {
	if found, err := exec.LookPath(program); err == nil {
		program = found
	}
	first, err := readObject(program)
	if err != nil {
		return nil, fault.New(abi.ErrArg, "cannot read %q as a program: %v", program, err).Fix("name the executable itself, not a script that starts it")
	}
	objects := []diagnose.Object{first}
	absolute, _ := filepath.Abs(program)
	listing, _ := exec.Command("ldd", absolute).Output() // it fails for a file that loads nothing
	for _, match := range loadedLibrary.FindAllStringSubmatch(string(listing), -1) {
		if !partOfAnMPI.MatchString(filepath.Base(match[1])) {
			if library, err := readObject(match[1]); err == nil {
				objects = append(objects, library)
			}
		}
	}
	return objects, nil
}

func readObject(path string) (diagnose.Object, error) {
	object := diagnose.Object{Path: path}
	file, err := elf.Open(path)
	if err != nil {
		return object, err
	}
	defer func() { _ = file.Close() }()
	symbols, _ := file.DynamicSymbols()
	if file.Type == elf.ET_REL {
		symbols, _ = file.Symbols()
	}
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF {
			object.Imports = append(object.Imports, symbol.Name)
		}
	}
	return object, nil
}
