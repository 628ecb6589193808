package site

import "rankyoke/core/base/mpiabi"

// Dependents gives the paths of the loaded objects that were linked with an MPI's shared library.
// It reads no file, so a process without any pays little.
func Dependents() []string {
	var paths []string
	eachNeed(func(path, soname string) {
		if mpiabi.OfLibrary(soname) == nil {
			return
		}
		if path == "" {
			path = "/proc/self/exe"
		}
		if len(paths) == 0 || paths[len(paths)-1] != path {
			paths = append(paths, path)
		}
	})
	return paths
}

// HasSymbol tells whether a library that is loaded, or anything in the program's own scope, exports a name.
func HasSymbol(soname, name string) bool {
	loaded, err := openIfLoaded(soname)
	return err == nil && symbol(loaded, name) != 0
}
